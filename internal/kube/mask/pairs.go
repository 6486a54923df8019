package mask

import (
	"slices"
	"strings"
)

var (
	// A name, its closing quote, and what separates it from its value. JSON within JSON has escaped quotes.
	pairStart = lazy(`([\w.-]+)(\\*["']|)([ \t]*(?:=>|:=|=|:)[ \t]*)|(?:^|\s)(--?[\w.-]+)([ \t]+)`)
	quoted    = lazy(`^\[?(?:\\+"(.*?)(?:\\+"|$)|"((?:\\.|[^"\\])*)|'([^']*))`)
	// A password may have a comma or the like in it, so one ends a value only if another pair or a space follows.
	bareEnd     = lazy(`\\+[nrt"]|"|[)\]}']*(?:[&;,][\w .-]+[=:]|[&;,]?(?:\s|$))`)
	yamlIndent  = lazy(`^\s*(?:- +)?$`)
	yamlBlock   = lazy(`^(\s*(?:- +)?)([\w.-]+): *[|>][-+\d]*\s*$`)
	portOrImage = lazy(`^v?\d{1,5}\b|^latest\b`)
	kubeName    = lazy(`^[a-z0-9-]+/[a-z0-9.-]+$`)

	prose = strings.Fields(`is was must may not or and to for the a flag option argument required missing invalid expired empty
		incorrect wrong mismatch denied failed error token authentication`)
)

func isProse(value string) bool {
	return slices.Contains(prose, strings.ToLower(strings.TrimRight(value, ".:")))
}

// A pair is a name and a value within a line.
type pair struct {
	before, name, quote, separator string
	// rest starts with the value.
	rest string
}

// hidePairs hides values by their names: name=value, "name": "value", name: value and --name value.
func hidePairs(line string) string {
	if !containsAny(strings.ToLower(line), nameHints) {
		return line
	}
	var out strings.Builder
	done := 0
	for _, m := range pairStart().FindAllStringSubmatchIndex(line, -1) {
		var p pair
		if m[2] >= 0 {
			p = pair{line[:m[2]], line[m[2]:m[3]], line[m[4]:m[5]], line[m[6]:m[7]], line[m[1]:]}
		} else {
			p = pair{line[:m[8]], line[m[8]:m[9]], "", line[m[10]:m[11]], line[m[1]:]}
		}
		if m[0] < done {
			continue
		}
		if start, end := p.secret(); start < end {
			out.WriteString(line[done:m[1]+start] + Mark)
			done = m[1] + end
		}
	}
	return out.String() + line[done:]
}

// secret returns the part of the rest to hide, which may be empty.
func (p pair) secret() (start, end int) {
	s := secrecyOf(p.name)
	if s == public {
		return 0, 0
	}
	m := quoted().FindStringSubmatchIndex(p.rest)
	switch {
	case m != nil:
		start, end = max(m[2], m[4], m[6]), max(m[3], m[5], m[7])
	case p.fillsLine():
		end = len(strings.TrimRight(p.rest, " \t"))
	default:
		end = bareEnd().FindStringIndex(p.rest)[0]
		// The bracket of $(NAME) belongs to the value.
		if end < len(p.rest) && noValue().MatchString(p.rest[:end+1]) {
			end++
		}
	}
	value := p.rest[start:end]
	if !s.hides(value) || m == nil && !p.isSetting(s, value) || m != nil && p.isInSentence() && s != password && !looksRandom(value) {
		return 0, 0
	}
	return start, end
}

// fillsLine is true of a line of YAML or of an INI file, where a value may have spaces.
func (p pair) fillsLine() bool {
	return p.quote == "" && yamlIndent().MatchString(p.before) && strings.HasSuffix(p.separator, " ") && strings.TrimSpace(p.separator) != ""
}

func (p pair) isInSentence() bool {
	return p.quote == "" && strings.TrimSpace(p.separator) == ":" && !p.fillsLine()
}

// isSetting tells a value without quotes from what else may follow a name: a port, more of a sentence, or a nested object.
func (p pair) isSetting(s secrecy, value string) bool {
	switch separator := strings.TrimSpace(p.separator); {
	case separator == "":
		return s > perhaps && !isFlag(value) && !isProse(value)
	case separator != ":":
		// In `secret= user=app` it is empty.
		return !strings.HasPrefix(value, "=") && (p.separator != "= " || !strings.Contains(strings.TrimRight(value, "="), "="))
	case strings.ContainsAny(value[:1], "{[|>"):
		return false
	case p.quote != "":
		// In `secret "db-password": not found` the name is that of an object.
		return s > perhaps && (strings.Trim(value, "0123456789") == "" || looksRandom(value) && !strings.Contains(value, "://"))
	case p.fillsLine():
		return s > perhaps || looksRandom(value) && !strings.Contains(value, " ")
	case s == perhaps, strings.HasSuffix(p.before, "/"), strings.HasSuffix(p.before, ":"), strings.Contains(value, "://"):
		return false
	case p.separator == ":" && portOrImage().MatchString(value):
		return false
	case s == password:
		after := p.rest[len(value):]
		return looksRandom(value) || !isProse(value) && !strings.HasPrefix(after, " ")
	}
	return looksRandom(value) && !reachable().MatchString(strings.TrimSuffix(value, ":")) && !kubeName().MatchString(value)
}

// secretBlockIndent returns the indentation of a YAML key whose credential is on the lines below, or -1.
func secretBlockIndent(line string) int {
	if !strings.ContainsAny(line, "|>") {
		return -1
	}
	if m := yamlBlock().FindStringSubmatch(line); m != nil && secrecyOf(m[2]) > perhaps {
		return len(m[1])
	}
	return -1
}
