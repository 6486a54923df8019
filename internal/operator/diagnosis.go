package operator

import (
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/podsteward/podsteward/internal/controller/podwatch"
	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/state"
)

func (s *shared) addDiagnosis() error {
	if !s.DiagnosisEnabled {
		return nil
	}
	controller := &podwatch.Controller{StuckFor: s.StuckFor, Clock: s.clock, Publisher: s.publisher, Broken: s.broken, Reports: s.reports, Evidence: s.roots.Evidence, Roots: *s.roots}
	return controller.Register(s.manager)
}

func (s *shared) newRoots() *state.Roots {
	roots := &state.Roots{Reader: s.kinds, CustomKinds: s.customKinds, Evidence: &state.Evidence{
		Cached: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Owners: s.presets.Owners, Pods: s.pods, Events: s.events, Coverage: s.coverage,
		Workloads: cache.NewExpiringWithClock(s.clock),
	}}
	if s.DiagnosisLogs {
		roots.Logs = s.logs.Lines
	}
	return roots
}

// customKinds passes over those that are not installed.
func (s *shared) customKinds() (kinds []ownership.Kind, errs error) {
	mapper := s.manager.GetRESTMapper()
	for _, resource := range s.DiagnosisResources {
		var mapping *meta.RESTMapping
		kind, err := mapper.KindFor(schema.ParseGroupResource(resource).WithVersion(""))
		if err == nil {
			mapping, err = mapper.RESTMapping(kind.GroupKind(), kind.Version)
		}
		if err == nil {
			kinds = append(kinds, ownership.Kind{GroupVersionKind: kind, Namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace})
		} else if !meta.IsNoMatchError(err) {
			errs = errors.Join(errs, err)
		}
	}
	return kinds, errs
}
