package operator

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/utils/clock"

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
	config := rest.CopyConfig(s.manager.GetConfig())
	config.Timeout = admission.Timeout
	served, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	lookout, err := ownerguard.NewLookout(ctx, s.manager.GetCache(), s.manager.GetAPIReader(), served)
	guard := &ownerguard.Guard{Lookout: lookout, Publisher: s.publisher, Refuse: s.OwnerGuard.Refuse, Events: flowcontrol.NewTokenBucketPassiveRateLimiter(1, 50)}
	s.manager.GetWebhookServer().Register(admission.OwnerGuardPath, webhook.Reviewer(guard.Review))
	return err
}

func (s *shared) addRetention() error {
	if !s.RetentionEnabled {
		return nil
	}
	controller := &retention.Controller{
		PodsPerMinute: s.RetentionPodsPerMinute, Client: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Clock: clock.RealClock{},
		Catalog: s.presets, Pods: s.pods, Publisher: s.publisher,
	}
	return controller.Register(s.manager)
}
