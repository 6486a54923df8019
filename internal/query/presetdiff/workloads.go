package presetdiff

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

// A survey is the reading of one namespace.
type survey struct {
	*run
	*namespace
	listed    listed
	ancestors *owners.Reader
	ranges    []corev1.LimitRangeItem
	subjects  map[types.UID]*subject
}

// listed answers for the owners that have been listed, so that no pod costs a request.
type listed struct {
	client.Reader
	objects map[listedKey]client.Object
}

type listedKey struct {
	kind schema.GroupKind
	name string
}

func (l listed) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	object := l.objects[listedKey{into.GetObjectKind().GroupVersionKind().GroupKind(), key.Name}]
	if object == nil {
		return owner.ErrGone
	}
	into.SetUID(object.GetUID())
	into.SetLabels(object.GetLabels())
	into.SetOwnerReferences(object.GetOwnerReferences())
	return nil
}

func (l listed) controllerOf(pod *kubepod.Pod) metav1.Object {
	ref := metav1.GetControllerOfNoCopy(pod)
	if object := l.objects[listedKey{owner.KindOf(*ref), ref.Name}]; object != nil {
		return object
	}
	return nil
}

// read returns the workloads of a namespace, each with what the change would do to it.
func (r *run) read(ctx context.Context, n *namespace) ([]*subject, error) {
	s := &survey{run: r, namespace: n, listed: listed{r.reader, map[listedKey]client.Object{}}, subjects: map[types.UID]*subject{}}
	s.ancestors = owners.NewReader(s.listed, r.reader)
	err := visit(ctx, s, corev1.SchemeGroupVersion.WithKind("LimitRange"), func(limits *corev1.LimitRange) { s.ranges = append(s.ranges, limits.Spec.Limits...) })
	if err != nil {
		return nil, err
	}
	for _, kind := range workload.BuiltIn {
		err := visit(ctx, s, kind, func(object client.Object) {
			object.SetManagedFields(nil)
			s.listed.objects[listedKey{kind.GroupKind(), object.GetName()}] = object
		})
		if err != nil {
			return nil, err
		}
	}
	for key, object := range s.listed.objects {
		if makesPods(object) {
			s.subjects[object.GetUID()] = s.fromTemplate(ctx, key.kind.WithVersion("v1"), object)
		}
	}
	if err := visit(ctx, s, corev1.SchemeGroupVersion.WithKind("Pod"), func(pod *corev1.Pod) { s.addPod(ctx, pod) }); err != nil {
		return nil, err
	}
	for _, one := range s.subjects {
		s.assess(one)
	}
	return slices.SortedFunc(maps.Values(s.subjects), func(a, b *subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	}), nil
}

// visit goes on without a kind that may not be listed.
func visit[T client.Object](ctx context.Context, s *survey, kind schema.GroupVersionKind, each func(T)) error {
	object, err := clientscheme.Scheme.New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if blank, isList := object.(client.ObjectList); isList {
		err = list.Each(ctx, s.reader, blank, func(item T) error { each(item); return nil }, client.InNamespace(s.name))
	}
	if apierrors.IsForbidden(err) {
		s.leaveOut("you may not list "+kind.Kind+"s in %s, so they are left out", s.name)
		return nil
	}
	return err
}

// makesPods leaves out what another built-in workload stands for, and what will never make a pod again.
func makesPods(object client.Object) bool {
	controller := metav1.GetControllerOfNoCopy(object)
	if object.GetDeletionTimestamp() != nil || (controller != nil && workload.IsBuiltIn(owner.KindOf(*controller))) {
		return false
	}
	// A custom controller keeps its old revisions as a Deployment does.
	switch o := object.(type) {
	case *appsv1.ReplicaSet:
		return controller == nil || ptr.Deref(o.Spec.Replicas, 1) > 0
	case *corev1.ReplicationController:
		return controller == nil || ptr.Deref(o.Spec.Replicas, 1) > 0
	case *batchv1.Job:
		return !slices.ContainsFunc(o.Status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
		})
	}
	return true
}

