package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func hooksStatusCommand() *cobra.Command {
	cluster := newConnection()
	var format outputFormat
	var watch bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "status TYPE/NAME",
		Short: "Show the steps of a rollout's hooks as they run, and exit with the result",
		Long: `Follow the hooks of a workload's newest rollout to their end, which for post hooks is after kubectl rollout status
has returned. The exit status is 0 if they passed or none are due, 1 if not, and 2 if the command failed.`,
		Example: `  kubectl set image deploy/web app=example.com/web:2 && podsteward hooks status deploy/web`,
	}
	cmd.Flags().VarP(&format, "output", "o", "Print the HookRun as json or yaml")
	cmd.Flags().BoolVarP(&watch, "watch", "w", true, "Wait for the end; with false, show how it stands")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "How long to wait; 0 is for ever")
	return hookedCommand(cluster, cmd, func(cmd *cobra.Command, d hooked) error {
		ctx, cancel := cmd.Context(), func() {}
		if timeout > 0 {
			ctx, cancel = context.WithTimeout(ctx, timeout)
		}
		defer cancel()
		run, err := followHooks(ctx, d, watch, &progress{out: cmd.ErrOrStderr()})
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return fmt.Errorf("the hooks have not ended within %s%s", text.Duration(timeout), whatHoldsUp(cmd.Context(), d, run))
		case err != nil:
			return err
		case format != "":
			err = printAs(cmd.OutOrStdout(), format, run)
		case run == nil:
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "No hooks have run for this template.")
		default:
			printHookRun(cmd.OutOrStdout(), run, cluster.clock.Now())
			printNewPods(cmd.Context(), cmd.OutOrStdout(), d, run)
		}
		return cmp.Or(err, findingsIf(run != nil && hook.Ended(run) && run.Status.Phase != v1.HookSucceeded))
	})
}

// followHooks returns nil if the workload's template needs no run.
func followHooks(ctx context.Context, d hooked, watch bool, p *progress) (run *v1.HookRun, err error) {
	var followed types.UID
	var stuck newPods
	err = wait.PollUntilContextCancel(ctx, followEvery, true, func(ctx context.Context) (bool, error) {
		r, err := d.read(ctx)
		if err != nil && followed != "" && isPassing(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		latest := r.Latest()
		run = r.Current()
		switch {
		case hook.NameOf(r.Workload) == "" && followed == "" && (latest == nil || !hook.Blocks(latest)):
			return false, errNoHooks(r)
		case run != nil:
		case hook.NameOf(r.Workload) != "" && (r.Workload.Facts().Revision == "" || !r.NeedsNoRun()):
			if r.Workload.Facts().Paused {
				p.say("Waiting for the Deployment to be resumed")
			} else {
				p.say("Waiting for the operator to begin")
			}
			return !watch, nil
		case latest != nil && latest.UID != followed && hook.Blocks(latest) && r.Workload.Facts().Declared:
			p.say("Revision " + latest.Status.Revision + " did not pass its hooks, and has since been rolled back")
			return true, nil
		case latest != nil && (latest.UID == followed || hook.Blocks(latest) || !hook.Ended(latest)):
			// It was reverted, aborted or undone.
			run = latest
		default:
			return true, nil
		}
		followed = run.UID
		if watch && run.Status.Phase != "" && !hook.Ended(run) {
			p.say(stateOf(run) + stuck.of(ctx, d, run))
		}
		if hook.Ended(run) && run.Status.Phase != v1.HookSucceeded && run == r.Current() && watch {
			// Whoever may not read the hook is told of the failure.
			definition, _ := rollouts.ReadHook(ctx, d, r.Workload)
			if hook.StepChanged(run, definition, r.Workload) {
				p.say("Waiting for the changed step to run again")
			}
			return !hook.Resumes(run, definition, r.Workload), nil
		}
		return !watch || hook.Ended(run), nil
	})
	return run, err
}

func stateOf(run *v1.HookRun) string {
	state := hook.Condition(run).Message
	if try := hook.LastTry(hook.Step(run)); try != nil && try.EndTime == nil && try.Reason != "" && hook.Refused(run) == nil {
		state += "; it has not started: " + try.Reason + ": " + try.Message
	}
	return state
}

func printHookRun(out io.Writer, run *v1.HookRun, now time.Time) {
	b := block{out}
	b.title(fmt.Sprintf("%s, revision %s: %s", hook.SubjectOf(run), cmp.Or(run.Status.Revision, "-"), cmp.Or(run.Status.Phase, v1.HookWaiting)))
	rows := [][]string{{"  STAGE", "STEP", "STATE", "ATTEMPTS", "TIME", "POD"}}
	for i := range run.Status.Steps {
		step, took, pod := &run.Status.Steps[i], "-", "-"
		if try := hook.LastTry(step); try != nil {
			took, pod = text.Duration(hook.Took(try, metav1.NewTime(now))), cmp.Or(try.Pod, "-")
		}
		rows = append(rows, []string{"  " + strings.ToLower(string(step.Stage)), step.Name, string(step.State), fmt.Sprintf("%d/%d", hook.AttemptsUsed(step), step.Attempts), took, pod})
	}
	if len(rows) > 1 {
		_, _ = out.Write(table(rows))
	}
	for i := range run.Status.Steps {
		if try := hook.LastTry(&run.Status.Steps[i]); try != nil && try.ApprovedBy != "" {
			b.field("Approved:", fmt.Sprintf("%s, by %s at %s", run.Status.Steps[i].Name, try.ApprovedBy, try.EndTime.UTC().Format(time.RFC3339)))
		}
	}
	b.field("Message:", stateOf(run))
	if run.Status.Root != nil {
		b.field("Evidence:", run.Status.Root.Evidence...)
	}
	if try := hook.LastTry(hook.Step(run)); try != nil && run.Status.Phase == v1.HookFailed {
		b.field("Log:", try.Log...)
	}
	if run.Status.Template == v1.TemplateKept {
		b.field("Reverted:", "to the pods of "+hook.SubjectOf(run).Revision(run.Spec.Previous)+"; the template stays as it was deployed")
	} else if run.Status.Reverted {
		b.field("Reverted:", "to the template of "+hook.SubjectOf(run).Revision(run.Spec.Previous))
	}
	if hook.Troubled(run) {
		b.field("Next:", hook.Remedy(run))
	}
}
