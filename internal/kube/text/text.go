// Package text makes other people's text safe to store and to show.
package text

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// MaxMessage is the longest note that an Event may have. Conditions keep to it too.
const MaxMessage = 1024

// MaxInput is the most of a message from the cluster that is kept and looked at.
const MaxInput = 4096

// Bound cuts a text to at most limit bytes, between characters, and marks the cut.
func Bound(s string, limit int) string {
	const mark = "..."
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:max(limit-len(mark), 0)], "") + mark
}

// Abridge is Bound for an error that was wrapped many times: it cuts the middle, since the cause comes last.
func Abridge(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Bound(s, limit/2) + strings.ToValidUTF8(s[len(s)-limit/2:], "")
}

// Printable spells out the characters that a terminal would act on, line breaks among them.
func Printable(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Message is a printable text that fits an Event or a condition.
func Message(s string) string { return Bound(Printable(s), MaxMessage) }

// Count returns "1 pod" or "2 pods".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Some lists the first few names, and says how many more there are.
func Some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:limit], ", ") + " and " + strconv.Itoa(len(names)-limit) + " more"
}

// Duration writes one as people do: 5m, not 5m0s.
func Duration(d time.Duration) string {
	s := d.String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}

var plainWord = regexp.MustCompile(`^[\w./:@-]+$`)

// Word keeps a name one word in a command that somebody may paste.
func Word(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// logMark stands before a line of a log in a message. Statuses store messages whole, so only this tells the two apart.
const logMark = "; its log "

// WithLog adds a line of a log to a message, after a verb such as "ends". WithoutLog takes it off again.
func WithLog(message, verb, line string) string { return message + logMark + verb + ": " + line }

// WithoutLog returns a message up to the line of a log that it quotes. It also stops where Abridge has cut a long one,
// since the mark may have been there.
func WithoutLog(message string) string {
	const shortestAbridged = 400
	own, _, _ := strings.Cut(message, logMark)
	if start, _, abridged := strings.Cut(own, "..."); abridged && len(message) > shortestAbridged {
		return start + "..."
	}
	return own
}
