package root

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// Rollout is the pods of a workload before and after a change of its template.
type Rollout struct {
	Before, After *corev1.PodSpec
	// Old has the troubles of the pods from before.
	Old []*triage.Trouble
}

// Introduced returns the troubles of a rollout's new pods whose root came with the new template, so that going back
// would end them. If there are none, it says why the first may be one that the old template has too.
func Introduced(source Source, q Question, rollout Rollout) (own []*triage.Trouble, doubt string) {
	changed := specDifferences(rollout.Before, rollout.After)
	for _, a := range newWorld(source, q).appsOf(q.Stuck) {
		why := rollout.doubt(a, blame(a), changed)
		if why == "" {
			return a.troubles, ""
		}
		doubt = cmp.Or(doubt, why)
	}
	return nil, doubt
}

// decidedBy has, for the causes that lie between a pod and the cluster, the fields that bear on them, in lower case.
var decidedBy = map[Cause][]string{
	ImageMissing:              {".image"},
	PullSecretMissing:         {"imagepullsecrets", "serviceaccount"},
	QuotaExceeded:             {".resources", "priorityclassname"},
	NoRoom:                    {".resources", "nodeselector", "affinity", "tolerations"},
	ResourceNotOffered:        {".resources"},
	PolicyRefused:             {"securitycontext", "host", ".resources", "priorityclassname", "runtimeclassname"},
	TaintNotTolerated:         {"tolerations", "nodeselector", "affinity"},
	NodeSelectorUnmatched:     {"nodeselector"},
	NodeAffinityUnmatched:     {"affinity"},
	AffinityUnsatisfiable:     {"affinity"},
	AntiAffinityUnsatisfiable: {"affinity"},
	SpreadUnsatisfiable:       {"topologyspreadconstraints"},
}

// ofTheCode are the troubles that any change of a container may bring.
var ofTheCode = []diagnose.Cause{
	diagnose.ApplicationCrash, diagnose.OutOfMemory, diagnose.CommandNotFound, diagnose.WrongArchitecture, diagnose.InvalidImageName,
	diagnose.SecurityContextRejected, diagnose.PostStartHookFailed, diagnose.LivenessProbeFailed, diagnose.ReadinessProbeFailed,
}

const notShown = "nothing shows that the new template has brought that"

// doubt returns "" only if something shows that the template has brought the root.
func (ro Rollout) doubt(a *app, r *Root, changed []difference) string {
	switch {
	case r == nil:
		return "the trouble seems to have passed"
	case len(changed) == 0:
		return "the pods' spec has not changed"
	case slices.ContainsFunc(ro.Old, func(old *triage.Trouble) bool { return old.Cause == a.trouble().Cause && !old.Slow }):
		return "the old pods have the same trouble"
	case r.On.Kind == "Node":
		return notShown
	case ro.leadsTo(a, r, changed):
		return ""
	case a.failedOnCall().Failure != nil:
		return "they fail on a call that the old pods may make too"
	case !a.failsInItsCode(r):
		return notShown
	}
	return ""
}

// leadsTo reports whether a change is to the very thing that a root blames.
func (ro Rollout) leadsTo(a *app, r *Root, changed []difference) bool {
	touched := func(fits func(field string) bool) bool {
		return slices.ContainsFunc(changed, func(d difference) bool { return fits(d.field) })
	}
	switch ownObject, call := r.On == a.object(), a.failedOnCall(); {
	case ownObject && !r.vague && r.Field != "" && r.Cause != RegistryUnreachable && touched(func(field string) bool { return strings.HasPrefix(a.field(field), r.Field) }),
		touched(func(field string) bool { return containsAny(field, decidedBy[r.Cause]...) }):
		return true
	// An image or a setting is new if the refusal, or the name of what is missing, has it.
	case r.Cause == PolicyRefused && slices.ContainsFunc(changed, func(d difference) bool { return len(d.after) > 3 && mentions(a.said(), d.after) }),
		(r.Cause == RegistryUnreachable || r.Cause == PullSecretMissing) && ro.adds(path.Dir(a.container().Image)),
		!a.ran() && (ro.adds(r.part) || (!ownObject && ro.adds(r.On.Name))):
		return true
	default:
		return call.Failure != nil && slices.ContainsFunc(call.Addresses, func(to logline.Address) bool { return ro.adds(to.Host) || ro.adds(to.String()) })
	}
}

func (a *app) failedOnCall() failure {
	return a.failedWith(logline.Unresolved, logline.Refused, logline.TimedOut, logline.Unreachable, logline.Credentials, logline.TooManyConnections, logline.ReadOnlyServer, logline.Certificate)
}

func (a *app) failsInItsCode(r *Root) bool { return r.On == a.object() && a.has(ofTheCode...) }

// adds reports whether only the new template has a name among its values.
func (ro Rollout) adds(name string) bool {
	has := func(spec *corev1.PodSpec) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(flatten(spec))), func(value string) bool { return mentions(value, name) })
	}
	return name != "." && has(ro.After) && !has(ro.Before)
}