func (s *survey) fromTemplate(ctx context.Context, kind schema.GroupVersionKind, object client.Object) *subject {
	w := workload.Of(kind, object)
	pod := w.Pod()
	kubepod.DefaultResources(&pod.Spec, s.ranges)
	// The workload itself stands in for the ReplicaSet or Job, which need not exist yet and which admission may look up.
	pod.OwnerReferences = []metav1.OwnerReference{owner.ControllerRef(kind, object)}
	ancestors := s.ancestors.Of(ctx, &pod.ObjectMeta)
	if kind, labels, ok := w.Intermediate(); ok {
		between := owner.Ancestor{OwnerReference: owner.ControllerRef(kind, &metav1.ObjectMeta{Name: w.Name + "-*"}), Labels: labels, Controls: true}
		ancestors = slices.Insert(ancestors, 0, between)
	}
	one := s.newSubject(kind.Kind, w.Name, pod, ancestors)
	one.running.Progress = repair.ProgressOf(object, nil)
	return one
}

func (s *survey) newSubject(kind, name string, pod *corev1.Pod, ancestors owner.Ancestors) *subject {
	one := &subject{Workload: Workload{Namespace: s.name, Kind: kind, Name: name}, pod: pod, around: s.around(ancestors)}
	one.running.Ref = ancestors.WorkloadOr(&pod.ObjectMeta)
	if top := one.running.Ref; top.Kind != kind || top.Name != name {
		one.Owner = top.Kind + "/" + top.Name
	}
	return one
}

func (s *survey) around(ancestors owner.Ancestors) preset.Surroundings {
	return preset.Surroundings{Namespace: s.labels, Ancestors: ancestors}
}

// addPod counts a pod to its topmost owner with a template. Without one, the newest pod of its controller stands in.
func (s *survey) addPod(ctx context.Context, pod *corev1.Pod) {
	// Those of hooks and checks run once, and are never replaced.
	if !kubepod.Slim(pod).Active() || metav1.HasLabel(pod.ObjectMeta, v1.RunLabel) {
		return
	}
	ancestors := s.ancestors.Of(ctx, &pod.ObjectMeta)
	var one *subject
	for _, a := range ancestors {
		if found := s.subjects[a.UID]; a.Controls && found != nil && (one == nil || !found.Estimated) {
			one = found
		}
	}
	if one == nil {
		ref := cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{Kind: "Pod", Name: pod.Name, UID: pod.UID})
		one = s.newSubject(ref.Kind, ref.Name, pod, ancestors)
		one.Estimated, one.running.Progress, s.subjects[ref.UID] = true, &repair.Progress{}, one
	}
	if one.Estimated && pod.CreationTimestamp.After(one.pod.CreationTimestamp.Time) {
		one.pod = pod
	}
	one.Pods++
	s.AddRunning(&one.running, pod, s.around(ancestors))
}

func (s *survey) assess(one *subject) {
	if one.Estimated {
		one.pod = preset.Uninject(asNew(one.pod), s.Live, one.around)
	}
	for _, p := range slices.Concat(s.Live, s.Proposed) {
		if s.Changed.Has(p.ID) && p.UnknownOwner(&one.pod.ObjectMeta, one.around) != nil {
			s.leaveOut("pods that "+p.ID.Describe()+" may select in %s are left out, because their owners could not be read", s.name)
		}
	}
	one.outcome = s.OnNewPod(one.pod, one.around)
	if !s.repairIsOff {
		one.Restart = s.OnRunning(&one.running, one.outcome, one.around, s.listed.controllerOf, s.Now)
	}
	// There may be tens of thousands, most of which do not change.
	one.pod, one.around, one.running = nil, preset.Surroundings{}, repair.Workload{}
	if !one.isAffected() {
		one.outcome.Before, one.outcome.After = preset.Result{}, preset.Result{}
	}
}

// asNew leaves out what happened to a pod after its creation, and what is the pod's alone.
func asNew(running *corev1.Pod) *corev1.Pod {
	pod := &corev1.Pod{Spec: *running.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace: running.Namespace, Name: running.Name, Labels: running.Labels, Annotations: running.Annotations,
	}}
	for _, ref := range running.OwnerReferences {
		// It may take a permission on the owner.
		ref.BlockOwnerDeletion = nil
		pod.OwnerReferences = append(pod.OwnerReferences, ref)
	}
	spec := &pod.Spec
	spec.NodeName, spec.EphemeralContainers, spec.Priority, spec.PreemptionPolicy, spec.Overhead = "", nil, nil, nil, nil
	isToken := func(name string) bool { return strings.HasPrefix(name, kubepod.TokenVolumePrefix) }
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return isToken(v.Name) })
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = slices.DeleteFunc(containers[i].VolumeMounts, func(m corev1.VolumeMount) bool { return isToken(m.Name) })
		}
	}
	return pod
}
