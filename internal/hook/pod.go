package hook

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/podrun"
)

// PodName returns that of a step's next attempt.
func PodName(run *v1.HookRun, step *v1.StepRun) string {
	suffix := "-" + strings.ToLower(string(step.Stage)) + "-" + step.Name + "-" + strconv.Itoa(len(step.Tries)+1)
	return podrun.Stem(SubjectOf(run).Name, run.UID, 63-len(suffix)) + suffix
}

// Pod builds a step's pod from the new revision's template.
func Pod(run *v1.HookRun, step *v1.StepRun, template *corev1.PodTemplateSpec) (*corev1.Pod, error) {
	template = template.DeepCopy()
	spec := &template.Spec
	container, err := containerFor(step, spec)
	if err != nil {
		return nil, err
	}
	kept, err := keptContainers(step, spec, container.Name)
	if err != nil {
		return nil, err
	}
	spec.Containers, spec.InitContainers = []corev1.Container{container}, kept
	for i := range spec.InitContainers {
		for j := range spec.InitContainers[i].Ports {
			spec.InitContainers[i].Ports[j].HostPort = 0
		}
	}
	// The kubelet sets up no volume that is not mounted, but the scheduler would wait for its claim.
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(volume corev1.Volume) bool {
		return !slices.ContainsFunc(append(slices.Clip(spec.InitContainers), container), func(c corev1.Container) bool {
			return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name }) ||
				slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == volume.Name })
		})
	})
	// These keep replicas apart, and would leave no node for a pod that runs beside all of them.
	spec.TopologySpreadConstraints = nil
	if spec.Affinity != nil {
		spec.Affinity.PodAntiAffinity = nil
	}
	spec.ReadinessGates, spec.Hostname, spec.Subdomain = nil, "", ""

	pod := &corev1.Pod{Spec: *spec, ObjectMeta: metav1.ObjectMeta{
		Labels: labels.Merge(identityOf(template.Labels), step.Labels), Annotations: labels.Merge(template.Annotations, step.Annotations),
		OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(RunKind, run)},
	}}
	metav1.SetMetaDataLabel(&pod.ObjectMeta, v1.RunLabel, v1.RunHook)
	maps.Copy(pod.Labels, SubjectOf(run).Labels())
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1.PresetLabelsAnnotation, labels.Set(template.Labels).String())
	// A profile for a container that the pod does not have would make it invalid.
	maps.DeleteFunc(pod.Annotations, func(key, _ string) bool {
		name, isProfile := strings.CutPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
		return isProfile && name != container.Name && !slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.Name == name })
	})
	return pod, nil
}

// identityLabels are those by which a cloud's webhook or agent gives a pod its identity.
var identityLabels = []string{"azure.workload.identity/use", "aadpodidbinding"}

func identityOf(all map[string]string) labels.Set {
	identity := maps.Clone(all)
	maps.DeleteFunc(identity, func(key, _ string) bool { return !slices.Contains(identityLabels, key) })
	return identity
}

// keptContainers returns the init containers of a step's pod. A sidecar may be the way to the database, so those stay.
// Any other may be waiting for this very migration, and stays only if the step names it.
func keptContainers(step *v1.StepRun, spec *corev1.PodSpec, main string) ([]corev1.Container, error) {
	named := func(c corev1.Container) bool { return slices.Contains(step.KeepContainers, c.Name) }
	kept := slices.DeleteFunc(spec.InitContainers, func(c corev1.Container) bool { return !kubepod.IsSidecar(&c) && !named(c) })
	for _, c := range spec.Containers {
		if named(c) && c.Name != main {
			c.RestartPolicy, c.RestartPolicyRules = new(corev1.ContainerRestartPolicyAlways), nil
			// The step starts when its sidecars have, so one that has no startup probe is given until it is ready.
			if c.StartupProbe == nil && c.ReadinessProbe != nil {
				c.StartupProbe = &corev1.Probe{ProbeHandler: c.ReadinessProbe.ProbeHandler, TimeoutSeconds: c.ReadinessProbe.TimeoutSeconds, PeriodSeconds: 1, FailureThreshold: math.MaxInt32}
			}
			kept = append(kept, c)
		}
	}
	for _, name := range step.KeepContainers {
		if name != main && !slices.ContainsFunc(kept, func(c corev1.Container) bool { return c.Name == name }) {
			return nil, fmt.Errorf("the step keeps container %q, which the pod template does not have", name)
		}
	}
	return kept, nil
}

func containerFor(step *v1.StepRun, spec *corev1.PodSpec) (corev1.Container, error) {
	at := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return step.Container == "" || c.Name == step.Container })
	if at < 0 {
		return corev1.Container{}, fmt.Errorf("the step names container %q, which the pod template does not have", step.Container)
	}
	c := spec.Containers[at]
	c.Ports, c.Lifecycle, c.StartupProbe, c.LivenessProbe, c.ReadinessProbe = nil, nil, nil, nil, nil
	c.ResizePolicy, c.RestartPolicy, c.RestartPolicyRules = nil, nil, nil
	if step.Image != "" {
		c.Image, c.ImagePullPolicy = step.Image, ""
	}
	if step.Image != "" || step.Command != nil {
		c.Command = step.Command
	}
	c.Args, c.EnvFrom = step.Args, append(c.EnvFrom, step.EnvFrom...)
	if step.Resources != nil {
		c.Resources = *step.Resources
	}
	// In place, so that the variables which refer to one see the new value.
	for _, v := range step.Env {
		replaced := false
		for i := range c.Env {
			if c.Env[i].Name == v.Name {
				c.Env[i], replaced = v, true
			}
		}
		if !replaced {
			c.Env = append(c.Env, v)
		}
	}
	for _, name := range step.Volumes {
		if !slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
			return c, fmt.Errorf("the step names volume %q, which the pod template does not have", name)
		}
	}
	if step.Volumes != nil {
		c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return !slices.Contains(step.Volumes, m.Name) })
		c.VolumeDevices = slices.DeleteFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return !slices.Contains(step.Volumes, d.Name) })
	}
	return c, nil
}
