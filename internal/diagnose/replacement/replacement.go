// Package replacement works out the pod that would take the place of one that runs: first what its controller would
// send, and then what admission would make of that, by a dry run or by an estimate. It is pure.
package replacement

import (
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/placement"
	"github.com/podsteward/podsteward/internal/kube/quota"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Replacement is for some pods of one controller that would fare alike.
type Replacement struct {
	// Old stands for all Pods.
	Old       *corev1.Pod
	Pods      []Pod
	Ancestors owner.Ancestors

	// Never says why nothing would make a new pod. If it is set, the rest is not.
	Never  Never
	Origin Origin
	// Sent is what the controller would create, and Claims are those that it would create for it.
	Sent   *corev1.Pod
	Claims []string

	Trial Trial
	// Refusal is the API server's answer, for a Trial that was Refused.
	Refusal string
	// Asked is what the API server counted the pod as, in the resources in which it was OverQuota.
	Asked corev1.ResourceList

	// New is the pod as it would be stored. It is an estimate unless the Trial was Accepted.
	New *corev1.Pod
	// Declared is as much of New as is known for sure. The rest is only what the old pod was given.
	Declared *corev1.Pod
	// PresetsRefuse says why they would, by an estimate.
	PresetsRefuse string
}

// Pod is one that would be replaced.
type Pod struct {
	*placement.Pod
	// Started means that it is past the phase Pending.
	Started, Ready bool
}

// Never is a reason why a pod is not replaced at all.
type Never string

// The reasons.
const (
	NoController   Never = "noController"
	ControllerGone Never = "controllerGone"
	// BackoffLimit means that the Job would take the loss of the pod for its last failure.
	BackoffLimit Never = "backoffLimit"
)

// Origin says where the sent pod comes from.
type Origin int

// The origins.
const (
	// OldPod stands in where there is no template that can be read.
	OldPod Origin = iota
	SameTemplate
	// OtherTemplate may have changed since the old pod was made.
	OtherTemplate
)

// Concerns leaves out the pods that Kubernetes is not asked to bring back: a static pod is the kubelet's, and those of
// hooks and checks run once. A drain leaves those of DaemonSets where they are.
func Concerns(pod *corev1.Pod, drain bool) bool {
	return !metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey) && !metav1.HasLabel(pod.ObjectMeta, v1.RunLabel) &&
		(!drain || !isControlledBy(pod, workload.DaemonSet))
}

func isControlledBy(pod *corev1.Pod, kind schema.GroupVersionKind) bool {
	ref := metav1.GetControllerOfNoCopy(pod)
	return ref != nil && owner.KindOf(*ref) == kind.GroupKind()
}

// Key is the same for pods that can share a Replacement. Those of a StatefulSet have claims of their own, and those of
// a kind that is not known may differ in anything.
func Key(pod *corev1.Pod) string {
	ref := metav1.GetControllerOfNoCopy(pod)
	if ref == nil || !workload.IsBuiltIn(owner.KindOf(*ref)) || isControlledBy(pod, workload.StatefulSet) {
		return pod.Namespace + "/" + pod.Name
	}
	usage := map[corev1.ResourceName]int64{}
	for name, amount := range quota.Usage(pod) {
		usage[name] = amount.MilliValue()
	}
	return fmt.Sprintln(pod.Namespace, ref.Kind, ref.Name, pod.Labels[appsv1.ControllerRevisionHashLabelKey], pod.Annotations[v1.PresetsAnnotation], usage)
}

// OfDaemonSet reports whether each new pod is for the node of the old one.
func (r *Replacement) OfDaemonSet() bool { return isControlledBy(r.Old, workload.DaemonSet) }

// KeptRevision names the ControllerRevision at which a partition keeps a pod, or is "".
func KeptRevision(old *corev1.Pod, controller metav1.Object) string {
	set, isSet := controller.(*appsv1.StatefulSet)
	if !isSet || set.Spec.UpdateStrategy.RollingUpdate == nil || set.Status.CurrentRevision == set.Status.UpdateRevision {
		return ""
	}
	ordinal, err := strconv.Atoi(strings.TrimPrefix(old.Name, set.Name+"-"))
	first := ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
	if err != nil || ordinal >= int(first+ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate.Partition, 0)) {
		return ""
	}
	return set.Status.CurrentRevision
}

