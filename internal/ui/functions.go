package ui

import (
	"html/template"
	"strings"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

var functions = template.FuncMap{
	"count": text.Count, "lower": strings.ToLower, "bound": text.Bound, "add": func(a, b int) int { return a + b },
	"condition": hook.Condition, "troubled": hook.Troubled, "remedy": hook.Remedy, "subject": hook.SubjectOf,
	"strip": strip, "timeline": timeline, "coverage": coverage,
	"podNames": func(group triage.Group) string {
		return group.Some(10, func(t *triage.Trouble) string { return t.Pod })
	},
}
