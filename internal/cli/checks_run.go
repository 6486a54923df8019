package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	followEvery = 500 * time.Millisecond
	// operatorTimeout covers a change of leader, and the end of the last run's pod.
	operatorTimeout = 2 * time.Minute
)

func checksRunCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Run a check now, and exit with its verdict",
		Long: `Have the operator run a check now, even a suspended one, and wait for the verdict. A run that is already under way
ends first, and does not count.

The exit status is 0 if the run passed, 1 if it failed, and 2 if the command failed.`,
		Example: `  podsteward checks run smoke -n shop && ./promote`,
		Args:    oneArg("the name of a check"),
		RunE: from.run(func(cmd *cobra.Command, args []string, cluster opened) error {
			object := &v1.SyntheticCheck{}
			object.Namespace, object.Name = cluster.namespace, path.Base(args[0])
			request := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, v1.RunRequestAnnotation, from.clock.Now().UTC().Format(time.RFC3339Nano))
			if err := cluster.client.Patch(cmd.Context(), object, client.RawPatch(types.MergePatchType, []byte(request))); err != nil {
				return err
			}
			run, err := awaitRun(cmd.Context(), cluster.Reader, from.clock, object, &progress{out: cmd.ErrOrStderr()})
			if err != nil {
				return err
			}
			err = printResult(cmd.OutOrStdout(), format, run, func(out io.Writer) { printRun(out, object.Name, run) })
			return cmp.Or(err, findingsIf(run.Result != v1.RunPassed))
		}),
	}
	from.config.AddFlags(cmd.Flags())
	cmd.Flags().VarP(&format, "output", "o", "Print the run as json or yaml")
	return cmd
}

// awaitRun returns the first verdict of a run that started after the check was as given.
func awaitRun(ctx context.Context, from client.Reader, clock clock.PassiveClock, requested *v1.SyntheticCheck, p *progress) (run *v1.CheckRun, err error) {
	giveUp := clock.Now().Add(operatorTimeout)
	err = wait.PollUntilContextCancel(ctx, followEvery, true, func(ctx context.Context) (bool, error) {
		var c v1.SyntheticCheck
		if err := from.Get(ctx, client.ObjectKeyFromObject(requested), &c); isPassing(err) && clock.Now().Before(giveUp) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if c.UID != requested.UID {
			return false, fmt.Errorf("check %s was deleted and created again", c.Name)
		}
		if run = check.Answer(&c, requested.Status.RunCount); run != nil {
			return true, nil
		}
		active := c.Status.Active
		switch {
		case active == nil && c.Status.Runner.Fault != nil:
			p.say("Waiting for the runner, which has " + c.Status.Runner.Fault.Reason + ": " + c.Status.Runner.Fault.Message)
		case active == nil && check.IsResident(&c):
			p.say("Waiting for the runner")
		case active == nil:
			p.say("Waiting for the operator to start a run")
		case active.Number <= requested.Status.RunCount:
			p.say(fmt.Sprintf("Waiting for run %d, which was under way already", active.Number))
		default:
			var pod corev1.Pod
			state := "started"
			if err := from.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: active.Pod}, &pod); err == nil {
				state = string(pod.Status.Phase)
			}
			p.say(fmt.Sprintf("Run %d, pod %s: %s", active.Number, active.Pod, state))
		}
		if active != nil {
			giveUp = active.Deadline.Add(operatorTimeout)
		}
		if clock.Now().After(giveUp) && check.IsResident(&c) {
			return false, fmt.Errorf("the runner has not answered for %s; see podsteward checks %s -n %s", text.Duration(operatorTimeout), c.Name, c.Namespace)
		} else if clock.Now().After(giveUp) {
			return false, fmt.Errorf("the operator has not acted for %s; is it running, with checks.enabled?", text.Duration(operatorTimeout))
		}
		return false, nil
	})
	return run, err
}

func printRun(out io.Writer, name string, run *v1.CheckRun) {
	title := fmt.Sprintf("%s passed in %s", name, text.Duration(run.Duration.Duration))
	if run.Result != v1.RunPassed {
		title = fmt.Sprintf("%s failed after %s: %s", name, text.Duration(run.Duration.Duration), run.Reason)
	}
	b := block{out}
	b.title(title)
	b.field("Node:", run.Node)
	printRunFields(b, run)
}
