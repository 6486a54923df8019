package deployment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

func TestWhichChangesOfReplicasAreHeld(t *testing.T) {
	yieldsTo := func(image string) func(*appsv1.ReplicaSet) {
		return func(set *appsv1.ReplicaSet) {
			set.Labels[v1.YieldsLabel] = "1-" + hook.Fingerprint(new(template(image)))
		}
	}
	plain := func(*appsv1.ReplicaSet) {}
	for name, c := range map[string]struct {
		before   appsv1.ReplicaSet
		replicas int32
		edit     func(*appsv1.ReplicaSet)
		held     bool
	}{
		"a new one starts":            {held, 1, plain, true},
		"a released one starts":       {stopped, 1, plain, false},
		"a rollback starts":           {replicaSet("new", "3", "1", 0), 1, plain, true},
		"a serving one grows":         {replicaSet("new", "3", "1", 1), 2, plain, false},
		"the old one shrinks":         {serving, 1, plain, true},
		"it yields to this template":  {serving, 1, yieldsTo("new"), false},
		"it yields to an earlier one": {serving, 1, yieldsTo("earlier"), true},
		"the Deployment is scaled":    {serving, 1, func(set *appsv1.ReplicaSet) { set.Annotations[DesiredAnnotation] = "1" }, false},
	} {
		after := c.before.DeepCopy()
		after.Spec.Replicas = &c.replicas
		c.edit(after)
		assert.Equal(t, c.held, Holds(web(), &c.before, after), name)
	}
}

func TestReleaseLabelsTheReplicaSets(t *testing.T) {
	yields, open := "1-"+with().template, hook.Permit{StopOld: true, StartNew: true}
	yielding := replicaSet("old", "1", "1", 2)
	yielding.Labels[v1.YieldsLabel] = yields
	optedOut, scaledToZero := with(yielding, held), with(stopped, held)
	optedOut.Annotations, scaledToZero.Spec.Replicas = nil, new(int32(0))
	for name, c := range map[string]struct {
		w      *Workload
		permit hook.Permit
		// Each is replicas, released and yields.
		next, old string
	}{
		"held":                       {with(serving, held), hook.Permit{Revive: "web-old"}, "0 none", "2 1"},
		"held again":                 {with(yielding, held), hook.Permit{}, "0 none", "2 1"},
		"for mid":                    {with(serving, held), hook.Permit{StopOld: true}, "0 none", "2 1 " + yields},
		"released":                   {with(serving, held), open, "0 2", "2 1 " + yields},
		"not before it has a number": {with(stopped, replicaSet("new", "", NeverReleased, 0)), open, "0 none", "0 1"},
		"from before the opt-in":     {with(replicaSet("old", "1", "", 2), held), hook.Permit{}, "0 none", "2 1"},
		"revived":                    {with(replicaSet("old", "3", "1", 0), held), hook.Permit{Revive: "web-old"}, "0 none", "2 3"},
		"not while scaled to zero":   {scaledToZero, hook.Permit{Revive: "web-old"}, "0 none", "0 1"},
		"not while another is up":    {with(stopped, replicaSet("new", "2", "2", 1)), hook.Permit{Revive: "web-old"}, "1 2", "0 1"},
		"opted out":                  {optedOut, hook.Permit{}, "0", "2 1 " + yields},
	} {
		var got []string
		for _, set := range c.w.Sets {
			next := c.w.Release(set, c.permit)
			got = append(got, strings.TrimSpace(fmt.Sprintln(Replicas(next), next.Labels[v1.ReleasedLabel], next.Labels[v1.YieldsLabel])))
		}
		assert.Equal(t, []string{c.next, c.old}, got, name)
	}
}
