package root

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// unexplained makes a trouble its own root, with the lines of its log that tell most.
func unexplained(a *app) *Root {
	r := symptomOf(a)
	c := a.container()
	if telling := a.telling(); len(telling) > 0 && a.ran() {
		r.Message = text.WithLog(fmt.Sprintf("container %s of %s fails", c.Name, a.object().phrase()), "says", telling[0])
		r.Evidence, r.Certainty = slices.Concat(a.quotes(telling[1:]), []string{a.trouble().Message}, r.Evidence), Likely
	} else if a.ran() {
		r.Evidence = append(r.Evidence, a.quote(logline.Last(a.lines(c.Name))))
	}
	if d := find(a.dependencies(), a.isUnread); d.Host != "" && a.ran() && !a.explainsItself() {
		t := a.resolve(d.Address)
		r.Certainty = Possible
		r.Evidence = append(r.Evidence, fmt.Sprintf("%s names Service %s in namespace %s, which could not be read; the root may lie there", a.describe(d.by), t.name, t.namespace))
	}
	if command := slices.Concat(c.Command, c.Args); len(command) > 0 && (a.ran() || a.has(diagnose.CommandNotFound)) {
		r.Evidence = append(r.Evidence, "it runs "+strings.Join(mask.Arguments(command), " "))
	}
	if a.has(diagnose.WrongArchitecture, diagnose.CommandNotFound, diagnose.ApplicationCrash) {
		r.Evidence = append(r.Evidence, fmt.Sprintf("container %s has the image %s", c.Name, c.Image))
	}
	if node, _ := get[corev1.Node](a.w, "", a.pod().Spec.NodeName); node != nil && a.has(diagnose.WrongArchitecture) {
		r.Evidence = append(r.Evidence, fmt.Sprintf("node %s is %s", node.Name, cmp.Or(node.Status.NodeInfo.Architecture, node.Labels[corev1.LabelArchStable])))
	}
	return r
}

// symptomOf reads nothing more than the trouble has.
func symptomOf(a *app) *Root {
	t := a.trouble()
	r := &Root{Cause: Cause(t.Cause), On: a.object(), Message: t.Message, Fix: t.Advice, Certainty: Likely, Evidence: slices.Clip(t.Evidence), vague: true}
	if t.Cause == diagnose.Unknown || t.Slow {
		r.Certainty = Possible
	}
	if t.OfHook {
		r.Evidence = append(r.Evidence, a.quotes(logline.Telling(t.Log, 1))...)
	}
	return r
}

// ran reports whether the app's own program has had a say in its trouble.
func (a *app) ran() bool {
	if t := a.trouble(); t != nil && t.Slow && a.pod().DeletionTimestamp == nil && a.status(a.container().Name).State.Running != nil {
		return true
	}
	return a.trouble() == nil || a.trouble().LogOf != diagnose.NoRun ||
		a.has(diagnose.ApplicationCrash, diagnose.LivenessProbeFailed, diagnose.ReadinessProbeFailed, diagnose.InitContainerRunning, diagnose.DeadlineExceeded)
}

// isUnread reports whether a dependency is in another namespace that cannot be read.
func (a *app) isUnread(d dependency) bool {
	t := a.resolve(d.Address)
	return t.name != "" && t.namespace != a.namespace && t.service == nil && !t.missing && !logline.IsTelemetry(d.by.name+" "+d.Host)
}
