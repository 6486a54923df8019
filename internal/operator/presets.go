package operator

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	presetcontroller "github.com/podsteward/podsteward/internal/controller/preset"
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/controller/repair"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/webhook"
	"github.com/podsteward/podsteward/internal/webhook/inject"
	"github.com/podsteward/podsteward/internal/webhook/presetguard"
)

// addPresets adds the webhooks and controllers for presets.
func (s *shared) addPresets(ctx context.Context, registrar *registration.Registrar) error {
	if !s.PresetsEnabled {
		return nil
	}
	manager := s.manager
	recorder := manager.GetEventRecorder(v1.EventSource)
	validator := &dryrun.Validator{Client: manager.GetClient(), Namespace: s.Namespace}
	reporter := inject.NewReporter(s.publisher, s.presets.Owners, s.clock)

	injector := &inject.Injector{Catalog: s.presets, Reporter: reporter}
	guard := &presetguard.Guard{Validator: validator, Catalog: s.presets, Reserve: registrar.Reserve}
	manager.GetWebhookServer().Register(admission.InjectPath, webhook.Reviewer(injector.Review))
	manager.GetWebhookServer().Register(admission.PresetGuardPath, webhook.Reviewer(guard.Review))

	status := &presetcontroller.Controller{
		Client: manager.GetClient(), Clock: s.clock, Events: recorder, Catalog: s.presets,
		Census: s.census, Validator: validator, Registrar: registrar,
	}
	var err error
	if s.RepairEnabled {
		err = s.addRepair(status)
	}
	return errors.Join(err, s.presets.Watch(ctx, manager.GetCache()), manager.Add(reporter), status.Register(manager))
}

// addRepair adds the repair controller, which works from the status controller's censuses and reports through it.
func (s *shared) addRepair(status *presetcontroller.Controller) error {
	ledger := types.NamespacedName{Namespace: s.Namespace, Name: ledgerName}
	status.Halts = func(ctx context.Context, p *preset.Preset) ([]string, error) {
		return repair.Halts(ctx, s.manager.GetClient(), ledger, p)
	}
	controller := &repair.Controller{
		Options: s.Repair, Client: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Clock: s.clock,
		Catalog: s.presets, Census: s.census, Pods: s.pods, Ledger: ledger, Publisher: s.publisher,
	}
	return controller.Register(s.manager)
}
