package impact

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/poddiff"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

var (
	now  = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	shop = preset.Surroundings{Namespace: labels.Set{corev1.LabelMetadataName: "shop"}}
)

const (
	old   = "selector: {}, env: [{name: A, value: old}]"
	newer = "selector: {}, env: [{name: A, value: new}]"
	clash = "selector: {}, env: [{name: OWN, value: other}]"
)

func parse[T any](text string) *T {
	object := new(T)
	utilruntime.Must(yaml.UnmarshalStrict([]byte("{"+text+"}"), object))
	return object
}

func presetOf(name, spec string) *preset.Preset {
	p, errs := preset.Compile(parse[v1.PodPreset]("metadata: {namespace: shop, name: " + name + ", uid: " + name + "}, spec: {" + spec + "}"))
	utilruntime.Must(errs.ToAggregate())
	return p
}

// proposalOf changes the preset p, which is new if it has no live spec. The preset q stays, if it has a spec.
func proposalOf(live, proposed, q string) Proposal {
	p := Proposal{Changed: sets.New[preset.ID]("p"), Proposed: []*preset.Preset{presetOf("p", proposed)}}
	if live != "" {
		p.Live = append(p.Live, presetOf("p", live))
	}
	if q != "" {
		p.Live, p.Proposed = append(p.Live, presetOf("q", q)), append(p.Proposed, presetOf("q", q))
	}
	return p
}

func template() *corev1.Pod {
	return parse[corev1.Pod]("metadata: {namespace: shop}, spec: {containers: [{name: app, env: [{name: OWN, value: own}]}]}")
}

