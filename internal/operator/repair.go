package operator

import (
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/podsteward/podsteward/internal/cluster/contents"
	"github.com/podsteward/podsteward/internal/cluster/ledger"
	"github.com/podsteward/podsteward/internal/controller/reload"
	"github.com/podsteward/podsteward/internal/controller/repair"
	"github.com/podsteward/podsteward/internal/state"
)

// addRepair adds the controller that replaces pods, and the one that asks it to for reloads.
func (s *shared) addRepair(store *ledger.Store) error {
	manager, restarts := s.manager, state.NewRestarts()
	reader := &contents.Reader{Live: manager.GetAPIReader(), SecretNamespaces: s.Reload.SecretNamespaces}
	err := (&repair.Controller{
		Options: s.Repair, Client: manager.GetClient(), Live: manager.GetAPIReader(), Clock: s.clock,
		Presets: s.presets, Coverage: s.coverage, Pods: s.pods, Ledger: store, Publisher: s.publisher, Restarts: restarts, Contents: reader,
	}).Register(manager)
	if !s.Reload.Enabled {
		return err
	}
	versions, clientErr := metadata.NewForConfigAndClient(manager.GetConfig(), manager.GetHTTPClient())
	return errors.Join(err, clientErr, (&reload.Controller{
		AsReloader: s.Reload.AsReloader, HasherSecret: types.NamespacedName{Namespace: s.Namespace, Name: hasherName},
		Client: manager.GetClient(), Clock: s.clock, Contents: reader, Presets: s.presets, Pods: s.pods,
		Sources: &state.Sources{Client: versions}, Restarts: restarts, Publisher: s.publisher,
	}).Register(manager))
}
