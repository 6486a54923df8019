package operator

import (
	"context"
	"errors"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// shared is what the jobs have in common, so that each kind is watched once.
type shared struct {
	Options
	manager ctrl.Manager
	presets *state.Presets
	census  *state.Coverage
	pods    *state.Pods
	// events runs only if a job needs it.
	events    *state.Events
	publisher *publish.Publisher
	runner    *runner.Runner
}

func share(ctx context.Context, manager ctrl.Manager, o Options) (*shared, error) {
	config := rest.CopyConfig(manager.GetConfig())
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := corev1client.NewForConfigAndClient(config, manager.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	pods, podsErr := state.NewPods(core.RESTClient())
	events, eventsErr := state.NewEvents(core.RESTClient())
	instance, err := os.Hostname()
	if err := errors.Join(podsErr, eventsErr, err); err != nil {
		return nil, err
	}
	presets := &state.Presets{Catalog: catalog.New(manager.GetCache(), manager.GetAPIReader(), o.exempt())}
	s := &shared{
		Options: o, manager: manager, presets: presets, census: state.NewCoverage(presets, pods, manager.GetAPIReader()), pods: pods, events: events,
		publisher: publish.New(manager.GetClient(), manager.GetAPIReader(), clock.RealClock{}, instance, events.In),
	}
	if o.Checks.Enabled || o.HooksEnabled {
		s.runner = &runner.Runner{Client: manager.GetClient(), Live: manager.GetAPIReader(), Clock: clock.RealClock{}, Events: events.In, Logs: logs.Reader{Pods: core}}
		err = runner.Index(ctx, manager.GetCache())
	}
	if o.DiagnosisEnabled || s.runner != nil {
		err = errors.Join(err, manager.Add(events))
	}
	return s, errors.Join(err, manager.Add(pods))
}
