package notify

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// A markup takes other people's text, and makes words, a heading or a command of it.
type markup struct{ words, heading, command func(string) string }

var plain = markup{words: text.Printable, heading: text.Printable, command: text.Printable}

var (
	// Slack makes links and mentions of what stands in angle brackets. It has no escape for the mark that starts code.
	slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")
	// Other chats that take its format need no brackets for these.
	broadcast = regexp.MustCompile(`(?i)@(channel|here|everyone|all)\b`)
)

func slackWords(s string) string {
	return broadcast.ReplaceAllString(slackEscapes.Replace(text.Printable(s)), "@\u2060$1")
}

var slack = markup{
	words:   slackWords,
	heading: func(s string) string { return "*" + slackWords(s) + "*" },
	command: func(s string) string { return "`" + slackWords(s) + "`" },
}

// lines say what broke, whom it affects and what to do.
func lines(i *incident.Incident, m markup) []string {
	message := i.Message
	if i.Certainty == string(root.Possible) {
		message = "Possibly: " + message
	}
	said := []string{m.words(message)}
	for _, field := range [][2]string{{"Affects:", i.Whom()}, {"Changed:", i.Changed}, {"Fix:", i.Fix}} {
		if field[1] != "" {
			said = append(said, m.heading(field[0])+" "+m.words(field[1]))
		}
	}
	for _, line := range i.Evidence {
		said = append(said, m.heading("Evidence:")+" "+m.command(line))
	}
	return append(said, m.heading("Run:")+" "+m.command(i.Command))
}

var endings = map[incident.Status]struct{ title, words string }{
	incident.Resolved:   {"✅ Resolved", ""},
	incident.Superseded: {"↪️ Superseded", " Its pods still fail, but for another root, which has a notice of its own."},
	incident.Silenced:   {"🔕 Silenced", " It still fails, and is told again if it does when the silence ends."},
}

// chat returns the text of a notice.
func (s Site) chat(n *incident.Notice) string {
	i := &n.Incident
	summary := i.Summary()
	if s.Cluster != "" {
		summary += " (" + s.Cluster + ")"
	}
	if n.Status.Ends() {
		ending := endings[n.Status]
		lasted := "It was open for " + duration.HumanDuration(max(n.Time.Sub(i.Since), 0))
		if whom := i.Whom(); whom != "" {
			lasted += ", and affected " + whom
		}
		return slack.heading(ending.title+": "+summary) + "\n" + slack.words(lasted+"."+ending.words)
	}
	title := "🟠 Warning"
	if n.Status == incident.Escalated {
		title = "🔴 Now critical"
	} else if i.Severity == incident.Critical {
		title = "🔴 Critical"
	}
	return slack.heading(title+": "+summary) + "\n" + strings.Join(lines(i, slack), "\n") + ", or <" + slack.words(s.pageOf(i)) + "|see it in podsteward ui>"
}
