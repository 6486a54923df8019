// Package resident has the decisions about the runners that stay: which checks share one, what becomes of its pod, and
// what it and the operator tell each other. It is pure.
//
// A runner has no rights. It asks the operator for its checks, keeps their time itself, and sends back the results.
package resident

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/podrun"
)

const (
	// HealthPort is where a runner answers its kubelet.
	HealthPort = 8411
	// siteAnnotation has a hash of what a runner was told of the installation. A preset may rewrite its image.
	siteAnnotation = "podsteward.io/runner-site"
)

// Key is the same for the checks of a namespace that can share a runner, and "" for a check that has none.
func Key(c *v1.SyntheticCheck) string {
	if !check.IsResident(c) || c.DeletionTimestamp != nil {
		return ""
	}
	p := c.Spec.Probe
	return hash(struct {
		Pod     v1.Probe
		Sources []check.Source
	}{v1.Probe{
		ServiceAccountName: cmp.Or(p.ServiceAccountName, "default"), Labels: p.Labels, NodeSelector: p.NodeSelector, Tolerations: p.Tolerations,
		ImagePullSecrets: p.ImagePullSecrets, Resources: p.Resources,
	}, check.SourcesOf(p)})
}

func hash[T any](value T) string {
	encoded, _ := json.Marshal(value) // It is made of API types.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:6])
}

// Pod returns the runner for a key, given any check that has that.
func Pod(c *v1.SyntheticCheck, key string, plan Plan, site check.Site, uuid string) *corev1.Pod {
	task := check.Task{Probe: *c.Spec.Probe.DeepCopy(), Image: site.ProbeImage}
	task.Resources = cmp.Or(task.Resources, check.DefaultResources(true))
	template := task.Template()
	container := &template.Spec.Containers[0]
	container.Command, container.Args = []string{"/podsteward-runner"}, nil
	container.Env = []corev1.EnvVar{
		{Name: checkclient.EnvReportURL, Value: site.ReportURL}, {Name: checkclient.EnvRunUUID, Value: uuid},
		// Its heap is small, so collecting often costs little.
		{Name: "GOGC", Value: "15"},
		// Go keeps memory for each core of the node, and a runner mostly waits.
		{Name: "GOMAXPROCS", Value: "2"},
	}
	container.LivenessProbe = &corev1.Probe{
		PeriodSeconds: 10, TimeoutSeconds: 5, FailureThreshold: 3,
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(HealthPort)}},
	}
	labels := map[string]string{}
	maps.Copy(labels, template.Labels)
	labels[v1.RunLabel], labels[v1.RunnerLabel] = v1.RunCheck, key
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: c.Namespace, Name: plan.Create, Labels: labels, OwnerReferences: plan.Owners,
		Annotations: map[string]string{
			siteAnnotation: hash(site), podrun.MainAnnotation: container.Name,
			// It is replaced within seconds, so it is no reason to keep a node.
			"cluster-autoscaler.kubernetes.io/safe-to-evict": "true",
		},
	}}
}
