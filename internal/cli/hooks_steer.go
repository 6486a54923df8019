package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func steerCommand(verb hook.Verb, short, long string) *cobra.Command {
	cmd := &cobra.Command{Use: string(verb) + " deploy/NAME", Short: short, Long: short + ".\n" + long, Example: "  podsteward hooks " + string(verb) + " deploy/web -n shop"}
	var only string
	if verb == hook.Skip {
		cmd.Flags().StringVar(&only, "step", "", "Skip only a step with this name, so that a repeated command does not skip the next")
	}
	return deploymentCommand(newConnection(), cmd, func(cmd *cobra.Command, d deployment) error {
		var done string
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			r, err := d.read(cmd.Context())
			if err != nil {
				return err
			}
			before := client.MergeFromWithOptions(r.Deployment.DeepCopy(), client.MergeFromWithOptimisticLock{})
			if done, err = steer(r, verb, only); err != nil {
				return err
			}
			return d.Patch(cmd.Context(), r.Deployment, before)
		})
		if err == nil {
			_, _ = fmt.Fprintln(cmd.OutOrStdout(), text.Printable(done))
		}
		return err
	})
}

// steer changes the Deployment, and says how. Only the operator writes runs, so the request is an annotation.
func steer(r *hook.Rollout, verb hook.Verb, only string) (string, error) {
	run, err := lastRun(r)
	if err != nil {
		return "", err
	}
	step, current := hook.Step(run), run == r.Current()
	var done string
	switch {
	case verb == hook.Abort && (!current || run.Status.Phase == v1.HookSucceeded):
		return "", errors.New("no rollout is under way or held; to go back, use kubectl rollout undo")
	case verb == hook.Abort && r.Restore(run):
		done = "Aborted, and restored the template of ReplicaSet " + run.Spec.Previous + "."
	case verb == hook.Abort:
		done = "Aborted. There is no earlier revision to restore."
	case verb == hook.Retry && !hook.Ended(run):
		return "", fmt.Errorf("run %s is still in phase %s; to start over now, abort it and then retry", run.Name, run.Status.Phase)
	case only != "" && step != nil && step.Name != only:
		return "", fmt.Errorf("run %s is at the %s, not at %s", run.Name, hook.Title(step), only)
	case run.Status.Phase == v1.HookSucceeded, run.Status.Phase == v1.HookSuperseded, verb == hook.Skip && (step == nil || step.State == v1.StepPending):
		return "", fmt.Errorf("there is nothing to %s: run %s is in phase %s", verb, run.Name, run.Status.Phase)
	case !current && (!hook.Blocks(run) || !r.Adopt(r.SetFor(run.Spec.Template))):
		return "", fmt.Errorf("the Deployment no longer has the template of run %s; apply that again", run.Name)
	case verb == hook.Skip:
		done = "Skipping the " + hook.Title(step) + "."
	default:
		done = "Retrying."
	}
	if !current {
		done += " Applied the template of revision " + run.Status.Revision + " again."
		// An undo may have taken the opt-in with it.
		metav1.SetMetaDataAnnotation(&r.Deployment.ObjectMeta, v1.HooksAnnotation, cmp.Or(hook.NameOf(r.SetFor(run.Spec.Template)), hook.NameOf(r.Deployment), run.Status.Hook))
	}
	metav1.SetMetaDataAnnotation(&r.Deployment.ObjectMeta, v1.HooksRequestAnnotation, hook.Request(verb, run))
	return done, nil
}
