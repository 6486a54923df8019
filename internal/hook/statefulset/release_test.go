package statefulset

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

func TestRelease(t *testing.T) {
	hold, start, revert := hook.Permit{Revive: "a"}, hook.Permit{StopOld: true, StartNew: true}, hook.Permit{Revive: "a", Withdraw: true}
	overtaking := func(p hook.Permit) hook.Permit { p.Overtaken = []string{"b"}; return p }
	partitioned := newWorld("a=1 b=2 c", "a", "a a b!!")
	partitioned.set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(3))}
	optedOut, onDelete := newWorld("a=1 b=withdrawn", "a", "a a b!"), newWorld("b=withdrawn a=1", "a", "a b b")
	optedOut.set.Annotations, onDelete.set.Spec.UpdateStrategy.Type = nil, appsv1.OnDeleteStatefulSetStrategyType
	for name, c := range map[string]struct {
		*world
		permit  hook.Permit
		givenUp string
		// want has the revision that serves, the labels, and the pods to replace.
		want string
	}{
		"the first hold":                    {newWorld("a", "", ""), hook.Permit{}, "", ""},
		"a hold with the opt-in":            {newWorld("a b", "", "a a a!"), hold, "", "a a=1"},
		"a release":                         {newWorld("a=1 b", "a", "a a a"), start, "", "b b=2"},
		"a rollout that is stuck":           {newWorld("a=1 b=2", "b", "a a b!"), start, "", "b"},
		"its revert":                        {newWorld("a=1 b=2", "b", "a a b!"), revert, "b", "a b=withdrawn db-2"},
		"its abort":                         {newWorld("b=2 a=1", "b", "a a b!"), start, "b", "a b=withdrawn a=2 db-2"},
		"a fix replaces a pod that crashes": {newWorld("a=1 b=2 c", "a", "a a b!!"), overtaking(start), "", "c b=withdrawn c=3 db-2"},
		"and leaves the ready ones":         {newWorld("a=1 b=2 c", "a", "a b!! b"), overtaking(start), "", "c c=3 db-1"},
		"and one that may be recovering":    {newWorld("a=1 b=2 c", "a", "a a b!"), overtaking(start), "", "c c=3"},
		"and one below the partition":       {partitioned, overtaking(start), "", "c c=3"},
		"not while the fix is held":         {newWorld("a=1 b=2 c", "a", "a a b!!"), overtaking(hold), "", "a"},
		"nor of a revision that came up":    {newWorld("a=1 b=2 c", "a", "b b b!!"), start, "", "c c=3"},
		"ready pods go the last first":      {newWorld("a=1 b=withdrawn", "a", "b b a"), revert, "b", "a db-1"},
		"not while one is not ready":        {newWorld("a=1 b=withdrawn", "a", "b b a!"), revert, "b", "a"},
		"not while one is missing":          {newWorld("a=1 b=withdrawn", "a", "b b"), revert, "b", "a"},
		"not beside the controller":         {newWorld("b=withdrawn a=2", "a", "a b b"), start, "b", "a"},
		"but where that replaces no pods":   {onDelete, start, "b", "a a=2 db-2"},
		"a retry":                           {newWorld("a=1 b=withdrawn", "a", "a a b!"), start, "", "b b=2"},
		"an opt-out":                        {optedOut, hook.Permit{}, "b", "b="},
	} {
		plan := c.read().Release(c.permit, []string{c.givenUp})
		got := []string{plan.Serving}
		for _, label := range plan.Labels {
			got = append(got, label.After.Name+"="+label.After.Labels[v1.ReleasedLabel])
		}
		for _, pod := range plan.Replace {
			got = append(got, pod.Name)
		}
		assert.Equal(t, c.want, strings.TrimSpace(strings.Join(got, " ")), name)
	}
}

func TestTheControllerIsNudgedOnlyForAMemberThatAHoldMayKeepAway(t *testing.T) {
	for w, want := range map[*world]bool{
		newWorld("a=1 b", "a", "a a"): true, newWorld("a=1 b", "a", "a a a"): false, newWorld("a=1 b", "a", "a a!"): false,
		newWorld("a=1 b=2", "b", "a a"): false, newWorld("a", "", ""): false,
	} {
		w.set.Annotations[v1.NudgedAnnotation] = "2027-01-01T12:00:00Z"
		at, needed := w.read().NextNudge()
		assert.Equal(t, want, needed, w.pods)
		assert.Equal(t, "12:00:10", at.Format(time.TimeOnly))
	}
}
