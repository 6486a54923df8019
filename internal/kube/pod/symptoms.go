package pod

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/share"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Symptoms is as much of a pod as diagnosis reads. Pod.Trimmed makes a pod of it again.
type Symptoms struct {
	// Spec is shared, so it lacks what each pod has by itself: its node, and the volume for its token.
	Spec     *corev1.PodSpec
	NodeName string
	Status   corev1.PodStatus

	tokenVolume string
	finalizers  []string
	grace       *int64
}

// TokenVolumePrefix begins the random name of the volume that the API server adds for the service account's token.
const TokenVolumePrefix = "kube-api-access-"

func symptomsOf(pod *corev1.Pod) *Symptoms {
	if Untroubled(pod) {
		return nil
	}
	s := &Symptoms{
		NodeName: share.String(pod.Spec.NodeName), finalizers: pod.Finalizers, grace: pod.DeletionGracePeriodSeconds,
		Spec: &corev1.PodSpec{
			SchedulerName: pod.Spec.SchedulerName, RestartPolicy: pod.Spec.RestartPolicy,
			SchedulingGates: pod.Spec.SchedulingGates, ReadinessGates: pod.Spec.ReadinessGates,
			NodeSelector: pod.Spec.NodeSelector, Affinity: pod.Spec.Affinity, ImagePullSecrets: pod.Spec.ImagePullSecrets,
			Overhead: pod.Spec.Overhead, Resources: pod.Spec.Resources, ResourceClaims: pod.Spec.ResourceClaims,
			InitContainers: mapped(pod.Spec.InitContainers, trimContainer),
			Containers:     mapped(pod.Spec.Containers, trimContainer),
		},
		Status: corev1.PodStatus{
			Phase: share.String(pod.Status.Phase), Reason: pod.Status.Reason, Message: text.Abridge(pod.Status.Message, text.MaxInput),
			StartTime: pod.Status.StartTime, Conditions: mapped(pod.Status.Conditions, trimCondition),
			InitContainerStatuses: mapped(pod.Status.InitContainerStatuses, trimStatus),
			ContainerStatuses:     mapped(pod.Status.ContainerStatuses, trimStatus),
		},
	}
	for _, volume := range pod.Spec.Volumes {
		if s.tokenVolume == "" && volume.Projected != nil && strings.HasPrefix(volume.Name, TokenVolumePrefix) {
			s.tokenVolume = volume.Name
		} else {
			s.Spec.Volumes = append(s.Spec.Volumes, trimVolume(volume))
		}
	}
	hideCredentials(&s.Status, &pod.Spec)
	return s
}

// Trimmed returns as much of the pod as diagnosis reads, or nil if it has no symptoms.
func (p *Pod) Trimmed() *corev1.Pod {
	s := p.Symptoms
	if s == nil {
		return nil
	}
	pod := &corev1.Pod{Spec: *s.Spec, Status: s.Status, ObjectMeta: metav1.ObjectMeta{
		Namespace: p.Namespace, Name: p.Name, UID: p.UID, CreationTimestamp: p.CreationTimestamp, Finalizers: s.finalizers,
		DeletionTimestamp: p.DeletionTimestamp, DeletionGracePeriodSeconds: s.grace,
	}}
	pod.Spec.NodeName = s.NodeName
	if s.tokenVolume != "" {
		pod.Spec.Volumes = slices.Concat(s.Spec.Volumes, []corev1.Volume{{Name: s.tokenVolume}})
	}
	if static, ok := p.Annotations[corev1.MirrorPodAnnotationKey]; ok {
		pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: static}
	}
	return pod
}

// Untroubled reports whether diagnosis would find nothing, whatever the Events say.
func Untroubled(pod *corev1.Pod) bool {
	switch {
	case pod.DeletionTimestamp != nil:
		return false
	case pod.Status.Phase == corev1.PodSucceeded:
		return true
	}
	return pod.Status.Phase == corev1.PodRunning && pod.Status.Reason == "" && healthOf(pod).Ready &&
		!slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
			return c.State.Waiting != nil || (c.State.Running != nil && CrashLooping(&c))
		})
}

func mapped[T any](items []T, trim func(T) T) []T {
	trimmed := slices.Clone(items)
	for i := range trimmed {
		trimmed[i] = trim(trimmed[i])
	}
	return trimmed
}

func trimVolume(v corev1.Volume) corev1.Volume {
	return corev1.Volume{Name: v.Name, VolumeSource: corev1.VolumeSource{
		Secret: v.Secret, ConfigMap: v.ConfigMap, PersistentVolumeClaim: v.PersistentVolumeClaim, Ephemeral: v.Ephemeral, Image: v.Image,
	}}
}

func trimContainer(c corev1.Container) corev1.Container {
	trimmed := corev1.Container{
		Name: c.Name, Image: c.Image, Command: slices.Clone(c.Command[:min(1, len(c.Command))]), RestartPolicy: c.RestartPolicy,
		Ports: c.Ports, EnvFrom: c.EnvFrom, Resources: c.Resources, RestartPolicyRules: c.RestartPolicyRules,
		StartupProbe: c.StartupProbe, LivenessProbe: c.LivenessProbe, ReadinessProbe: c.ReadinessProbe,
	}
	for _, v := range c.Env {
		if v.ValueFrom != nil && (v.ValueFrom.SecretKeyRef != nil || v.ValueFrom.ConfigMapKeyRef != nil) {
			trimmed.Env = append(trimmed.Env, v)
		}
	}
	return trimmed
}

func trimCondition(c corev1.PodCondition) corev1.PodCondition {
	c.Type, c.Status, c.Reason = share.String(c.Type), share.String(c.Status), share.String(c.Reason)
	c.LastProbeTime, c.Message = metav1.Time{}, share.String(text.Abridge(c.Message, text.MaxInput))
	return c
}

func trimStatus(c corev1.ContainerStatus) corev1.ContainerStatus {
	return corev1.ContainerStatus{
		Name: c.Name, State: c.State, LastTerminationState: c.LastTerminationState, Ready: c.Ready, Started: c.Started, RestartCount: c.RestartCount,
	}
}

// hideCredentials is for termination messages, which may be the ends of logs. Later, the variables are no longer known.
func hideCredentials(status *corev1.PodStatus, spec *corev1.PodSpec) {
	for _, statuses := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range statuses {
			for _, state := range []*corev1.ContainerState{&statuses[i].State, &statuses[i].LastTerminationState} {
				if state.Terminated != nil && state.Terminated.Message != "" {
					state.Terminated = state.Terminated.DeepCopy()
					state.Terminated.Message = mask.Text(mask.KnownTo(spec).Hide(state.Terminated.Message))
				}
			}
		}
	}
}
