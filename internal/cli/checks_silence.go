package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func checksSilenceCommand() *cobra.Command {
	from := newSource()
	// This kind has days.
	var length model.Duration
	var reason string
	var end bool
	cmd := &cobra.Command{
		Use:   "silence NAME (--for DURATION [--reason TEXT] | --end)",
		Short: "Keep a check from raising an alarm for a while",
		Long: `Keep a check from raising an alarm for a while. It goes on running and recording, and the silence ends by itself.
It sets spec.silence, and replaces any that is there.`,
		Example: `  podsteward checks silence storefront --for 2h --reason "planned move" -n shop`,
		Args:    oneArg("the name of a check"),
		RunE: from.run(func(cmd *cobra.Command, args []string, cluster opened) error {
			if end == (length > 0) || (end && reason != "") {
				return errors.New("give either --for, with a duration above zero such as 90m or 3d, or --end")
			}
			object := &v1.SyntheticCheck{}
			object.Namespace, object.Name = cluster.namespace, path.Base(args[0])
			// Stored times have whole seconds.
			until := from.clock.Now().Add(time.Duration(length) + time.Second - 1).UTC().Format(time.RFC3339)
			silence, outcome := map[string]*string{"until": &until, "reason": &reason}, "is silenced until "+until
			if reason == "" {
				silence["reason"] = nil
			}
			if end {
				silence, outcome = nil, "is not silenced"
			}
			encoded, err := json.Marshal(silence)
			if err == nil {
				err = cluster.client.Patch(cmd.Context(), object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"silence": %s}}`, encoded)))
			}
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), object.Name, outcome)
			}
			return err
		}),
	}
	from.config.AddFlags(cmd.Flags())
	cmd.Flags().Var(&length, "for", "How long the silence lasts, such as 90m, 2h or 3d")
	cmd.Flags().StringVar(&reason, "reason", "", "Why, for those who see it")
	cmd.Flags().BoolVar(&end, "end", false, "End the silence now")
	return cmd
}
