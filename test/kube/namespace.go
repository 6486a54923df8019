package kube

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Namespace is where one test works.
type Namespace struct {
	*Cluster
	Name string
	t    testing.TB
}

// NewNamespace makes a namespace with labels, given as key=value, and removes its presets when the test ends.
func (c *Cluster) NewNamespace(t testing.TB, labels ...string) *Namespace {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	for _, label := range labels {
		key, value, _ := strings.Cut(label, "=")
		metav1.SetMetaDataLabel(&namespace.ObjectMeta, key, value)
	}
	require.NoError(t, c.Create(t.Context(), namespace))
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		assert.NoError(t, c.DeleteAllOf(ctx, &v1.PodPreset{}, client.InNamespace(namespace.Name)))
		assert.NoError(t, c.Delete(ctx, namespace))
	})
	// The controller tests have no controller manager to make it.
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "default"}}
	require.NoError(t, client.IgnoreAlreadyExists(c.Create(t.Context(), account)))
	return c.In(t, namespace.Name)
}

// In returns a namespace that exists.
func (c *Cluster) In(t testing.TB, name string) *Namespace {
	return &Namespace{Cluster: c, Name: name, t: t}
}

// Kubectl runs a command that must succeed.
func (n *Namespace) Kubectl(args ...string) string {
	return n.Run(n.t, "kubectl", append([]string{"--namespace", n.Name}, args...)...)
}

// Bind gives a user a ClusterRole that may list pods, such as view, and waits until the API server goes by that.
func (n *Namespace) Bind(role, user string) {
	n.t.Helper()
	n.Kubectl("create", "rolebinding", user, "--clusterrole="+role, "--user="+user)
	bound := n.As(n.t, user)
	Eventually(n.t, func(t *assert.CollectT) {
		require.NoError(t, bound.List(n.t.Context(), &corev1.PodList{}, client.InNamespace(n.Name)))
	})
}

// AwaitServed waits until kubectl can list a resource whose definition is new. kubectl wait would fail on a definition
// that has no conditions yet, and may return before discovery has it.
func (n *Namespace) AwaitServed(resource string) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) { n.Run(t, "kubectl", "get", resource, "--namespace", n.Name) })
}

// Reply is the API server's answer to a write.
type Reply struct {
	Object   *unstructured.Unstructured
	Warnings []string
	Err      error
}

// HandleWarningHeaderWithContext collects a warning.
func (r *Reply) HandleWarningHeaderWithContext(_ context.Context, _ int, _, message string) {
	r.Warnings = append(r.Warnings, message)
}

// TryApply creates or updates one object, given in YAML with any indentation. A cluster-scoped one goes with the test.
func (n *Namespace) TryApply(manifest string, options ...client.CreateOption) *Reply {
	n.t.Helper()
	ctx := n.t.Context()
	reply := &Reply{Object: &unstructured.Unstructured{}}
	require.NoError(n.t, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "\t", " ")), reply.Object))
	object := reply.Object
	namespaced, err := n.IsObjectNamespaced(object)
	require.NoError(n.t, err)
	if namespaced {
		object.SetNamespace(n.Name)
	}

	config := rest.CopyConfig(n.Config)
	config.WarningHandlerWithContext = reply
	c, err := client.New(config, client.Options{Scheme: n.Scheme(), Mapper: n.RESTMapper(), FieldValidation: metav1.FieldValidationStrict})
	require.NoError(n.t, err)

	reply.Err = c.Create(ctx, object, options...)
	if reply.Err == nil && !namespaced {
		n.t.Cleanup(func() { assert.NoError(n.t, client.IgnoreNotFound(c.Delete(context.WithoutCancel(ctx), object))) })
	}
	for apierrors.IsAlreadyExists(reply.Err) || apierrors.IsConflict(reply.Err) {
		stored := object.DeepCopy()
		require.NoError(n.t, c.Get(ctx, client.ObjectKeyFromObject(object), stored))
		object.SetResourceVersion(stored.GetResourceVersion())
		reply.Warnings = nil
		reply.Err = c.Update(ctx, object)
	}
	return reply
}

// Apply is TryApply for an object that must be accepted.
func (n *Namespace) Apply(manifest string, options ...client.CreateOption) *Reply {
	n.t.Helper()
	reply := n.TryApply(manifest, options...)
	require.NoError(n.t, reply.Err)
	return reply
}

