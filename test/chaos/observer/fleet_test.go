package observer

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestTheFleetIsJudged(t *testing.T) {
	member := func(app, release string, status corev1.ConditionStatus) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{UID: types.UID(app + release), Labels: map[string]string{"app": app}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Env: []corev1.EnvVar{{Name: "RELEASE", Value: release}}}}},
			Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: status}}},
		}
	}
	o := New("", "")
	o.judgeFleetPod(nil, member("a", GoodRelease, "True"))
	o.judgeFleetPod(nil, member("a", "1", "False"))
	o.judgeFleetPod(nil, member("b", "1", "False"))
	o.judgeFleetPod(nil, member("c", "2", "False"))
	o.judgeFleetPod(member("d", GoodRelease, "True"), member("d", GoodRelease, "False"))
	require.Empty(t, o.violations)

	o.judgeFleetPod(nil, member("c", "1", "False"))
	o.judgeFleetPod(member("a", GoodRelease, "True"), nil)
	require.Equal(t, []Violation{{"stage", "release 1 of the staged preset went beyond its first stage"}, {"stage", "a lost its last ready pod"}}, o.violations)
}
