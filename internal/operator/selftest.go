package operator

import (
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/controller/selftest"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/webhook"
)

// addSelfTest comes after the jobs, which say whether there are any webhooks.
func (s *shared) addSelfTest(registrar *registration.Registrar) error {
	if !registrar.HasEntries() {
		return nil
	}
	s.manager.GetWebhookServer().Register(admission.SelfTestPath, webhook.SelfTest(admission.Replica{Name: s.publisher.Instance, Version: s.Version}))
	return s.manager.Add(&selftest.Tester{Core: s.core, Namespace: s.Namespace, Clock: s.clock, Reach: s.reach})
}
