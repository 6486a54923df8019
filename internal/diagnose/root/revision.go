package root

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// A revision is one version of a workload's pod template.
type revision struct {
	name     string
	number   int64
	template corev1.PodTemplateSpec
	created  time.Time
	// serves means that it has a ready pod.
	serves bool
}

// revisions returns that of the app's pods, and the one before: the newest that still serves, if any does.
func (a *app) revisions() (own, before *revision) {
	var history []*revision
	var ownName string
	ownedBy := func(o metav1.Object, kind schema.GroupVersionKind) bool {
		ref := metav1.GetControllerOfNoCopy(o)
		return ref != nil && ref.Kind == kind.Kind && ref.Name == a.controller(kind)
	}
	if a.controller(workload.Deployment) != "" {
		ownName = a.controller(workload.ReplicaSet)
		for _, set := range a.w.replicaSets(a.namespace) {
			if ownedBy(set, workload.Deployment) {
				number, _ := strconv.ParseInt(set.Annotations["deployment.kubernetes.io/revision"], 10, 64)
				history = append(history, &revision{set.Name, number, *set.Spec.Template.DeepCopy(), set.CreationTimestamp.Time, set.Status.ReadyReplicas > 0})
			}
		}
	} else if hash := a.labels()[appsv1.ControllerRevisionHashLabelKey]; hash != "" {
		for _, stored := range all[appsv1.ControllerRevision](a.w, a.namespace) {
			if ownedBy(stored, workload.StatefulSet) || ownedBy(stored, workload.DaemonSet) {
				serves := slices.ContainsFunc(a.space.running, func(other *app) bool {
					theirs := other.labels()[appsv1.ControllerRevisionHashLabelKey]
					return theirs != "" && strings.HasSuffix(stored.Name, theirs)
				})
				history = append(history, &revision{stored.Name, stored.Revision, *workload.TemplateIn(stored), stored.CreationTimestamp.Time, serves})
			}
		}
		ownName = ptr.Deref(find(history, func(r *revision) bool { return strings.HasSuffix(r.name, hash) }), revision{}).name
	}
	slices.SortFunc(history, func(x, y *revision) int { return cmp.Or(cmp.Compare(y.number, x.number), y.created.Compare(x.created)) })
	at := slices.IndexFunc(history, func(r *revision) bool { return r.name == ownName })
	if at < 0 || at == len(history)-1 {
		return nil, nil
	}
	return history[at], cmp.Or(find(history[at+1:], func(r *revision) bool { return r.serves }), history[at+1])
}

// replicaSets keeps those of one namespace at a time, since they are many and large.
func (w *world) replicaSets(namespace string) []*appsv1.ReplicaSet {
	kind := reflect.TypeFor[appsv1.ReplicaSet]()
	maps.DeleteFunc(w.lists, func(key objectKey, _ []scheme.Object) bool { return key.kind == kind && key.namespace != namespace })
	return all[appsv1.ReplicaSet](w, namespace)
}

// changes returns how the app's revision differs from the last that worked. It returns none if the trouble began long
// after the rollout, when nothing says that the rollout brought it.
func (a *app) changes() (own, before *revision, found []difference) {
	if a.history == nil {
		own, before = a.revisions()
		a.history = &[2]*revision{own, before}
	}
	own, before = a.history[0], a.history[1]
	if own == nil {
		return nil, nil, nil
	}
	if t := a.trouble(); t != nil && !before.serves && t.Since.Sub(own.created) > 24*time.Hour {
		return nil, nil, nil
	}
	return own, before, differences(before, own)
}

// withRevision adds what changed to a root that lies in the app's own template.
func withRevision(a *app, r *Root) *Root {
	if r.On != a.object() && r.part == "" {
		return r
	}
	own, before, changed := a.changes()
	if len(changed) == 0 {
		return r
	}
	// Those in the field at fault come first.
	inField := func(d difference) bool {
		return (r.Field != "" && strings.HasPrefix(a.field(d.field), r.Field)) || mentions(d.field+" "+d.after, r.part)
	}
	changed = slices.Concat(filter(changed, inField), filter(changed, func(d difference) bool { return !inField(d) }))
	if r.On != a.object() && !inField(changed[0]) {
		return r
	}
	const most = 4
	r = r.with()
	for _, d := range changed[:min(len(changed), most)] {
		r.Evidence = append(r.Evidence, fmt.Sprintf("since revision %d, %s", before.number, d))
	}
	if len(changed) > most {
		r.Evidence = append(r.Evidence, fmt.Sprintf("and %s changed", text.Count(len(changed)-most, "more field")))
	}
	r.Change = a.w.lastWrite(a.object(), `"f:template"`)
	// A manager's time moves on with any write of its own, and a ReplicaSet is old if it was rolled back to.
	if r.Change.At.IsZero() || a.example() != nil && r.Change.At.After(a.example().CreationTimestamp.Add(time.Minute)) {
		r.Change.At = own.created
	}
	return r
}

// badRevision is for a rollout whose pods fail for no reason that is known, while those before it did not.
func badRevision(a *app) *Root {
	own, before, changed := a.changes()
	if len(changed) == 0 || own.serves || !a.ran() {
		return nil
	}
	telling := a.telling()
	log := strings.ToLower(strings.Join(a.lastLines(), "\n"))
	named := find(changed, func(d difference) bool {
		return mentions(log, strings.ToLower(capture(variableField, d.field))) || (len(d.after) > 3 && mentions(log, strings.ToLower(d.after)))
	})
	unbound := find(changed, func(d difference) bool {
		return d.after == "" && containsAny(d.field, "secretref.name", "secretkeyref.name")
	})
	r := &Root{
		Cause: BadRevision, On: a.object(), Certainty: Likely, Evidence: append(a.quotes(telling), a.trouble().Message),
		Message: fmt.Sprintf("revision %d of %s fails", own.number, a.object().phrase()),
		Fix:     fmt.Sprintf("correct what changed, or go back to revision %d the way that you deploy", before.number),
	}
	switch {
	case named.field != "":
		r.Field, r.Message = a.field(named.field), fmt.Sprintf("%s on a change that its log names: %s", r.Message, named)
	// New code may well have no use for it.
	case unbound.field != "" && !slices.ContainsFunc(changed, func(d difference) bool { return containsAny(d.field, "].image", "].command", "].args") }):
		r.Cause, r.Field = SecretMissing, a.field(unbound.field)
		r.Message = fmt.Sprintf("%s, and no longer reads Secret %s as revision %d did", r.Message, unbound.before, before.number)
	case before.serves:
		r.Message += fmt.Sprintf(", while revision %d still serves", before.number)
	default:
		return nil
	}
	return r
}

var variableField = regexp.MustCompile(`\.env\[([^\]]+)\]`)
