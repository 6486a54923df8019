package root

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
)

var variableName = regexp.MustCompile(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)

// rejectedSetting is for a crash whose last words name one of the app's own settings, or one that it lacks.
func rejectedSetting(a *app) *Root {
	telling := a.telling()
	if !a.ran() || len(telling) == 0 || len(a.failedCalls()) > 0 {
		return nil
	}
	c, said := a.container(), strings.Join(telling, "\n")
	settings := filter(slices.Concat(a.settings(), a.secretVariables(c.Name)), func(s setting) bool { return s.container == c.Name && s.name != "" })
	r := &Root{Cause: SettingRejected, Certainty: Likely, Evidence: a.quotes(telling), Fix: "correct it as the log says, and restart the pods"}
	if s := find(settings, func(s setting) bool {
		if !s.isVariable {
			return s.from.Name != "" && mentions(strings.Join(a.lastLines(), "\n"), path.Base(s.name)) && containsAny(said, strings.ToLower(path.Base(s.name)), "pars", "syntax", "yaml", "config")
		}
		return (strings.Contains(s.name, "_") && mentions(strings.ToUpper(said), strings.ToUpper(s.name))) || (len(s.value) > 3 && containsAny(said, `"`+strings.ToLower(s.value)+`"`, `'`+strings.ToLower(s.value)+`'`))
	}); s.name != "" {
		if s.from.Kind == "Secret" {
			// What the lines quote is probably the Secret's value.
			for i := range telling {
				telling[i] = quoted.ReplaceAllString(telling[i], mask.Mark)
			}
			r.Evidence = a.quotes(telling)
		}
		r.On, r.Field = a.place(s)
		r.Message, r.part = text.WithLog(a.describe(s)+" stops it", "says", telling[0]), s.name
		if s.isVariable && s.value != "" {
			r.Evidence = append(r.Evidence, s.name+" is "+mask.Variable(s.name, s.value))
		}
		return r
	}
	if link := capture(serviceLink, said); link != "" {
		r.On, r.Field = a.object(), a.field("enableServiceLinks")
		r.Message = fmt.Sprintf("%s reads %s from a variable that Kubernetes sets for a Service of the same name", a.object().phrase(), link)
		r.Fix = "set enableServiceLinks to false, or set the variable yourself"
		return r
	}
	name := variableName.FindString(said)
	if name == "" || !containsAny(said, "not set", "missing", "required", "undefined", "keyerror", "must be", "could not resolve placeholder", "not defined", "not specified", "unbound") {
		return nil
	}
	r.Cause, r.On, r.Field = KeyMissing, a.object(), a.containerField(c.Name, "env")
	r.Message, r.Fix = fmt.Sprintf("container %s of %s needs the variable %s, which it is not given", c.Name, a.object().phrase(), name), "set "+name
	var names []string
	for _, s := range settings {
		names = append(names, s.name)
	}
	if meant := find(settings, func(s setting) bool { return s.name == nearest(name, names) }); meant.name != "" {
		r.On, r.Field = a.place(meant)
		r.Fix = fmt.Sprintf("rename %s to %s if that is the one meant; or set it", meant.name, name)
	}
	return r
}

var quoted = regexp.MustCompile(`\\*"[^"]*"|'[^']*'`)

var serviceLink = regexp.MustCompile(`(tcp://\d+\.\d+\.\d+\.\d+:\d+)`)
