package presetdiff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
)

// tryPods fills in the Admission of every workload. With asIs, the webhook is asked to leave the pods alone. That takes
// knowing all their presets: one that the user may not read could be what gets a pod past Pod Security.
func (r *run) tryPods(ctx context.Context, groups [][]*subject, asIs bool) error {
	queue := inTurn(groups)
	tried := queue[:min(len(queue), r.DryRuns)]
	for _, one := range queue[len(tried):] {
		one.Admission = Admission{Result: Unchecked, Reason: fmt.Sprintf("only %s may be tried; raise --dry-runs", text.Count(r.DryRuns, "workload"))}
	}
	permitted := map[string]func() error{}
	for _, one := range tried {
		if permitted[one.Namespace] == nil {
			permitted[one.Namespace] = sync.OnceValue(func() error { return dryrun.MayCreatePods(ctx, r.Client, one.Namespace) })
		}
	}
	return r.each(ctx, len(tried), "Trying pods", func(ctx context.Context, i int) error {
		one := tried[i]
		if err := permitted[one.Namespace](); err != nil {
			one.Admission = Admission{Result: Unchecked, Reason: err.Error()}
			return ctx.Err()
		}
		before, after := one.outcome.Before, one.outcome.After
		one.Admission = blame(r.create(ctx, after.Pod, asIs), func() error {
			if refusal := before.Refusal(); refusal != "" {
				return apierrors.NewBadRequest(refusal)
			}
			return r.create(ctx, before.Pod, asIs)
		})
		known := append(mask.KnownTo(&before.Pod.Spec), mask.KnownTo(&after.Pod.Spec)...)
		one.Admission.Reason = text.Bound(mask.Text(known.Hide(one.Admission.Reason)), text.MaxMessage)
		if one.Admission.Result == Refused {
			one.Restart = one.Restart.Refused()
		}
		return ctx.Err()
	})
}

// inTurn settles the workloads that need no dry run, and orders the rest: first one of each group in each namespace,
// since admission goes by both, then a second, and so on.
func inTurn(groups [][]*subject) (queue []*subject) {
	turn := map[*subject]int{}
	for _, group := range groups {
		taken := map[string]int{}
		for _, one := range group {
			switch o := one.outcome; {
			case o.Refusal != "":
				one.Admission = Admission{Result: Refused, By: ByPresets, Reason: o.Refusal}
			case o.After.Refusal() != "":
				one.Admission = Admission{Result: Unchecked, Reason: refusedEitherWay + o.After.Refusal()}
			default:
				queue, turn[one] = append(queue, one), taken[one.Namespace]
				taken[one.Namespace]++
			}
		}
	}
	slices.SortStableFunc(queue, func(a, b *subject) int { return cmp.Compare(turn[a], turn[b]) })
	return queue
}

const refusedEitherWay = "its pod is refused with or without the change: "

var byOurWebhook = regexp.MustCompile(`^admission webhook "[^"]*\.podsteward\.io" denied`)

// blame takes the result of the proposed pod's dry run, and tries today's pod only if it has to.
func blame(proposed error, today func() error) Admission {
	switch {
	case proposed == nil:
		return Admission{Result: Accepted}
	case !dryrun.IsRefusal(proposed):
		return Admission{Result: Unchecked, Reason: "the dry run failed: " + proposed.Error()}
	case byOurWebhook.MatchString(proposed.Error()):
		// The live version of a preset may well conflict with the proposed one.
		return Admission{Result: Unchecked, Reason: "the live presets acted on the dry run, and refused it: " + proposed.Error()}
	}
	switch err := today(); {
	case err == nil:
		return Admission{Result: Refused, By: ByCluster, Reason: proposed.Error()}
	case dryrun.IsRefusal(err):
		return Admission{Result: Unchecked, Reason: refusedEitherWay + proposed.Error()}
	default:
		return Admission{Result: Unchecked, Reason: "the dry run of today's pod failed: " + err.Error()}
	}
}

func (r *run) create(ctx context.Context, pod *corev1.Pod, asIs bool) error {
	trial := pod.DeepCopy()
	// With one name for all, the same refusal reads the same.
	trial.GenerateName, trial.Name = "", "podsteward-dry-run"
	options := []client.CreateOption{client.DryRunAll}
	if asIs {
		options = append(options, client.FieldOwner(admission.AskTrial))
	}
	err := r.Client.Create(ctx, trial, options...)
	if !asIs || (err == nil && !maps.Equal(preset.ReadStamp(pod.Annotations), preset.ReadStamp(trial.Annotations))) {
		r.warn("the live presets acted on the dry runs too, so what admission says of them is an estimate")
	}
	return err
}
