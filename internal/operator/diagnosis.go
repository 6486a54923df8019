package operator

import (
	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/controller/podwatch"
)

func (s *shared) addDiagnosis() error {
	if !s.DiagnosisEnabled {
		return nil
	}
	controller := &podwatch.Controller{
		StuckFor: s.StuckFor, Client: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Clock: clock.RealClock{},
		Owners: s.presets.Owners, Census: s.census, Pods: s.pods, Events: s.events, Publisher: s.publisher,
	}
	return controller.Register(s.manager)
}
