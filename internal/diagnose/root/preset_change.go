package root

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// PresetChange is the pods of a workload with a preset's last good content, and with its new content.
type PresetChange struct {
	Rollout
	// Declared is what the workload's template says, before any preset.
	Declared *corev1.PodSpec
	// Since is when the new content first went to any pod.
	Since time.Time
	// FailedBefore means that the workload is known to have failed without it. Established means that the pods'
	// controller is older than that, or that a pod without it is ready.
	FailedBefore, Established bool
	// StartsIn is how long the pods without it took to get ready, or zero.
	StartsIn time.Duration
}

// Blame says whether a preset's change has brought the troubles of a workload.
type Blame struct {
	// Own has those that it has brought, and Fields what it changed about them. If there are none, Doubt says why,
	// unless it is too early to tell.
	Own    []*triage.Trouble
	Fields []string
	Doubt  string
	// Unrelated means that they are known to have another reason.
	Unrelated bool
}

// FaultLasts is how long a trouble must last to count against a change, so that one crash and a late Secret do not.
const FaultLasts = 15 * time.Second

// Brought judges the troubles in q.Stuck, which need not be due, of pods with the new content.
func Brought(source Source, q Question, change PresetChange) (verdict Blame) {
	q.Stuck = filter(q.Stuck, func(t *triage.Trouble) bool { return !change.due(t).After(q.Now) })
	for _, a := range newWorld(source, q).appsOf(q.Stuck) {
		blame(a)
		if a.fault == nil || a.fault.Passes {
			continue
		}
		switch next := change.judge(a, a.fault); {
		case next.Own != nil:
			return next
		case verdict.Doubt == "", verdict.Unrelated:
			verdict = next
		}
	}
	return verdict
}

// due gives an app that is only unready the time that it used to need, with room to spare.
func (c PresetChange) due(t *triage.Trouble) time.Time {
	switch {
	case t.Slow:
		return t.Due(diagnose.DefaultStuckFor)
	case t.Cause == diagnose.ReadinessProbeFailed && c.declares(t.Container):
		return t.Due(min(2*cmp.Or(c.StartsIn, diagnose.DefaultStuckFor)+FaultLasts, diagnose.DefaultStuckFor))
	}
	return t.Due(FaultLasts)
}

func (c PresetChange) declares(container string) bool { return hasContainer(c.Declared, container) }

func hasContainer(spec *corev1.PodSpec, name string) bool {
	return slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool { return c.Name == name })
}

func (c PresetChange) judge(a *app, r *Root) Blame {
	t := a.trouble()
	changed := specDifferences(c.Before, c.After)
	near, ownChanges := about(t.Container, changed), c.ownChanges(a)
	brought := func(by []difference) Blame {
		verdict := Blame{Own: a.troubles}
		for _, d := range by {
			// A container that is new is named whole.
			if name := containerOf(d.field); name != "" && !hasContainer(c.Before, name) {
				d.field = d.field[:strings.Index(d.field, "]")+1]
			}
			verdict.Fields = append(verdict.Fields, d.field)
		}
		verdict.Fields = slices.Compact(verdict.Fields)
		return verdict
	}
	inContainer := filter(near, func(d difference) bool { return containerOf(d.field) != "" })
	switch {
	case len(changed) == 0:
		return Blame{Doubt: "the change does not reach these pods", Unrelated: true}
	case r.On.Kind == "Node":
		return Blame{Doubt: "their node is at fault", Unrelated: true}
	case slices.ContainsFunc(c.Old, func(old *triage.Trouble) bool {
		return old.Cause == t.Cause && old.Container == t.Container && !old.Slow
	}):
		return Blame{Doubt: "the pods without the change have the same trouble", Unrelated: true}
	case t.Container != "" && !c.declares(t.Container) && len(inContainer) > 0:
		// It is the preset's own container, so how the app fared does not matter.
		return brought(inContainer)
	case c.FailedBefore:
		return Blame{Doubt: "the workload was failing before", Unrelated: true}
	case ownChanges != nil && ownChanges.leadsTo(a, r, about(t.Container, specDifferences(ownChanges.Before, ownChanges.After))):
		return Blame{Doubt: "what is at fault came with the workload's own template"}
	case c.leadsTo(a, r, near):
		return brought(near)
	case ownChanges != nil:
		return Blame{Doubt: "the workload's own template is new too"}
	case a.failedOnCall().Failure != nil && !slices.ContainsFunc(changed, c.mayDivertCalls):
		return Blame{Doubt: "they fail on a call that the old pods may make too"}
	case !a.failsInItsCode(r):
		return Blame{Doubt: "nothing shows that the change has brought their trouble, which is " + string(r.Cause) + " on " + r.On.String()}
	}
	return brought(changed)
}

// ownChanges returns what the workload has changed since it last worked, or nil. For a new one that is all of it.
func (c PresetChange) ownChanges(a *app) *Rollout {
	own, before, changed := a.changes()
	switch recent := own != nil && !own.created.Before(c.Since); {
	case recent && len(changed) > 0:
		return &Rollout{Before: &before.template.Spec, After: &own.template.Spec}
	case recent, c.Established:
		return nil
	}
	return &Rollout{Before: &corev1.PodSpec{}, After: c.Declared}
}

// mayDivertCalls recognises name resolution, a proxy's variables, and a sidecar, which may be a proxy.
func (c PresetChange) mayDivertCalls(d difference) bool {
	container := containerOf(d.field)
	return containsAny(d.field, "dnsconfig", "hostaliases", "_proxy]") || (container != "" && !c.declares(container))
}

func specDifferences(before, after *corev1.PodSpec) []difference {
	return differences(&revision{template: corev1.PodTemplateSpec{Spec: *before}}, &revision{template: corev1.PodTemplateSpec{Spec: *after}})
}

// about leaves out the differences in other containers than the one that has a trouble, if one has.
func about(container string, changed []difference) []difference {
	return filter(changed, func(d difference) bool {
		in := containerOf(d.field)
		return container == "" || in == "" || in == container
	})
}

func containerOf(field string) string {
	list, rest, _ := strings.Cut(field, "[")
	if list != "containers" && list != "initContainers" {
		return ""
	}
	name, _, _ := strings.Cut(rest, "]")
	return name
}
