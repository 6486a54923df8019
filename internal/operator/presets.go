package operator

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/cluster/ledger"
	"github.com/podsteward/podsteward/internal/controller/coverage"
	presetcontroller "github.com/podsteward/podsteward/internal/controller/preset"
	"github.com/podsteward/podsteward/internal/controller/probation"
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/kube/admission"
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
	validator := &dryrun.Validator{Client: manager.GetClient(), Live: manager.GetAPIReader(), Namespace: s.Namespace}
	reporter := inject.NewReporter(s.publisher, s.presets.Owners, s.clock)

	injector := &inject.Injector{Catalog: s.presets, Reporter: reporter}
	guard := &presetguard.Guard{Validator: validator, Catalog: s.presets, Reserve: registrar.Reserve, OverLimit: registrar.OverLimit}
	manager.GetWebhookServer().Register(admission.InjectPath, webhook.Reviewer(injector.Review).ExceptTrials())
	manager.GetWebhookServer().Register(admission.EphemeralPath, webhook.Reviewer(injector.ReviewEphemeral))
	manager.GetWebhookServer().Register(admission.PresetGuardPath, webhook.Reviewer(guard.Review))

	counter := &coverage.Controller{Live: manager.GetAPIReader(), Presets: s.presets, Pods: s.pods, Coverage: s.coverage}
	status := &presetcontroller.Controller{
		Client: manager.GetClient(), Clock: s.clock, Publisher: s.publisher, Presets: s.presets,
		Coverage: s.coverage, Validator: validator, Reach: s.reach, Registered: registrar.Registered, OverLimit: registrar.OverLimit, Broken: s.broken,
		Rollouts: &presetcontroller.Rollouts{
			Live: s.kinds, DryRuns: manager.GetClient(), Presets: s.presets, Pods: s.pods, Events: s.events, Repairs: s.RepairEnabled && !s.Repair.DryRun,
		},
	}
	if s.DiagnosisEnabled && s.DiagnosisLogs {
		status.Rollouts.Logs = s.logs.Lines
	}
	gates := &probation.Controller{Clock: s.clock, Pods: s.pods, Publisher: s.publisher}
	var err error
	if s.RepairEnabled {
		status.Ledger = &ledger.Store{Client: manager.GetClient(), Key: types.NamespacedName{Namespace: s.Namespace, Name: ledgerName}}
		err = s.addRepair(status.Ledger)
	}
	return errors.Join(err, s.presets.Watch(ctx, manager.GetCache()), manager.Add(reporter), counter.Register(manager), status.Register(manager), gates.Register(manager))
}
