package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

func hooksCommand() *cobra.Command {
	cmd := group("hooks", "Follow and steer the hooks of a Deployment's or StatefulSet's rollout", `  podsteward hooks status deploy/web
  podsteward hooks retry deploy/web`)
	cmd.AddCommand(
		hooksStatusCommand(), hooksLogsCommand(), hooksApproveCommand(),
		steerCommand(hook.Retry, "Run the hooks again, from the step that failed",
			"It takes the RolloutHook as it is now, and does not repeat the steps that passed. If a revert or an abort\nrestored the old template, the new one is applied again."),
		steerCommand(hook.Skip, "Go on without the step that has failed or is running",
			"A step that is running is stopped. If a revert or an abort restored the old template, the new one is applied again."),
		steerCommand(hook.Abort, "Stop the hooks, and restore the revision that was serving",
			"The aborted template stays held if it is applied again, until you retry. A template that Helm, a GitOps\ntool or a server-side apply keeps is left as it is, and only the pods go back."),
	)
	return cmd
}

// A hooked is the workload that a hooks command is about.
type hooked struct {
	opened
	hook.Subject
	clock clock.PassiveClock
}

func (h hooked) read(ctx context.Context) (*rollouts.Rollout, error) {
	return rollouts.Read(ctx, h, h.Kind, client.ObjectKey{Namespace: h.namespace, Name: h.Name})
}

// subjectIn takes TYPE/NAME, or just the name of a Deployment.
func subjectIn(args []string) (hook.Subject, error) {
	parts := strings.Split(strings.Join(args, "/"), "/")
	resource, name := strings.ToLower(parts[0]), parts[len(parts)-1]
	switch {
	case name == "" || len(parts) > 2:
	case len(parts) == 1 || resource == "deploy" || goesBy(workload.Deployment, resource):
		return hook.Subject{Kind: workload.Deployment, Name: name}, nil
	case resource == "sts" || goesBy(workload.StatefulSet, resource):
		return hook.Subject{Kind: workload.StatefulSet, Name: name}, nil
	}
	return hook.Subject{}, errors.New("name one Deployment or StatefulSet, as in deploy/web or sts/db")
}

func hookedCommand(cluster *connection, cmd *cobra.Command, run func(*cobra.Command, hooked) error) *cobra.Command {
	cluster.config.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		subject, err := subjectIn(args)
		if err != nil {
			return err
		}
		o, err := cluster.open()
		if err != nil {
			return err
		}
		return run(cmd, hooked{o, subject, cluster.clock})
	}
	return cmd
}

func errNoHooks(r *rollouts.Rollout) error {
	return fmt.Errorf("%s %s has no hooks: its own metadata, not its pod template, needs the annotation %s", strings.ToLower(r.Subject().Kind.Kind), r.Subject().Name, v1.HooksAnnotation)
}

// lastRun returns the run for the workload's template or, as after a revert, the newest.
func (h hooked) lastRun(ctx context.Context) (*rollouts.Rollout, *v1.HookRun, error) {
	r, err := h.read(ctx)
	if err != nil {
		return nil, nil, err
	}
	if run := cmp.Or(r.Current(), r.Latest()); run != nil {
		return r, run, nil
	}
	if hook.NameOf(r.Workload) == "" {
		return nil, nil, errNoHooks(r)
	}
	return nil, nil, fmt.Errorf("no hooks have run for %s %s", strings.ToLower(h.Kind.Kind), h.Name)
}

func steerCommand(verb hook.Verb, short, long string) *cobra.Command {
	cmd := &cobra.Command{Use: string(verb) + " TYPE/NAME", Short: short, Long: short + ".\n" + long, Example: "  podsteward hooks " + string(verb) + " deploy/web -n shop"}
	var only string
	if verb == hook.Skip {
		cmd.Flags().StringVar(&only, "step", "", "Skip only a step with this name, so that a repeated command does not skip the next")
	}
	return hookedCommand(newConnection(), cmd, func(cmd *cobra.Command, d hooked) error {
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			r, run, err := d.lastRun(cmd.Context())
			if err != nil {
				return err
			}
			steering, err := r.Steer(run, verb, only)
			if err != nil {
				return err
			}
			next := r.Workload.Restore(steering.Restore)
			next.SetAnnotations(labels.Merge(next.GetAnnotations(), steering.Annotations))
			if err := rollouts.Change(cmd.Context(), d.client, r.Workload.Object(), next); err != nil {
				return err
			}
			_, _ = fmt.Fprintln(cmd.OutOrStdout(), text.Printable(steering.Summary))
			return nil
		})
	})
}
