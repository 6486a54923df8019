package root

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/placement"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Restart asks whether pods that run would come back.
type Restart struct {
	Now time.Time
	// Saved means that the source is a dump.
	Saved        bool
	Replacements []*replacement.Replacement
	// Running has the pods that take up room, with those that are replaced. AllRunning says that there are no others.
	Running    []*placement.Pod
	AllRunning bool
	// Drain is the node that the pods are evicted from, or "" if they are deleted.
	Drain string
}

// Result is what would become of a pod.
type Result string

// The results, of which the first that applies is given.
const (
	WouldNotReturn Result = "WouldNotReturn"
	BlocksDrain    Result = "BlocksDrain"
	// Unsure means that its roots are only Possible.
	Unsure Result = "Unsure"
)

// Casualty is a pod that a root would affect. Its JSON is a public format.
type Casualty struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	// Owner is the topmost controller, as Kind/name.
	Owner  string  `json:"owner,omitempty"`
	Node   string  `json:"node"`
	Result Result  `json:"result"`
	Causes []Cause `json:"causes"`
}

// Forecast is the answer to a Restart.
type Forecast struct {
	Roots      []*Root
	Casualties []Casualty
	// Unread has the kinds of which an object was needed and is unknown.
	Unread []string
	// RoomAssumed means that a pod would need room beyond what it frees, and not all that take up room are known.
	RoomAssumed bool
	// OtherSchedulers has those that pods name. Only their nodes and volumes were checked, and not their room.
	OtherSchedulers []string
}

// A rehearsal replaces the pods one after another. One that would not come back stays, so that what it would free does
// not hide the fault of the next.
type rehearsal struct {
	*world
	restart Restart
	// nodes and cluster are nil if the Nodes cannot be read.
	nodes   []*corev1.Node
	cluster *placement.Cluster
	// used is each quota's count so far.
	used               map[*corev1.ResourceQuota]corev1.ResourceList
	unread, schedulers sets.Set[string]
	roomAssumed        bool
}

// A successor is an app whose pod is the replacement, so that the detectors of real faults can describe it.
type successor struct {
	*app
	*replacement.Replacement
	*rehearsal
}

// IfRestarted returns the roots that would appear if the pods were replaced now.
func IfRestarted(source Source, restart Restart) Forecast {
	h := &rehearsal{
		world: newWorld(source, Question{Now: restart.Now, Saved: restart.Saved}), restart: restart,
		used: map[*corev1.ResourceQuota]corev1.ResourceList{}, unread: sets.New[string](), schedulers: sets.New[string](),
	}
	h.readNodes()
	f, counts := Forecast{Casualties: []Casualty{}}, map[harm]int{}
	var found []*Root
	for _, r := range largestFirst(restart.Replacements) {
		s := h.successorOf(r)
		each := s.rehearse()
		for _, pod := range r.Pods {
			roots := s.distinctRoots(each(pod))
			for _, root := range roots {
				// Ranking keeps the highest count of a workload, which is the last.
				counts[s.harmOf(root)]++
				found = append(found, root.hurting(s.object(), counts[s.harmOf(root)]))
			}
			if len(roots) > 0 {
				f.Casualties = append(f.Casualties, s.casualty(pod, roots))
			}
		}
	}
	slices.SortFunc(f.Casualties, func(a, b Casualty) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Pod, b.Pod))
	})
	f.Roots, f.Unread, f.RoomAssumed, f.OtherSchedulers = h.rank(found), sets.List(h.unread), h.roomAssumed, sets.List(h.schedulers)
	return f
}

// largestFirst keeps small pods from taking the only room for a large one, which the scheduler may or may not let them.
func largestFirst(replacements []*replacement.Replacement) []*replacement.Replacement {
	return slices.SortedFunc(slices.Values(replacements), func(x, y *replacement.Replacement) int {
		a, b := x.Pods[0], y.Pods[0]
		return cmp.Or(
			cmp.Compare(b.Priority, a.Priority), b.Requests.Memory().Cmp(*a.Requests.Memory()), b.Requests.Cpu().Cmp(*a.Requests.Cpu()),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
		)
	})
}

func (h *rehearsal) successorOf(r *replacement.Replacement) successor {
	old := kubepod.Slim(r.Old)
	trouble := &triage.Trouble{Finding: &diagnose.Finding{Namespace: old.Namespace}, Subject: old, Labels: old.Labels, Ancestors: r.Ancestors}
	a := &app{w: h.world, space: &space{}, namespace: old.Namespace, pods: []*kubepod.Pod{old}, troubles: triage.Group{trouble}, whole: cmp.Or(r.New, r.Old)}
	return successor{a, r, h}
}

