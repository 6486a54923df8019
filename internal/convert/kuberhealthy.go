package convert

import (
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
)

type kuberhealthySpec struct {
	RunInterval      string            `json:"runInterval"`
	Timeout          string            `json:"timeout"`
	ExtraLabels      map[string]string `json:"extraLabels"`
	ExtraAnnotations map[string]string `json:"extraAnnotations"`
}

// kuberhealthyV2 also takes a podSpec that is only a container, which can mean nothing else.
func kuberhealthyV2(c *conversion) error {
	var peek struct {
		Spec struct{ PodSpec map[string]json.RawMessage }
	}
	if err := json.Unmarshal(c.source.JSON, &peek); err != nil || peek.Spec.PodSpec["image"] == nil || peek.Spec.PodSpec["containers"] != nil {
		return kuberhealthyV2With(c, func(pod corev1.PodSpec) corev1.PodSpec { return pod })
	}
	c.note("spec.podSpec is a container, and was taken as a pod's only one")
	return kuberhealthyV2With(c, func(only corev1.Container) corev1.PodSpec {
		return corev1.PodSpec{Containers: []corev1.Container{only}}
	})
}

func kuberhealthyV2With[Pod any](c *conversion, asPodSpec func(Pod) corev1.PodSpec) error {
	from, err := readSpec[struct {
		kuberhealthySpec `json:",inline"`
		PodSpec          Pod    `json:"podSpec"`
		Phase            string `json:"phase"`
	}](c)
	if err != nil {
		return err
	}
	spec := v1.SyntheticCheckSpec{Once: c.source.Kind == "KuberhealthyJob", Template: &corev1.PodTemplateSpec{Spec: asPodSpec(from.PodSpec)}}
	if from.Phase != "" {
		spec.Suspend = true
		c.note("it is suspended, because the job has run already; podsteward checks run would run it again")
	}
	return from.emit(c, spec, 5*time.Minute)
}

type kuberhealthyV3Spec struct {
	kuberhealthySpec `json:",inline"`
	PodSpec          corev1.PodTemplateSpec `json:"podSpec"`
	SingleRunOnly    bool                   `json:"singleRunOnly"`
}

func kuberhealthyV3(c *conversion, from *kuberhealthyV3Spec) error {
	if policy := from.PodSpec.Spec.RestartPolicy; policy != "" && policy != corev1.RestartPolicyNever {
		c.lose("spec.podSpec.spec.restartPolicy", "a checker is never restarted; set failureThreshold to allow for a crash")
	}
	return from.emit(c, v1.SyntheticCheckSpec{Once: from.SingleRunOnly, Template: &from.PodSpec}, 30*time.Second)
}

func (from *kuberhealthySpec) emit(c *conversion, spec v1.SyntheticCheckSpec, defaultTimeout time.Duration) error {
	template := spec.Template
	if len(template.Spec.Containers) == 0 {
		return c.source.Errorf("spec.podSpec has no containers")
	}
	if len(template.Spec.Containers) > 1 {
		c.note("the run ends when container %s does; if another one reports, put that first", template.Spec.Containers[0].Name)
	}
	template.Labels, template.Annotations = labels.Merge(template.Labels, from.ExtraLabels), labels.Merge(template.Annotations, from.ExtraAnnotations)
	template.Spec.RestartPolicy, spec.RequireReport = corev1.RestartPolicyNever, true
	spec.Timeout = c.duration("spec.timeout", from.Timeout, defaultTimeout)
	if !spec.Once {
		spec.Interval = c.duration("spec.runInterval", from.RunInterval, 10*time.Minute)
	}
	return c.emit(check.Kind, &v1.SyntheticCheck{ObjectMeta: c.metadata(), Spec: spec})
}

func (c *conversion) duration(field, value string, otherwise time.Duration) *metav1.Duration {
	parsed, err := time.ParseDuration(value)
	if err != nil || parsed < time.Second {
		parsed = otherwise
		if value != "" {
			c.lose(field, fmt.Sprintf("%q is not a duration of 1s or more, such as 90s or 24h; %s is used", value, text.Duration(otherwise)))
		}
	}
	return &metav1.Duration{Duration: parsed}
}
