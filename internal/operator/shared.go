package operator

import (
	"cmp"
	"context"
	"errors"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/kinds"
	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// shared is what the jobs have in common, so that each kind is watched once. A watch runs only if a job needs it.
type shared struct {
	Options
	manager ctrl.Manager
	clock   clock.Clock
	core    rest.Interface
	// kinds reads owners of any kind.
	kinds     *kinds.Cache
	presets   *state.Presets
	coverage  *state.Coverage
	pods      *state.Pods
	events    *state.Events
	publisher *publish.Publisher
	runner    *runner.Runner
	logs      logs.Reader
	reports   *state.Reports
	reach     *state.Reach
	// broken and roots are nil if diagnosis is off.
	broken *state.Broken
	roots  *state.Roots
}

func newShared(ctx context.Context, manager ctrl.Manager, o Options, clock clock.Clock) (*shared, error) {
	config := rest.CopyConfig(manager.GetConfig())
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := corev1client.NewForConfigAndClient(config, manager.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	pods := state.NewPods(core.RESTClient())
	events, eventsErr := state.NewEvents(core.RESTClient())
	// On the host's network, a pod has the name of its node.
	host, err := os.Hostname()
	instance := cmp.Or(os.Getenv("POD_NAME"), host)
	if err := errors.Join(eventsErr, err); err != nil {
		return nil, err
	}
	served := kinds.NewCache(manager.GetConfig(), client.Options{Scheme: manager.GetScheme(), HTTPClient: manager.GetHTTPClient()}, clock)
	presets := &state.Presets{Catalog: catalog.New(manager.GetCache(), served, o.exempt())}
	s := &shared{
		Options: o, manager: manager, clock: clock, core: core.RESTClient(), kinds: served, presets: presets, coverage: state.NewCoverage(presets, pods), pods: pods, events: events,
		publisher: publish.New(manager.GetClient(), manager.GetAPIReader(), clock, instance, events.In), logs: logs.Reader{Pods: core}, reports: state.NewReports(), reach: &state.Reach{},
	}
	if o.DiagnosisEnabled {
		s.broken, s.roots = state.NewBroken(), s.newRoots()
	}
	if o.Checks.Enabled || o.HooksEnabled {
		s.runner = &runner.Runner{Client: manager.GetClient(), Live: manager.GetAPIReader(), Clock: clock, Events: events.In, Logs: s.logs}
		err = runner.Index(ctx, manager.GetCache())
	}
	if o.DiagnosisEnabled || s.runner != nil {
		err = errors.Join(err, manager.Add(events))
	}
	if o.watchesPods() {
		err = errors.Join(err, manager.Add(pods))
	}
	if o.watchesPods() || o.OwnerGuard.Enabled {
		err = errors.Join(err, manager.Add(served))
	}
	return s, err
}
