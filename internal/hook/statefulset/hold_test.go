package statefulset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWhichPodsTheControllerMayDelete(t *testing.T) {
	held, released, undone := newWorld("a=1 b", "a", "a a a a"), newWorld("a=1 b=2", "b", "a a b"), newWorld("b a=1", "a", "a a a")
	assert.True(t, held.read().Keeps(held.pod(2, "a")))
	assert.False(t, held.read().Keeps(held.pod(3, "a")), "it is scaled down")
	assert.False(t, released.read().Keeps(released.pod(1, "a")))
	assert.True(t, undone.read().Keeps(undone.pod(2, "a")))
	released.set.Spec.Template = template("c")
	assert.True(t, released.read().Keeps(released.pod(1, "a")), "a newer template has come, and has no revision yet")
}

func TestWhichRevisionANewPodGets(t *testing.T) {
	for name, c := range map[string]struct {
		*world
		made, gets string
	}{
		"held":                          {newWorld("a=1 b", "a", "a a"), "b", "a"},
		"held since the opt-in":         {newWorld("a b", "", "a a"), "b", "a"},
		"released":                      {newWorld("a=1 b=2", "b", "a a"), "b", "b"},
		"below a partition":             {newWorld("a=1 b=2", "b", "b"), "a", "a"},
		"reverted":                      {newWorld("a=1 b=withdrawn", "a", "b b"), "b", "a"},
		"after the template's restored": {newWorld("b=withdrawn a=1", "a", "b b"), "b", "a"},
	} {
		pod, err := c.read().Admit(c.pod(2, c.made))
		require.NoError(t, err, name)
		assert.Equal(t, c.pod(2, c.gets), pod, name)
	}
	first := newWorld("a", "", "")
	_, err := first.read().Admit(first.pod(0, "a"))
	require.ErrorIs(t, err, ErrNothingServes)
}

func TestARewrittenPodKeepsWhatIsNotFromItsTemplate(t *testing.T) {
	w := newWorld("a=1", "a", "a a")
	change := func(metadata *metav1.ObjectMeta, spec *corev1.PodSpec) {
		metav1.SetMetaDataAnnotation(metadata, "new", "")
		spec.PriorityClassName = "high"
		spec.Volumes, spec.InitContainers = append(spec.Volumes, corev1.Volume{Name: "new"}), append(spec.InitContainers, corev1.Container{Name: "new"})
		spec.Containers[0].Image, spec.Containers[0].Env = "b", append(spec.Containers[0].Env, corev1.EnvVar{Name: "NEW"})
	}
	inject := func(pod *corev1.Pod) *corev1.Pod {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "injected", "")
		pod.Spec.Hostname, pod.Spec.InitContainers = pod.Name, append(pod.Spec.InitContainers, corev1.Container{Name: "injected"})
		pod.Spec.Containers[0].Env = append(pod.Spec.Containers[0].Env, corev1.EnvVar{Name: "INJECTED"})
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "proxy"})
		return pod
	}
	change(&w.set.Spec.Template.ObjectMeta, &w.set.Spec.Template.Spec)
	w.addRevision("b")
	made := w.pod(2, "b")
	change(&made.ObjectMeta, &made.Spec)
	made.Spec.Priority = new(int32(1000))

	pod, err := w.read().Admit(inject(made))
	require.NoError(t, err)
	require.Equal(t, inject(w.pod(2, "a")), pod)
}
