package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

func hooksLogsCommand() *cobra.Command {
	var only string
	var follow bool
	cmd := &cobra.Command{
		Use:     "logs TYPE/NAME",
		Short:   "Print the logs of a rollout's hooks",
		Example: "  podsteward hooks logs deploy/web --step schema --follow",
	}
	cmd.Flags().StringVar(&only, "step", "", "Print only the steps with this name")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "Go on printing until the step that is running has ended")
	return hookedCommand(newConnection(), cmd, func(cmd *cobra.Command, d hooked) error {
		_, run, err := d.lastRun(cmd.Context())
		if err != nil {
			return err
		}
		steps := slices.DeleteFunc(run.Status.Steps, func(step v1.StepRun) bool { return len(step.Tries) == 0 || (only != "" && step.Name != only) })
		if len(steps) == 0 {
			return fmt.Errorf("no %s of run %s has started", strings.TrimSpace("step "+only), run.Name)
		}
		out := cmd.OutOrStdout()
		for i := range steps {
			for n, try := range steps[i].Tries {
				if try.Pod == "" {
					block{out}.title(fmt.Sprintf("== %s, attempt %d, which has no pod of its own", hook.Title(&steps[i]), n+1))
					block{out}.field("Stored:", try.Log...)
					continue
				}
				block{out}.title(fmt.Sprintf("== %s, attempt %d, pod %s", hook.Title(&steps[i]), n+1, try.Pod))
				if err := copyLog(cmd.Context(), out, d.core.Pods(run.Namespace), try.Pod, follow); err != nil {
					printMessage(cmd.ErrOrStderr(), "warning", err.Error())
					block{out}.field("Stored:", try.Log...)
				}
			}
		}
		return nil
	})
}

func copyLog(ctx context.Context, out io.Writer, pods corev1client.PodInterface, name string, follow bool) error {
	pod, err := pods.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	log, err := pods.GetLogs(name, &corev1.PodLogOptions{Container: pod.Annotations[podrun.MainAnnotation], Follow: follow}).Stream(ctx)
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // It is only read.
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		_, _ = fmt.Fprintln(out, text.Printable(strings.ReplaceAll(lines.Text(), "\t", "    ")))
	}
	return lines.Err()
}
