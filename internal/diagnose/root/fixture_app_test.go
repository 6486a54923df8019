package root_test

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/diagnose/root"
)

// An app is a workload with its pods, NAME-0 and so on, whose first container is called app. With a port, it has a
// Service of its name. Its pods are ready until they are given a fate.
type app struct {
	c                     *cluster
	kind, namespace, name string
	port                  int32
	replicas              int
	clusterIP             string
	template              corev1.PodSpec
	// earlier is revision 1 if there are two. With earlierServes, it still has the ready pod NAME-old.
	earlier       *corev1.PodSpec
	earlierServes bool
	// injected patches the pods' spec, and not the template.
	injected      string
	fate          func(*corev1.Pod)
	refusal       string
	log, previous []string
}

func (c *cluster) workload(kind, name string, port int32) *app {
	a := &app{c: c, kind: kind, port: port, replicas: 1, clusterIP: fmt.Sprint("10.96.1.", len(c.apps)+1), fate: func(*corev1.Pod) {}}
	a.namespace, a.name, _ = strings.Cut(name, "/")
	a.template.Containers = []corev1.Container{{Name: "app", Image: "registry.example/" + a.name + ":1"}}
	if port != 0 {
		a.template.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: port, Protocol: corev1.ProtocolTCP}}
	}
	c.apps = append(c.apps, a)
	return a
}

func (c *cluster) deployment(name string, port int32) *app {
	return c.workload("Deployment", name, port)
}
func (c *cluster) statefulSet(name string, port int32) *app {
	return c.workload("StatefulSet", name, port)
}
func (c *cluster) daemonSet(name string) *app { return c.workload("DaemonSet", name, 0) }
func (c *cluster) job(name string) *app {
	return c.workload("Job", name, 0).spec(`restartPolicy: Never`)
}

func (a *app) spec(patch string) *app      { merge(a.c, &a.template, patch); return a }
func (a *app) container(patch string) *app { merge(a.c, &a.template.Containers[0], patch); return a }
func (a *app) scaled(replicas int) *app    { a.replicas = replicas; return a }

func (a *app) env(name, value string) *app {
	for i, v := range a.template.Containers[0].Env {
		if v.Name == name {
			a.template.Containers[0].Env[i].Value = value
			return a
		}
	}
	a.template.Containers[0].Env = append(a.template.Containers[0].Env, corev1.EnvVar{Name: name, Value: value})
	return a
}

// mounts adds the volume called data.
func (a *app) mounts(at, source string) *app {
	return a.spec(`volumes: [{name: data, ` + source + `}]`).container(`volumeMounts: [{name: data, mountPath: ` + at + `}]`)
}

// revised makes what follows revision 2, which helm rolled out 40 minutes ago.
func (a *app) revised() *app { a.earlier = a.template.DeepCopy(); return a }

// rolling is revised, while a pod of revision 1 still serves.
func (a *app) rolling() *app { a.earlierServes = true; return a.revised() }

func (a *app) logs(lines ...string) *app { a.log = append(a.log, lines...); return a }

// keepsLogging has a line several times, up to a minute ago.
func (a *app) keepsLogging(line string) *app {
	return a.logs(stamped(3*time.Minute, line), stamped(2*time.Minute, line), stamped(time.Minute, line))
}

func stamped(age time.Duration, line string) string {
	return ago(age).Format(time.RFC3339) + " " + line
}

func (a *app) ref(kind, name string) string { return a.namespace + "/" + kind + "/" + name }

func (a *app) build() {
	c, self := a.c, a.ref(a.kind, a.name)
	if a.port != 0 {
		c.add(a.ref("Service", a.name), fmt.Sprintf(`{"spec": {"clusterIP": %q, "selector": {"app": %q}, "ports": [{"port": %d, "targetPort": %[3]d}]}}`, a.clusterIP, a.name, a.port))
	}
	c.add(self, fmt.Sprintf(`{"spec": {"replicas": %d, "selector": {"matchLabels": {"app": %q}}, "template": %s}}`, a.replicas, a.name, a.templateOf(&a.template)))
	number, age := 1, 48*time.Hour
	if a.earlier != nil {
		number, age = 2, 40*time.Minute
		c.objects[len(c.objects)-1] = c.patched(c.objects[len(c.objects)-1], writtenBy("helm", "40m", `f:spec: {f:template: {}}`))
		served := 0
		if a.earlierServes {
			served = 1
		}
		if owner := a.revision(1, a.earlier, 48*time.Hour, served, served); a.earlierServes {
			a.addPod(a.pod(a.name+"-old", 1, a.earlier, 48*time.Hour), owner)
		}
	}
	owner := a.revision(number, &a.template, age, a.replicas, 0)
	if a.refusal != "" {
		c.warning(owner, "FailedCreate", "Error creating: "+a.refusal)
		return
	}
	for i := range a.replicas {
		pod := a.pod(fmt.Sprint(a.name, "-", i), number, &a.template, min(age, 40*time.Minute))
		a.fate(pod)
		a.addPod(pod, owner)
		log := root.Log{Namespace: a.namespace, Pod: pod.Name, Container: "app"}
		c.logs[log] = a.log
		log.Previous = true
		c.logs[log] = a.previous
	}
}

// writtenBy is a patch that records a write.
func writtenBy(manager, age, fields string) string {
	return `metadata: {managedFields: [{manager: ` + manager + `, operation: Update, time: ago(` + age + `), fieldsType: FieldsV1, fieldsV1: {` + fields + `}}]}`
}

func (a *app) templateOf(spec *corev1.PodSpec) string {
	return a.c.encode(corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": a.name}}, Spec: *spec})
}

// revision returns the controller of its pods.
func (a *app) revision(number int, spec *corev1.PodSpec, age time.Duration, replicas, ready int) string {
	self, name, created := a.ref(a.kind, a.name), fmt.Sprint(a.name, "-r", number), a.c.encode(ago(age))
	switch a.kind {
	case "Deployment":
		a.c.add(a.ref("ReplicaSet", name), ownedBy(self), fmt.Sprintf(
			`{"metadata": {"creationTimestamp": %s, "labels": {"app": %q}, "annotations": {"deployment.kubernetes.io/revision": "%d"}}, "spec": {"replicas": %d, "template": %s}, "status": {"readyReplicas": %d}}`,
			created, a.name, number, replicas, a.templateOf(spec), ready))
		return a.ref("ReplicaSet", name)
	case "StatefulSet", "DaemonSet":
		a.c.add(a.ref("ControllerRevision", name), ownedBy(self), fmt.Sprintf(
			`{"metadata": {"creationTimestamp": %s}, "revision": %d, "data": {"spec": {"template": %s}}}`, created, number, a.templateOf(spec)))
	}
	return self
}

func (a *app) pod(name string, revision int, spec *corev1.PodSpec, age time.Duration) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: ago(age), Labels: map[string]string{"app": a.name}}, Spec: *spec.DeepCopy()}
	if a.kind == "StatefulSet" || a.kind == "DaemonSet" {
		pod.Labels["controller-revision-hash"] = fmt.Sprint(a.name, "-r", revision)
	}
	if a.injected != "" {
		merge(a.c, &pod.Spec, a.injected)
	}
	if pod.Spec.NodeName == "" {
		pod.Spec.NodeName = "node-a"
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, StartTime: new(ago(age))}
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: ago(age)})
	}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true, Started: new(true), State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: ago(age)}},
		})
	}
	return pod
}

func (a *app) addPod(pod *corev1.Pod, owner string) {
	a.c.add(a.ref("Pod", pod.Name), a.c.encode(pod), ownedBy(owner))
}
