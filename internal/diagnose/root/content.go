package root

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/reload"
)

// reload returns the record of what content the app's pods have, or nil. Only a workload that has opted in has one.
func (a *app) reload() *v1.Reload {
	if a.example() == nil || !a.ran() || len(kubepod.Uses(&a.pod().Spec)) == 0 {
		return nil
	}
	return find(all[v1.Reload](a.w, a.namespace), func(r *v1.Reload) bool {
		return r.Spec.Kind == a.object().Kind && r.Spec.Name == a.object().Name
	})
}

// staleIn returns a root if a container has run since before a change. One that has restarted has read the new content.
func (a *app) staleIn(container string, fits func(v1.ReloadSource) bool) *Root {
	r, running := a.reload(), a.status(container).State.Running
	if r == nil || running == nil {
		return nil
	}
	source := find(reload.StaleIn(&r.Status, a.example().CreationTimestamp), func(s v1.ReloadSource) bool {
		return s.ChangeTime != nil && !running.StartedAt.After(s.ChangeTime.Time) && fits(s)
	})
	waits := meta.FindStatusCondition(r.Status.Conditions, v1.ConditionUpToDate)
	if source.Name == "" || waits == nil {
		return nil
	}
	found := &Root{
		Cause: StaleContent, On: a.object(), Certainty: Likely, Evidence: []string{waits.Message}, Change: Change{At: source.ChangeTime.Time},
		Message: fmt.Sprintf("%s still runs with what %s %s had before it changed", a.object().phrase(), source.Kind, source.Name),
		Fix:     "clear what holds its reload up, as the evidence says",
	}
	switch waits.Reason {
	case v1.ReasonOutsideWindow:
		found.Fix = "if this cannot wait for its window: kubectl rollout restart " + a.object().arguments()
	case v1.ReasonContentChanging, v1.ReasonRestarting:
		found.Fix = "wait for its reload; the evidence says how far that is"
	}
	return found
}

// staleCredentials is for a password or a certificate that was rotated.
func staleCredentials(a *app) *Root {
	if !a.ran() {
		return nil
	}
	f := a.failedWith(logline.Credentials, logline.Certificate)
	if f.Failure == nil {
		return nil
	}
	login := a.loginSetting(f).from
	return a.staleIn(f.container, func(s v1.ReloadSource) bool {
		return (s.Kind == login.Kind && s.Name == login.Name) || (login.Name == "" && s.Kind == kubepod.Secret)
	}).with(a.quote(f.Line))
}

// staleContent is for a pod that stopped being ready after a change, for no other reason that can be found.
func staleContent(a *app) *Root {
	if !a.has(diagnose.ReadinessProbeFailed) {
		return nil
	}
	return a.staleIn(a.container().Name, func(s v1.ReloadSource) bool { return !a.trouble().Since.Before(s.ChangeTime) }).with(a.symptom()).atMost(Possible)
}

// byContent puts a trouble down to the change for which the operator has halted a reload, unless more is known.
func byContent(a *app, r *Root) *Root {
	if !r.vague || r.On != a.object() {
		return r
	}
	record := a.reload()
	if record == nil || record.Status.Root == nil || len(reload.StaleIn(&record.Status, a.example().CreationTimestamp)) > 0 {
		return r
	}
	return haltOf(record).with(r.Message).with(r.Evidence...)
}

func haltOf(record *v1.Reload) *Root {
	halt := record.Status.Root
	kind, name, _ := strings.Cut(halt.Object, "/")
	return &Root{
		Cause: ContentBreaksPods, On: core(kind, record.Namespace, name), Field: halt.Field, Certainty: Certainty(halt.Certainty), Message: halt.Message, Fix: halt.Fix,
	}
}
