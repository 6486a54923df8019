package retention

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
)

var now = time.Unix(1_000_000, 0)

func finished(name string, phase corev1.PodPhase, ago time.Duration, owners ...metav1.OwnerReference) *kubepod.Pod {
	return &kubepod.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), OwnerReferences: owners}, Phase: phase, Ended: now.Add(-ago)}
}

func controlledBy(apiVersion, kind, name string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)}
}

func job(name string) metav1.OwnerReference { return controlledBy("batch/v1", "Job", name) }

// byName has owners that behave as they are called.
var byName = Owners{
	Of: func(pod *kubepod.Pod) owner.Ancestors {
		return owner.Trace(pod.OwnerReferences, func(ref metav1.OwnerReference) (*metav1.ObjectMeta, error) {
			switch {
			case ref.Name == "forbidden":
				return nil, errors.New("forbidden")
			case strings.HasPrefix(ref.Name, "nightly-"):
				return &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{controlledBy("batch/v1", "CronJob", "nightly")}}, nil
			}
			return &metav1.ObjectMeta{}, nil
		})
	},
	Ended: func(_ string, a owner.Ancestor) (bool, error) { return a.Name != "working", nil },
}

func TestPlan(t *testing.T) {
	const succeeded, failed = corev1.PodSucceeded, corev1.PodFailed
	running := finished("running", corev1.PodRunning, 0, controlledBy("v1", "Pod", "parent"))
	running.Ended = time.Time{}
	hook := finished("hook", failed, 48*time.Hour)
	hook.Labels = map[string]string{v1.RunLabel: v1.RunHook}
	policy, err := Compile(&v1.PodRetentionSpec{
		NamespaceSelector: &metav1.LabelSelector{}, OwnerKinds: []string{v1.NoOwner, "Job", "CronJob"},
		KeepSucceeded: new(int32(1)), MaxAge: &metav1.Duration{Duration: 24 * time.Hour},
	})
	require.NoError(t, err)

	for name, c := range map[string]struct {
		pods []*kubepod.Pod
		want string
		next time.Duration
	}{
		"the newest stay, and the oldest go first": {
			[]*kubepod.Pod{finished("b", succeeded, 2*time.Hour), finished("c", succeeded, time.Hour), finished("a", succeeded, 3*time.Hour)},
			"1 kept, 0 protected, due [shop/a shop/b]", 23 * time.Hour,
		},
		"a phase without a count goes by age": {
			[]*kubepod.Pod{finished("a", failed, 25*time.Hour), finished("b", failed, 2*time.Hour), finished("c", failed, time.Hour)},
			"2 kept, 0 protected, due [shop/a]", 22 * time.Hour,
		},
		"the Jobs of a CronJob count together": {
			[]*kubepod.Pod{finished("a", succeeded, 2*time.Hour, job("nightly-1")), finished("b", succeeded, time.Hour, job("nightly-2")), finished("c", succeeded, 3*time.Hour, job("once"))},
			"2 kept, 0 protected, due [shop/a]", 21 * time.Hour,
		},
		"a Job that goes on":         {[]*kubepod.Pod{finished("a", failed, 48*time.Hour, job("working"))}, "0 kept, 1 protected, due []", 11 * time.Second},
		"an owner that is unknown":   {[]*kubepod.Pod{finished("a", failed, 48*time.Hour, job("forbidden"))}, "0 kept, 1 protected, due []Some pods are protected, because their owner Job/forbidden in shop is unknown: forbidden", 11 * time.Second},
		"the owner of a running pod": {[]*kubepod.Pod{finished("parent", failed, 48*time.Hour), running}, "0 kept, 1 protected, due []", 11 * time.Second},
		"a kind that is not listed, and a hook's": {
			[]*kubepod.Pod{finished("a", failed, 48*time.Hour, controlledBy("example.com/v1", "Job", "x")), hook}, "0 kept, 0 protected, due []", 0,
		},
	} {
		var r v1.PodRetention
		plan := policy.Plan([][]*kubepod.Pod{c.pods}, byName, now)
		SetStatus(&r, plan, nil)
		require.Equal(t, c.want, fmt.Sprintf("%d kept, %d protected, due %v%s", r.Status.Kept, r.Status.Protected, r.Status.DuePods, r.Status.Conditions[0].Message), name)
		require.Equal(t, c.next, requeue.After(plan.Next, now), name)
	}
}
