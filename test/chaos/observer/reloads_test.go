package observer

import (
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestReloadsAreJudged(t *testing.T) {
	o, was, is := New("", ""), &appsv1.Deployment{}, &appsv1.Deployment{}
	is.Spec.Template.Annotations = map[string]string{"restarted": "yes"}
	o.judgeReload(nil, was)
	o.judgeReload(nil, &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning}})
	require.Empty(t, o.ReloadsUnsettled())
	o.judgeReload(nil, &corev1.ConfigMap{Data: map[string]string{ReloadKey: "1"}})
	require.NotEmpty(t, o.ReloadsUnsettled())
	o.judgeReload(was, is)
	require.Empty(t, o.violations)

	o.judgeReload(nil, &corev1.ConfigMap{Data: map[string]string{ReloadKey: "1", "unused": "2"}})
	o.judgeReload(is, was)
	require.Len(t, o.violations, 1)
}
