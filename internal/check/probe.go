package check

import (
	"cmp"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

const (
	// EnvTask holds a Task as JSON.
	EnvTask = "PODSTEWARD_PROBE"
	// ExitFailed is the exit code of a probe that worked, and found a fault.
	ExitFailed = 1
)

// Task is a probe, the name of its check, and the image that it runs from.
type Task struct {
	v1.Probe
	Check string `json:"check"`
	Image string `json:"image"`
}

// UsesAPI reports whether the probe makes requests of the API server.
func (t Task) UsesAPI() bool { return t.Deployment != nil || t.DaemonSet != nil }

// Template returns the probe's own pod.
func (t Task) Template() *corev1.PodTemplateSpec {
	template := t.PodTemplate(t.Labels, "probe")
	template.Spec.ServiceAccountName, template.Spec.AutomountServiceAccountToken = t.ServiceAccountName, new(t.UsesAPI())
	mount(&template.Spec, SourcesOf(&t.Probe))
	return template
}

// DefaultResources pass any quota that asks for requests and a memory limit.
func DefaultResources(resident bool) *corev1.ResourceRequirements {
	cpu, memory, limit := "5m", "24Mi", "128Mi"
	if resident {
		cpu, memory, limit = "10m", "32Mi", "256Mi"
	}
	return &corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(limit)},
	}
}

// WithCPULimit returns a check that would pass a quota which has refused its pod for want of a CPU limit, or nil if that
// was not the reason. There is none by default, since it would only slow a probe down and use up more of the quota.
func WithCPULimit(c *v1.SyntheticCheck, refusal string) *v1.SyntheticCheck {
	if c.Spec.Probe == nil || c.Spec.Probe.Resources != nil || !strings.Contains(refusal, "must specify limits.cpu") {
		return nil
	}
	limited := c.DeepCopy()
	limited.Spec.Probe.Resources = DefaultResources(IsResident(c))
	limited.Spec.Probe.Resources.Limits[corev1.ResourceCPU] = resource.MustParse("200m")
	return limited
}

// PodTemplate passes the restricted Pod Security level.
func (t Task) PodTemplate(labels map[string]string, args ...string) *corev1.PodTemplateSpec {
	selector := map[string]string{corev1.LabelOSStable: "linux"}
	maps.Copy(selector, t.NodeSelector)
	return &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
		NodeSelector: selector, Tolerations: t.Tolerations, ImagePullSecrets: t.ImagePullSecrets,
		AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false), TerminationGracePeriodSeconds: new(int64(5)),
		SecurityContext: &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}},
		Containers: []corev1.Container{{
			Name: "probe", Image: t.Image, ImagePullPolicy: corev1.PullIfNotPresent, Args: args,
			Resources: *cmp.Or(t.Resources, DefaultResources(false)).DeepCopy(),
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}}
}
