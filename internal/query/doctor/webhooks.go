package doctor

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/cert"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/kube/admission"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
)

var noWebhooks = Finding{Result: OK, Message: "no job that is switched on has a webhook"}

func (i *Installation) needsWebhooks() bool {
	return slices.ContainsFunc([]string{"presets", "hooks", "checks", "owner-guard"}, func(job string) bool { return i.runs(job) })
}

func (i *Installation) renewCertificate() string {
	return "once a replica leads, have it issue a new one: kubectl delete secret podsteward-webhook-tls -n " + i.Namespace
}

// checkCertificate goes by the CA, which lasts as long as the certificate. So it has no need to read the Secret.
func (i *Installation) checkCertificate() Finding {
	entries := i.webhooks.value.entries
	switch {
	case !i.needsWebhooks():
		return noWebhooks
	case len(entries) == 0:
		return Finding{Result: Unknown, Message: "no webhook is registered"}
	}
	var soonest *x509.Certificate
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		trusted, err := cert.ParseCertsPEM(entries[entry].CABundle)
		if err != nil {
			return Finding{Result: Failed, Message: "the webhook " + entry + " has no CA that can be read", Fix: "the leader writes it, so find what else writes the webhook configurations, such as a CA injector"}
		}
		if newest := slices.MaxFunc(trusted, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }); soonest == nil || newest.NotAfter.Before(soonest.NotAfter) {
			soonest = newest
		}
	}
	left := soonest.NotAfter.Sub(i.now)
	lifetime, _ := time.ParseDuration(i.flag("certificate-lifetime"))
	switch {
	case left <= 0:
		return Finding{Result: Failed, Message: "it expired " + duration.HumanDuration(-left) + " ago", Fix: i.renewCertificate()}
	case left < lifetime/6:
		return Finding{Result: Warning, Message: "it expires in " + duration.HumanDuration(left) + ", and should have been replaced by now", Fix: i.renewCertificate()}
	}
	return Finding{Result: OK, Message: "it lasts another " + duration.HumanDuration(left)}
}

// readyReplicas are those that the Service leads to.
func (i *Installation) readyReplicas() sets.Set[string] {
	ready := sets.New[string]()
	for at := range i.pods.value {
		if pod := kubepod.Slim(&i.pods.value[at]); pod.Active() && pod.Health.Ready {
			ready.Insert(pod.Name)
		}
	}
	return ready
}

func tally(tests []admission.SelfTest) (answered sets.Set[string], failed []admission.SelfTest) {
	answered = sets.New[string]()
	for _, test := range tests {
		if test.Answer != nil {
			answered.Insert(test.Answer.Name)
		} else if test.Failure != "" {
			failed = append(failed, test)
		}
	}
	return answered, failed
}

// testedEnough is true once each replica has answered, or more tests would tell no more. The Service picks one at
// random for each, and a failure may take seconds.
func (i *Installation) testedEnough() bool {
	tests, ready := i.tests.value, i.readyReplicas()
	answered, failed := tally(tests)
	switch {
	case len(tests) == 0:
		return false
	case len(answered)+len(failed) == 0, len(failed) >= 3, len(tests) >= 12*len(ready):
		return true
	}
	return answered.IsSuperset(ready)
}

// sameWay reports whether two webhooks differ at most in their paths.
func sameWay(a, b admissionv1.WebhookClientConfig) bool {
	address := func(c admissionv1.WebhookClientConfig) string {
		if s := c.Service; s != nil {
			return fmt.Sprint(s.Namespace, "/", s.Name, ":", ptr.Deref(s.Port, 0))
		}
		url := ptr.Deref(c.URL, "")
		return url[:strings.LastIndex(url, "/")+1]
	}
	return address(a) == address(b) && bytes.Equal(a.CABundle, b.CABundle)
}

func (i *Installation) checkWebhooks() Finding {
	entries := i.webhooks.value.entries
	tested, testable := entries[admission.SelfTestEntry]
	switch missing := i.webhooks.value.missing; {
	case len(missing) > 0:
		return Finding{Result: Failed, Message: "there is no " + strings.Join(missing, " or ") + " " + name, Fix: restore}
	case !i.needsWebhooks():
		return noWebhooks
	case len(entries) == 0:
		return Finding{Result: Failed, Message: "no leader has registered them", Fix: i.logsCommand()}
	case !testable:
		return Finding{Result: Unknown, Message: "this operator has no self-test", Fix: "upgrade it"}
	}
	answered, failed := tally(i.tests.value)
	silent := sets.List(i.readyReplicas().Difference(answered))
	switch {
	case len(failed) > 0 && len(answered) > 0:
		return Finding{Result: Failed, Message: "the API server reaches " + text.Some(sets.List(answered), 3) + ", but other calls fail: " + failed[0].Failure, Fix: i.remove(failed[0].Obstacle())}
	case len(failed) > 0:
		return Finding{Result: Failed, Message: "the API server cannot reach them: " + failed[0].Failure, Fix: i.remove(failed[0].Obstacle())}
	case len(answered) == 0:
		return Finding{
			Result: Unknown, Message: "the API server has not called " + admission.SelfTestEntry,
			Fix: "see whether its selectors were changed: kubectl describe validatingwebhookconfiguration " + name,
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		if !sameWay(entries[entry], tested) {
			return Finding{Result: Failed, Message: "the webhook " + entry + " has another address or CA than the self-test, which passed", Fix: "the leader writes both, so find what else writes the webhook configurations"}
		}
	}
	if fault := i.serviceFault(); fault != "" {
		return Finding{Result: Warning, Message: "the API server reaches them, but " + fault, Fix: i.restoreService()}
	}
	if len(silent) > 0 {
		return Finding{Result: Warning, Message: "the API server reaches them, but no call went to " + text.Some(silent, 3), Fix: "kubectl get endpointslices -n " + i.Namespace}
	}
	return Finding{Result: OK, Message: fmt.Sprintf("the API server reaches %s, and all %d webhooks have that address and CA", text.Count(len(answered), "replica"), len(entries))}
}

// remove says how to get an obstacle out of the way.
func (i *Installation) remove(obstacle admission.Obstacle) string {
	_, port, _ := strings.Cut(i.flag("webhook-bind-address"), ":")
	port = cmp.Or(port, "9443")
	network := "let the control plane reach TCP port " + port + " of the operator's pods, in firewalls and NetworkPolicies. " +
		"On a private GKE cluster, ports.webhook=10250 is open already. Where it has no route to pods, as on EKS with an overlay network, set hostNetwork=true"
	if i.deployment.value.Spec.Template.Spec.HostNetwork {
		network = "let the control plane reach TCP port " + port + " of the operator's nodes"
	}
	switch ready, fault := len(i.readyReplicas()), i.serviceFault(); {
	case ready == 0:
		return i.whyCommand()
	case fault != "":
		return fault + ": " + i.restoreService()
	case obstacle == admission.NoService, obstacle == admission.NoReplica:
		return "the Service " + name + " is missing, or does not select the replicas: " + restore
	case obstacle == admission.Certificate:
		return "check that the Service " + name + " leads to the replicas. If it does, " + i.renewCertificate()
	case obstacle == admission.WrongPort:
		return "check that port 443 of the Service " + name + " selects the replicas and has the targetPort webhook, and that no service mesh takes the replicas' port " + port + ". If both hold, " + network
	case obstacle == admission.Network:
		return network
	}
	return i.logsCommand()
}