func TestOnNewPod(t *testing.T) {
	a := func(before, after string) []poddiff.Change {
		return []poddiff.Change{{Path: "spec.containers[*].env[A].value", Before: before, After: after}}
	}
	const conflict = "PodPreset p conflicts with the pod on spec.containers[app].env[OWN]: "
	for name, c := range map[string]struct {
		live, proposed, other string
		want                  Effect
		refusal               string
	}{
		"only a policy":    {live: old, proposed: old + ", onConflict: Keep"},
		"a new preset":     {proposed: newer, want: Effect{Presets: []Move{{Preset: "p", Change: Added}}, Fields: a("", `"new"`)}},
		"other content":    {live: old, proposed: newer, want: Effect{Presets: []Move{{Preset: "p", Change: Updated}}, Fields: a(`"old"`, `"new"`)}},
		"another selector": {live: old, proposed: "owner: {kind: Job}, env: [{name: A}]", want: Effect{Presets: []Move{{Preset: "p", Change: Dropped}}, Fields: a(`"old"`, "")}},
		"a conflict": {live: old, proposed: clash, want: Effect{
			Presets: []Move{{Preset: "p", Change: Skipped}}, Fields: a(`"old"`, ""), Conflicts: []string{conflict + "the whole preset was skipped"},
		}},
		"a refusal": {proposed: clash + ", onConflict: Reject", refusal: conflict + "the pod is refused", want: Effect{Conflicts: []string{conflict + "the pod is refused"}}},
		"a refusal that ends": {live: clash + ", onConflict: Reject", proposed: "selector: {matchLabels: {a: b}}", want: Effect{
			Resolved: []string{"the pod is no longer refused: " + conflict + "the pod is refused"},
		}},
		"another preset gives way": {proposed: newer, other: old, want: Effect{
			Presets: []Move{{Preset: "p", Change: Added}, {Preset: "q", Change: Skipped, KnockOn: true}}, Fields: a(`"old"`, `"new"`),
			Conflicts: []string{"PodPreset q conflicts with PodPreset p on spec.containers[app].env[A]: the whole preset was skipped"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			o := proposalOf(c.live, c.proposed, c.other).OnNewPod(template(), shop)
			require.Equal(t, c.want, o.Effect)
			require.Equal(t, c.refusal, o.Refusal)
		})
	}
}

func TestOnRunning(t *testing.T) {
	const always = ", repair: {missed: Always, outdated: Always}"
	for name, c := range map[string]struct {
		// had is what the pod was created with.
		had, live, proposed string
		crashing, unlisted  bool
		want                Restart
	}{
		"nothing by default":                {had: old, live: old, proposed: newer},
		"a new preset and a failing pod":    {proposed: newer, crashing: true, want: Restart{Deleted: 1}},
		"other content under Always":        {had: old, live: old, proposed: newer + always, want: Restart{RollOut: true}},
		"a policy for pods that are behind": {had: old, live: newer, proposed: newer + always, want: Restart{RollOut: true}},
		"not what is due today":             {had: old, live: newer + always, proposed: newer + always + ", description: a"},
		"not a pod that is dropped":         {had: old, live: old, proposed: "owner: {kind: Job}" + always},
		"not into a conflict":               {had: old, live: old, proposed: clash + always, want: Restart{Held: "in its replacement, PodPreset p conflicts"}},
		"not into a refusal":                {had: old, live: old, proposed: clash + always + ", onConflict: Reject", want: Restart{Held: "its replacement would be refused"}},
		"an owner that was not read":        {had: old, live: old, proposed: newer + always, unlisted: true, want: Restart{Unknown: "its owner StatefulSet/web could not be read"}},
	} {
		t.Run(name, func(t *testing.T) {
			set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "web"}}
			ref, around := owner.ControllerRef(workload.StatefulSet, set), shop
			around.Ancestors = owner.Ancestors{{OwnerReference: ref, Controls: true}}
			pod := preset.Apply(template(), proposalOf(c.had, newer, "").Live, around).Pod
			pod.OwnerReferences = []metav1.OwnerReference{ref}
			pod.Status = *parse[corev1.PodStatus](`conditions: [{type: Ready, status: "True"}]`)
			if c.crashing {
				pod.Status = *parse[corev1.PodStatus]("containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]")
				pod.CreationTimestamp = metav1.NewTime(now)
			}

			p := proposalOf(c.live, c.proposed, "")
			w := &repair.Workload{Ref: around.Ancestors.WorkloadOr(&pod.ObjectMeta), Progress: repair.ProgressOf(set, nil)}
			p.AddRunning(w, pod, around)
			got := p.OnRunning(w, p.OnNewPod(template(), around), around, func(*kubepod.Pod) metav1.Object {
				if c.unlisted {
					return nil
				}
				return set
			}, now)
			if c.want.Held != "" && strings.HasPrefix(got.Held, c.want.Held) {
				got.Held = c.want.Held
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestEditOf(t *testing.T) {
	const stages = ", rollout: {stages: [10]}"
	halted := func(p *preset.Preset) {
		p.Object.PresetStatus().Rollout = &v1.PresetRolloutStatus{
			Phase: v1.PresetHalted, Revision: p.Hash, LastGood: &presetOf("p", old).Spec.Injection, LastGoodRevision: presetOf("p", old).Hash,
		}
	}
	for name, c := range map[string]struct {
		stored, file string
		status       func(*preset.Preset)
		action       Action
		staged       bool
		// value is what a new pod gets in the end.
		value string
	}{
		"a new one":                    {file: newer, action: Create, value: "new"},
		"the server's defaults":        {stored: old + ", onConflict: Skip, repair: {missed: Failing, outdated: Never}", file: old, action: Unchanged, value: "old"},
		"no opt-outs":                  {stored: old, file: old + ", excludeAnnotations: []", action: Update, value: "old"},
		"a new one in stages":          {file: newer + stages, action: Create, staged: true, value: "new"},
		"stages for the same content":  {stored: old, file: old + stages, action: Update, value: "old"},
		"stages with other content":    {stored: old, file: newer + stages, action: Update, staged: true, value: "new"},
		"a halted rollout stays so":    {stored: newer + stages, status: halted, file: newer + stages + ", priority: 1", action: Update, value: "old"},
		"back to the last good":        {stored: newer + stages, status: halted, file: old + stages, action: Update, value: "old"},
		"halted content, but unstaged": {stored: newer + stages, status: halted, file: newer, action: Update, value: "new"},
	} {
		t.Run(name, func(t *testing.T) {
			var stored v1.Preset
			var inForce *preset.Preset
			if c.stored != "" {
				p := presetOf("p", c.stored)
				if c.status != nil {
					c.status(p)
				}
				stored, inForce = p.Object, p.Staged(nil)
			}
			edit := EditOf(presetOf("p", c.file), stored, inForce, now)
			require.Equal(t, c.action, edit.Action)
			require.Equal(t, c.staged, edit.Staged)
			require.Contains(t, preset.Apply(template(), []*preset.Preset{edit.Preset}, shop).Pod.Spec.Containers[0].Env, corev1.EnvVar{Name: "A", Value: c.value})
		})
	}
}
