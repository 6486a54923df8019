package registration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

// requiredPresets returns one in each of so many namespaces, the oldest first.
func requiredPresets(t *testing.T, n int) (presets []*preset.Preset) {
	for i := range n {
		object := &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: fmt.Sprint("team-", i), Name: "p", CreationTimestamp: metav1.Unix(int64(i), 0)}}
		object.Spec.Required = true
		presets = append(presets, compile(t, object))
	}
	return presets
}

func longSelector(key string, values int) *metav1.LabelSelector {
	r := metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn}
	for i := range values {
		r.Values = append(r.Values, fmt.Sprint(strings.Repeat("x", 50), i))
	}
	return conjunction{r}.selector()
}

func requiredClusterPreset(t *testing.T, namespaces *metav1.LabelSelector) *preset.Preset {
	object := &v1.ClusterPodPreset{ObjectMeta: metav1.ObjectMeta{Name: "platform"}}
	object.Spec.NamespaceSelector, object.Spec.Required = namespaces, true
	return compile(t, object)
}

func TestWhichRequiredPresetsGetNoEntry(t *testing.T) {
	limit := requiredLimits[v1.PodPresetKind].presets
	all := requiredPresets(t, limit+1)
	platform, long := requiredClusterPreset(t, &metav1.LabelSelector{}), requiredClusterPreset(t, longSelector("a", 100))
	for name, c := range map[string]struct {
		presets, stored []*preset.Preset
		want            *preset.Preset
		why             string
	}{
		"none at the limit":                {presets: all[:limit]},
		"the newest above it":              {presets: all, want: all[limit], why: "at most 200 required PodPresets"},
		"an old one that is newly so":      {presets: all, stored: all[1:], want: all[0], why: "at most 200"},
		"none that has an entry":           {presets: append(all, long), stored: append(all, long)},
		"none when a place has come free":  {presets: all[1:], stored: all[:limit]},
		"no cluster preset for the others": {presets: append(all[:limit:limit], platform)},
		"one with long selectors":          {presets: []*preset.Preset{all[0], long}, want: long, why: "at most 4096 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			excess := overLimit(c.presets, planner{}.failClosed(c.stored))
			if c.want == nil {
				require.Empty(t, excess)
				return
			}
			require.Equal(t, []string{requiredEntry(c.want)}, slices.Collect(maps.Keys(excess)))
			require.ErrorContains(t, excess[requiredEntry(c.want)], "spec.required: Forbidden: ")
			require.ErrorContains(t, excess[requiredEntry(c.want)], c.why)
		})
	}
}

func TestAPresetThatIsAdmittedGoesLast(t *testing.T) {
	all := requiredPresets(t, requiredLimits[v1.PodPresetKind].presets+1)
	require.NotNil(t, overLimitBeside(all[0], all[1:], nil))
	require.Nil(t, overLimitBeside(all[0], all[2:], nil))
}

func TestLongSelectorsGiveWayToOneEntry(t *testing.T) {
	var presets []*preset.Preset
	for i := range 8 {
		presets = append(presets, clusterPreset(t, fmt.Sprint("p", i), longSelector(fmt.Sprint("key-", i), 200)))
	}
	require.Len(t, planner{}.failOpen(presets[:3]), 3)
	entries := planner{}.failOpen(presets)
	require.Len(t, entries, 1)
	require.True(t, covers(entries, everywhere))
}

func TestABurstTakesFewReservations(t *testing.T) {
	plan, now := planner{}, time.Unix(1000, 0)
	presets, writes := requiredPresets(t, 500), 0
	var stored []admissionv1.MutatingWebhook
	for _, p := range presets {
		now = now.Add(50 * time.Millisecond)
		if entries := plan.withReservation(p, stored, now); entries != nil {
			stored, writes = entries, writes+1
		}
		require.Equal(t, 1, calls(t, stored, labels.Set{corev1.LabelMetadataName: p.Key().Namespace}))
	}
	require.Equal(t, maxReservations+3, writes)

	planned := plan.failOpen(presets)
	entries, wait := keepReservations(planned, stored, now)
	require.Equal(t, stored, entries, "the leader has nothing to write meanwhile")
	require.GreaterOrEqual(t, wait, renewBefore)
	entries, _ = keepReservations(planned, stored, now.Add(wait))
	require.Equal(t, plan.failOpen(presets), entries)
}

func TestOnlyWhatHoldsNoPodBackWaits(t *testing.T) {
	plan, presets := planner{bundle: []byte("ca")}, requiredPresets(t, 2)
	before, after := plan.injection(presets[:1]), plan.injection(presets)
	reserved := plan.withReservation(presets[1], before, time.Unix(0, 0))
	for name, c := range map[string]struct {
		stored, planned []admissionv1.MutatingWebhook
		want            bool
	}{
		"a reservation becomes an entry": {reserved, after, true},
		"a preset has no entry at all":   {before, after, false},
		"nothing has changed":            {after, after, false},
		"the certificate has changed":    {reserved, planner{bundle: []byte("new")}.injection(presets), false},
		"another job has an entry":       {reserved, slices.Concat(after, plan.holds()), false},
	} {
		require.Equal(t, c.want, canWait(c.stored, c.planned, presets), name)
	}
}
