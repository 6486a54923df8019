package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/rollout"
)

func presetsSteerCommands() []*cobra.Command {
	var full bool
	promote := rolloutRequestCommand(&cobra.Command{
		Use:   "promote NAME|cluster/NAME",
		Short: "Move a preset's rollout on to its next stage",
		Long: `Move a preset's rollout on to its next stage, without waiting for this one to pass. A rollout that has halted or
was aborted starts again at its first stage. It takes the right to patch the preset, and leaves its spec alone.`,
		Example: "  podsteward presets promote cluster/telemetry",
	}, func() rollout.Verb {
		if full {
			return rollout.Finish
		}
		return rollout.Promote
	})
	promote.Flags().BoolVar(&full, "full", false, "Skip all stages: the content goes to all workloads, and nothing halts it any more")
	abort := rolloutRequestCommand(&cobra.Command{
		Use:   "abort NAME|cluster/NAME",
		Short: "Stop a preset's rollout, and go back to its last good content",
		Long: `Stop a preset's rollout. New pods get the last good content, and pods that fail with the new content are replaced.
It takes the right to patch the preset, and leaves its spec alone.`,
		Example: "  podsteward presets abort orders-db -n shop",
	}, func() rollout.Verb { return rollout.Abort })
	return []*cobra.Command{promote, abort}
}

func rolloutRequestCommand(cmd *cobra.Command, verb func() rollout.Verb) *cobra.Command {
	cluster := newConnection()
	cluster.config.AddFlags(cmd.Flags())
	timeout := cmd.Flags().Duration("timeout", 30*time.Second, "How long to wait for the operator to answer")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := cluster.open()
		if err != nil {
			return err
		}
		ctx, key := cmd.Context(), presetKey(args[0], o.namespace)
		object := preset.Blank(key)
		if err := o.client.Get(ctx, key, object); err != nil {
			if key.Namespace != "" && o.client.Get(ctx, client.ObjectKey{Name: key.Name}, &v1.ClusterPodPreset{}) == nil {
				return fmt.Errorf("%w; the ClusterPodPreset goes by cluster/%s", err, key.Name)
			}
			return err
		}
		name, seen := preset.IDOf(object).Describe(), object.PresetStatus().Rollout.DeepCopy()
		request, err := rollout.Request(object, verb(), cluster.clock.Now())
		if err != nil {
			return fmt.Errorf("cannot %s %s: %w", cmd.Name(), name, err)
		}
		if object, err = steer(ctx, o.client, object, request, *timeout); wait.Interrupted(err) {
			return fmt.Errorf("the operator has not answered in %s; the request stands, and counts once it runs", *timeout)
		} else if err != nil {
			return err
		}
		message := "it has no rollout any more"
		if c := meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionRolledOut); c != nil {
			message = c.Message
		}
		if !rollout.Granted(verb(), seen, object.PresetStatus().Rollout) {
			return fmt.Errorf("the rollout of %s has changed meanwhile, so the request was dropped: %s", name, message)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text.Printable(name+": "+message))
		return err
	}
	return cmd
}

// presetKey takes a name as pods' annotations have it, or as kubectl prints it.
func presetKey(arg, namespace string) client.ObjectKey {
	kind, name, qualified := strings.Cut(arg, "/")
	switch kind = strings.ToLower(kind); {
	case qualified && (kind == "cluster" || strings.HasPrefix(kind, "clusterpodpreset")):
		return client.ObjectKey{Name: name}
	case qualified && strings.HasPrefix(kind, "podpreset"):
		return client.ObjectKey{Namespace: namespace, Name: name}
	}
	return client.ObjectKey{Namespace: namespace, Name: arg}
}

// steer returns the preset once the operator has dealt with the request.
func steer(ctx context.Context, c client.Client, object v1.Preset, request string, timeout time.Duration) (v1.Preset, error) {
	before, _ := object.DeepCopyObject().(v1.Preset)
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{v1.RolloutRequestAnnotation: request}))
	if err := c.Patch(ctx, object, client.MergeFrom(before), client.FieldOwner("podsteward")); err != nil {
		return nil, err
	}
	key := client.ObjectKeyFromObject(object)
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		object = preset.Blank(key)
		err := c.Get(ctx, key, object)
		state := object.PresetStatus().Rollout
		return state == nil || state.Request == request, err
	})
	return object, err
}