// name is that of every new pod. The old one's is taken, and with one name for all the same refusal reads the same.
const name = "podsteward-dry-run"

// SendCopy is for a pod whose template is out of reach.
func (r *Replacement) SendCopy() { r.Origin, r.Sent = OldPod, r.copyOfOld() }

// copyOfOld leaves out what the API server and the scheduler fill in, and refuse from anyone else.
func (r *Replacement) copyOfOld() *corev1.Pod {
	old := r.Old.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: old.Labels, Annotations: old.Annotations}, Spec: old.Spec}
	pod.Spec.NodeName, pod.Spec.EphemeralContainers, pod.Spec.Overhead, pod.Spec.Priority, pod.Spec.PreemptionPolicy = "", nil, nil, nil, nil
	if r.OfDaemonSet() && pod.Spec.Affinity != nil {
		pod.Spec.Affinity.NodeAffinity = nil
	}
	r.identify(pod)
	return pod
}

func (r *Replacement) identify(pod *corev1.Pod) {
	pod.Namespace, pod.GenerateName, pod.Name = r.Old.Namespace, "", name
	if ref := metav1.GetControllerOf(r.Old); ref != nil {
		// Setting it may take a right that only the controller has.
		ref.BlockOwnerDeletion = nil
		pod.OwnerReferences = []metav1.OwnerReference{*ref}
	}
}

// Send takes the pod's controller, which is of a built-in kind, and the KeptRevision if there is one.
func (r *Replacement) Send(controller metav1.Object, kept *appsv1.ControllerRevision) {
	if job, isJob := controller.(*batchv1.Job); isJob && hasNoRetryLeft(job) {
		r.Never = BackoffLimit
		return
	}
	ref := metav1.GetControllerOfNoCopy(r.Old)
	w := workload.Of(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), controller)
	if kept != nil {
		w.Spec.Template = *workload.TemplateIn(kept)
	}
	r.Sent = w.Pod()
	r.identify(r.Sent)
	for _, key := range []string{appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation} {
		if value, has := r.Old.Labels[key]; has {
			metav1.SetMetaDataLabel(&r.Sent.ObjectMeta, key, value)
		}
	}
	same := false
	switch c := controller.(type) {
	case *appsv1.StatefulSet:
		same = r.sendMember(c, kept)
	case *appsv1.DaemonSet:
		same = r.sendDaemon(c)
	case *appsv1.ReplicaSet:
		// Whoever owns one makes another for a new template.
		same = metav1.GetControllerOfNoCopy(c) != nil
	case *batchv1.Job:
		same = true
	}
	if r.Origin = OtherTemplate; same {
		r.Origin = SameTemplate
	}
}

func hasNoRetryLeft(job *batchv1.Job) bool {
	const byDefault = 6
	return job.Spec.PodFailurePolicy == nil && job.Spec.BackoffLimitPerIndex == nil && job.Status.Failed >= ptr.Deref(job.Spec.BackoffLimit, byDefault)
}

func (r *Replacement) sendMember(set *appsv1.StatefulSet, kept *appsv1.ControllerRevision) (sameTemplate bool) {
	for _, claim := range set.Spec.VolumeClaimTemplates {
		own := claim.Name + "-" + r.Old.Name
		r.Claims = append(r.Claims, own)
		for i, volume := range r.Sent.Spec.Volumes {
			if volume.Name == claim.Name {
				r.Sent.Spec.Volumes[i].VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: own}}
			}
		}
	}
	revision := set.Status.UpdateRevision
	if kept != nil {
		revision = kept.Name
	}
	if revision == "" {
		return false
	}
	metav1.SetMetaDataLabel(&r.Sent.ObjectMeta, appsv1.ControllerRevisionHashLabelKey, revision)
	return revision == r.Old.Labels[appsv1.ControllerRevisionHashLabelKey]
}

func (r *Replacement) sendDaemon(set *appsv1.DaemonSet) (sameTemplate bool) {
	// The controller adds these, so that its pods run on a node that is cordoned or unwell.
	for _, toleration := range r.Old.Spec.Tolerations {
		if strings.HasPrefix(toleration.Key, "node.kubernetes.io/") {
			r.Sent.Spec.Tolerations = append(r.Sent.Spec.Tolerations, toleration)
		}
	}
	generation := set.Annotations[appsv1.DeprecatedTemplateGeneration]
	return generation != "" && generation == r.Old.Labels["pod-template-generation"]
}
