package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/podrun"
)

// Kind is that of a check.
var Kind = v1.GroupVersion.WithKind("SyntheticCheck")

// Site is what a checker pod needs to know of the installation.
type Site struct{ ReportURL, ProbeImage string }

// PodName has at most 42 characters for the first ten million runs. Kuberhealthy's daemonset check puts it in a label.
func PodName(c *v1.SyntheticCheck, number int64) string {
	return podrun.Stem(c.Name, c.UID, 34) + "-" + strconv.FormatInt(number, 10)
}

// RunNumber reads a pod's name.
func RunNumber(pod *corev1.Pod) int64 {
	number, _ := strconv.ParseInt(pod.Name[strings.LastIndex(pod.Name, "-")+1:], 10, 64)
	return number
}

// Pod returns the pod of the active run.
func Pod(c *v1.SyntheticCheck, site Site, uuid string) (*corev1.Pod, error) {
	template := c.Spec.Template.DeepCopy()
	if c.Spec.Probe != nil {
		task := Task{Probe: *c.Spec.Probe, Check: c.Name, Image: site.ProbeImage}
		encoded, err := json.Marshal(task)
		if err != nil {
			return nil, err
		}
		template = task.Template()
		// The kubelet would expand $(NAME).
		template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: EnvTask, Value: strings.ReplaceAll(string(encoded), "$", "$$")}}
	}

	if main, named := template.Annotations[podrun.MainAnnotation]; named && !slices.ContainsFunc(template.Spec.Containers, func(c corev1.Container) bool { return c.Name == main }) {
		return nil, fmt.Errorf("the annotation %s names %q, which is not a container of the template", podrun.MainAnnotation, main)
	}

	// Kuberhealthy's own checks know each other's pods by this label.
	labels := map[string]string{"app": "kuberhealthy-check"}
	maps.Copy(labels, template.Labels)
	labels[v1.RunLabel], labels[v1.CheckLabel] = v1.RunCheck, podrun.LabelValue(c.Name)
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Labels: labels, Annotations: template.Annotations, OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(Kind, c)},
	}}

	field := func(path string) *corev1.EnvVarSource {
		return &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}
	}
	env := []corev1.EnvVar{
		{Name: checkclient.EnvReportURL, Value: site.ReportURL},
		{Name: checkclient.EnvRunUUID, Value: uuid},
		{Name: checkclient.EnvDeadline, Value: strconv.FormatInt(c.Status.Active.Deadline.Unix(), 10)},
		{Name: checkclient.EnvNamespace, ValueFrom: field("metadata.namespace")},
		{Name: checkclient.EnvPodName, ValueFrom: field("metadata.name")},
		{Name: checkclient.EnvPodUID, ValueFrom: field("metadata.uid")},
	}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			own := slices.DeleteFunc(containers[i].Env, func(v corev1.EnvVar) bool {
				return slices.ContainsFunc(env, func(ours corev1.EnvVar) bool { return ours.Name == v.Name })
			})
			containers[i].Env = slices.Concat(env, own)
		}
	}
	return pod, nil
}

// UUID returns the credential of a checker pod's run. It is stored nowhere else.
func UUID(pod *corev1.Pod) string {
	for _, container := range pod.Spec.Containers {
		for _, v := range container.Env {
			if v.Name == checkclient.EnvRunUUID {
				return v.Value
			}
		}
	}
	return ""
}

// StartWithin is how long a fault that will not pass by itself may keep a checker from starting. What is applied together
// with a check, such as its Secret, may come a moment later.
const StartWithin = 10 * time.Second

// Run returns the active run.
func Run(c *v1.SyntheticCheck) podrun.Run {
	run := podrun.Run{PodRun: &c.Status.Active.PodRun, Owner: c, Workload: Kind.Kind + "/" + c.Name, StartWithin: StartWithin, Hopeful: true}
	if c.Spec.KeepPods == 0 {
		run.LogAt = "its last lines are stored with the run, and spec.keepPods would keep the pod with its whole log"
	}
	return run
}