// Pod returns the object as a pod.
func (r *Reply) Pod(t require.TestingT) *corev1.Pod {
	pod := &corev1.Pod{}
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(r.Object.Object, pod))
	return pod
}

// PresetManifest returns a PodPreset, or a ClusterPodPreset for "cluster/NAME". The spec is YAML in flow style.
func PresetManifest(id, spec string) string {
	kind := v1.PodPresetKind
	name, cluster := strings.CutPrefix(id, "cluster/")
	if cluster {
		kind = v1.ClusterPodPresetKind
	}
	return Manifest(kind, name, spec)
}

// Preset applies a preset and waits until it is ready.
func (n *Namespace) Preset(id, spec string) *Reply {
	n.t.Helper()
	reply := n.Apply(PresetManifest(id, spec))
	n.AwaitCondition(id, v1.ConditionReady, v1.ReasonActive)
	return reply
}

// GetPreset reads a preset.
func (n *Namespace) GetPreset(t require.TestingT, id string) v1.Preset {
	var object v1.Preset = &v1.PodPreset{}
	name, cluster := strings.CutPrefix(id, "cluster/")
	if cluster {
		object = &v1.ClusterPodPreset{}
	}
	require.NoError(t, n.Get(n.t.Context(), client.ObjectKey{Namespace: n.Name, Name: name}, object))
	return object
}

// AwaitCondition waits until a condition of the preset's present generation has a reason.
func (n *Namespace) AwaitCondition(id, kind, reason string) (condition *metav1.Condition) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) {
		object := n.GetPreset(t, id)
		condition = meta.FindStatusCondition(object.PresetStatus().Conditions, kind)
		require.NotNil(t, condition)
		require.Equal(t, object.GetGeneration(), condition.ObservedGeneration)
		require.Equal(t, reason, condition.Reason, condition.Message)
	})
	return condition
}

// AwaitCounts waits until the preset's status has these counts.
func (n *Namespace) AwaitCounts(id string, counts v1.PodCounts) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) { require.Equal(t, &counts, n.GetPreset(t, id).PresetStatus().Pods) })
}

// Events returns the messages of the Events about Kind/name that have a reason.
func (n *Namespace) Events(t require.TestingT, about, reason string) []string {
	var list corev1.EventList
	require.NoError(t, n.List(n.t.Context(), &list, client.InNamespace(n.Name), client.MatchingFields{"reason": reason}))
	var messages []string
	for _, event := range list.Items {
		if event.InvolvedObject.Kind+"/"+event.InvolvedObject.Name == about {
			messages = append(messages, event.Message)
		}
	}
	return messages
}

// AwaitEvent waits for such an Event whose message holds a text.
func (n *Namespace) AwaitEvent(about, reason, text string) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) {
		messages := n.Events(t, about, reason)
		require.NotEmpty(t, messages)
		require.Contains(t, strings.Join(messages, "\n"), text)
	})
}

// AwaitEvents waits until there are exactly so many such Events. Each is written after what it tells of.
func (n *Namespace) AwaitEvents(about, reason string, count int) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) { require.Len(t, n.Events(t, about, reason), count, about) })
}

// Pods returns the pods that are not terminating and have the label app with this value.
func (n *Namespace) Pods(t require.TestingT, app string) []corev1.Pod {
	var list corev1.PodList
	require.NoError(t, n.List(n.t.Context(), &list, client.InNamespace(n.Name), client.MatchingLabels{"app": app}))
	var pods []corev1.Pod
	for _, pod := range list.Items {
		if pod.DeletionTimestamp == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

// FollowPods gives note every change to a pod, until the test ends. A busy API server closes watches, so it resumes.
func (n *Namespace) FollowPods(note func(watch.Event)) {
	n.t.Helper()
	core, err := corev1client.NewForConfig(n.Config)
	require.NoError(n.t, err)
	pods := core.Pods(n.Name)
	now, err := pods.List(n.t.Context(), metav1.ListOptions{})
	require.NoError(n.t, err)
	changes, err := watchtools.NewRetryWatcherWithContext(n.t.Context(), now.ResourceVersion, &cache.ListWatch{WatchFuncWithContext: pods.Watch})
	require.NoError(n.t, err)
	go func() {
		for change := range changes.ResultChan() {
			note(change)
		}
	}()
}

// Env returns the variables of a pod's first container.
func Env(pod *corev1.Pod) map[string]string {
	env := map[string]string{}
	for _, v := range pod.Spec.Containers[0].Env {
		env[v.Name] = v.Value
	}
	return env
}
