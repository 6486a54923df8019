package operator

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	hookcontroller "github.com/podsteward/podsteward/internal/controller/hook"
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/webhook"
	"github.com/podsteward/podsteward/internal/webhook/hold"
)

func (s *shared) addHooks(ctx context.Context, registrar *registration.Registrar) error {
	if !s.HooksEnabled {
		return nil
	}
	holder := &hold.Holder{Live: s.manager.GetAPIReader(), Client: s.manager.GetClient(), Clock: s.runner.Clock, Publisher: s.publisher, Reserve: registrar.ReserveStatefulSet}
	s.manager.GetWebhookServer().Register(admission.HoldPodPath, webhook.Reviewer(holder.ReviewPod))
	s.manager.GetWebhookServer().Register(admission.HoldPath, webhook.Reviewer(holder.ReviewReplicaSet))
	s.manager.GetWebhookServer().Register(admission.OptInPath, webhook.Reviewer(holder.ReviewOptIn))
	// Only the leader watches the runs.
	series := &publish.Collector{Name: "podsteward_hooks", Series: func(out publish.Scrape) {
		var runs v1.HookRunList
		if s.manager.GetClient().List(ctx, &runs, client.UnsafeDisableDeepCopy) == nil {
			out.Hooks(runs.Items)
		}
	}}
	controller := &hookcontroller.Controller{Runner: s.runner, Events: s.events, Publisher: s.publisher, IsExempt: s.presets.IsExempt}
	return errors.Join(controller.Register(s.manager), s.manager.Add(series))
}
