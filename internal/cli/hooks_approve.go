package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func hooksApproveCommand() *cobra.Command {
	var only, revision string
	cmd := &cobra.Command{
		Use:   "approve TYPE/NAME",
		Short: "Approve the step that a rollout waits at",
		Long: `Approve the step that a rollout waits at. It takes the right to patch the workload, and counts for that step of that
revision alone. The HookRun and an Event record your name as the API server knows it.`,
		Example: "  podsteward hooks approve deploy/web -n shop --revision 7",
	}
	cmd.Flags().StringVar(&only, "step", "", "Approve only a step with this name, so that a repeated command does not approve the next")
	cmd.Flags().StringVar(&revision, "revision", "", "Approve only this revision, in case another has been deployed since you looked")
	return hookedCommand(newConnection(), cmd, func(cmd *cobra.Command, h hooked) error {
		self := &authenticationv1.SelfSubjectReview{}
		if err := h.client.Create(cmd.Context(), self); err != nil {
			return fmt.Errorf("asking the API server who you are: %w", err)
		}
		user, meant := self.Status.UserInfo.Username, ""
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			r, run, err := h.lastRun(cmd.Context())
			if err != nil {
				return err
			}
			step, err := hook.Approvable(run, only, revision)
			if err != nil {
				return err
			}
			id := hook.LastTry(step).ApprovalID
			if meant = cmp.Or(meant, id); id != meant || run != r.Current() {
				return fmt.Errorf("%s has gone on meanwhile, so nothing was approved; see podsteward hooks status %s", h.Subject, h.Argument())
			}
			if by := hook.Approver(r.Workload, step); by != "" {
				user = by
			} else {
				next := r.Workload.Restore("")
				next.SetLabels(labels.Merge(next.GetLabels(), labels.Set{v1.ApprovalLabel: id}))
				next.SetAnnotations(labels.Merge(next.GetAnnotations(), labels.Set{v1.ApproverAnnotation: user}))
				if err := rollouts.Change(cmd.Context(), h.client, r.Workload.Object(), next); err != nil {
					return err
				}
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), text.Printable(fmt.Sprintf("The %s of %s, revision %s, is approved by %s.", hook.Title(step), h.Subject, cmp.Or(run.Status.Revision, "-"), user)))
			return err
		})
	})
}