// rehearse works out what the pods share, and returns the way to the roots of each. Every step is looked at, and not
// only the first that fails, since all must be put right before the restart.
func (s successor) rehearse() func(replacement.Pod) []*Root {
	if s.Never != "" {
		never := s.notReplaced()
		return func(pod replacement.Pod) []*Root { return []*Root{never, s.budgetInTheWay(pod)} }
	}
	shared := slices.Concat(s.refusals(), s.lostReferences(), s.lostPullSecrets(), s.lostClaims(), s.breakingContent())
	place := s.placer()
	return func(pod replacement.Pod) []*Root {
		return append(slices.Clip(shared), s.overQuota(), place(pod), s.budgetInTheWay(pod))
	}
}

func (s successor) notReplaced() *Root {
	r := &Root{Cause: NotReplaced, Detail: string(s.Never), On: s.object(), Certainty: Likely}
	switch controller := metav1.GetControllerOfNoCopy(s.Old); s.Never {
	case replacement.NoController:
		r.Certainty, r.Message = Certain, fmt.Sprintf("pod %s has no controller, so nothing would create it again", s.Old.Name)
		r.Fix = fmt.Sprintf("if it is needed, save it with kubectl get %s -o yaml, and run it from a Deployment, StatefulSet or Job", r.On.arguments())
	case replacement.ControllerGone:
		r.Message = fmt.Sprintf("%s %s has gone or is being deleted, so nothing would create its pods again", controller.Kind, controller.Name)
		r.Fix = "if they are needed, apply the workload again first"
	case replacement.BackoffLimit:
		r.On, r.Field = Object{controller.APIVersion, controller.Kind, s.namespace, controller.Name}, "spec.backoffLimit"
		r.Message = fmt.Sprintf("Job %s has no retry left, and counts a pod that is stopped as a failure", controller.Name)
		r.Fix = "wait until it has finished; or, if its work is safe to repeat, raise its backoffLimit"
	}
	return r
}

// A harm is one root to one workload.
type harm struct {
	cause        Cause
	detail       string
	on, workload Object
}

func (s successor) harmOf(r *Root) harm { return harm{r.Cause, r.Detail, r.On, s.object()} }

// distinctRoots joins those that ranking would merge, so that a pod counts once for each.
func (s successor) distinctRoots(found []*Root) (roots []*Root) {
	for _, r := range found {
		if r = r.with(); r == nil {
			continue
		}
		if s.Origin == replacement.OldPod && s.Never == "" && r.Cause != DrainBlocked {
			r = r.atMost(Likely)
		}
		if same := find(roots, func(other *Root) bool { return s.harmOf(other) == s.harmOf(r) }); same == nil {
			roots = append(roots, r)
		} else if same.Message != r.Message {
			same.absorb(r.with(r.Message))
		}
	}
	return roots
}

func (s successor) casualty(pod replacement.Pod, roots []*Root) Casualty {
	c := Casualty{Namespace: pod.Namespace, Pod: pod.Name, Node: pod.Node, Result: Unsure}
	if top, owned := s.Ancestors.Workload(); owned {
		c.Owner = top.String()
	}
	for _, r := range roots {
		switch {
		case r.Certainty == Possible:
		case r.Cause != DrainBlocked:
			c.Result = WouldNotReturn
		case c.Result == Unsure:
			c.Result = BlocksDrain
		}
		c.Causes = distinct(append(c.Causes, r.Cause))
	}
	return c
}

// absent notes a kind that is unknown.
func (h *rehearsal) absent(kind string, presence Presence) bool {
	if presence == Unknown {
		h.unread.Insert(kind)
	}
	return presence == Absent
}

// every is all, and notes a kind that could not be listed.
func every[T any, P pointerTo[T]](h *rehearsal, namespace string) []P {
	if !listed[T, P](h.world, namespace) {
		h.unread.Insert(reflect.TypeFor[T]().Name())
	}
	return all[T, P](h.world, namespace)
}

// proven is for a root whose object the source says is absent. A dump can only have left it out.
func (h *rehearsal) proven(r *Root, gone Object) *Root {
	if r = r.with(); r != nil && r.On == gone && !h.Saved {
		r.Certainty = Certain
	}
	return r
}
