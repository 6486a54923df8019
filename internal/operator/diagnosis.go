package operator

import (
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/podsteward/podsteward/internal/controller/podwatch"
	"github.com/podsteward/podsteward/internal/state"
)

func (s *shared) addDiagnosis() error {
	if !s.DiagnosisEnabled {
		return nil
	}
	controller := &podwatch.Controller{
		StuckFor: s.StuckFor, Clock: s.clock, Publisher: s.publisher, Evidence: &state.Evidence{
			Cached: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Owners: s.presets.Owners, Pods: s.pods, Events: s.events, Coverage: s.coverage,
			Workloads: cache.NewExpiringWithClock(s.clock),
		},
	}
	return controller.Register(s.manager)
}
