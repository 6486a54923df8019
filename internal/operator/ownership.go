package operator

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/controller/retention"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/webhook"
	"github.com/podsteward/podsteward/internal/webhook/ownerguard"
)

func (s *shared) addOwnerGuard(ctx context.Context, registrar *registration.Registrar) error {
	if !s.OwnerGuard.Enabled {
		return nil
	}
	for _, name := range s.OwnerGuard.Resources {
		resource := schema.ParseGroupResource(name)
		if len(validation.IsDNS1123Subdomain(name)) > 0 || strings.HasPrefix(name+".", "secrets.") {
			return fmt.Errorf("--owner-guard-resources takes names such as deployments.apps, and never secrets or *; not %q", name)
		}
		registrar.Guarded = append(registrar.Guarded, resource)
	}
	lookup, err := ownerguard.NewLookup(ctx, s.manager.GetCache(), s.kinds, s.clock)
	guard := &ownerguard.Guard{Lookup: lookup, Publisher: s.publisher, Refuse: s.OwnerGuard.Refuse}
	s.manager.GetWebhookServer().Register(admission.OwnerGuardPath, webhook.Reviewer(guard.Review))
	return err
}

func (s *shared) addRetention() error {
	if !s.RetentionEnabled {
		return nil
	}
	controller := &retention.Controller{
		PodsPerMinute: s.RetentionPodsPerMinute, Client: s.manager.GetClient(), Live: s.kinds, Clock: s.clock,
		Catalog: s.presets, Pods: s.pods, Publisher: s.publisher,
	}
	return controller.Register(s.manager)
}
