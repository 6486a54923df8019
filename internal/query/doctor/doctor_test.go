package doctor

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/util/cert"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func ca(t *testing.T, left time.Duration) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: now.Add(left)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	pem, err := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	require.NoError(t, err)
	return pem
}

func answers(names ...string) (tests []admission.SelfTest) {
	for _, replica := range names {
		tests = append(tests, admission.SelfTest{Answer: &admission.Replica{Name: replica, Version: "1.0.0"}})
	}
	return tests
}

func (i *Installation) trust(bundle []byte, entries ...string) {
	for _, entry := range entries {
		i.webhooks.value.entries[entry] = admissionv1.WebhookClientConfig{CABundle: bundle, Service: &admissionv1.ServiceReference{Name: name, Path: &entry}}
	}
}

func (i *Installation) give(args ...string) {
	container := &i.deployment.value.Spec.Template.Spec.Containers[0]
	container.Args = append(container.Args, args...)
}

func healthy(t *testing.T) *Installation {
	i := &Installation{Namespace: "ops", now: now, version: "v1.0.0", kubernetes: "v1.30.4-gke.100"}
	i.deployment.value = &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app.kubernetes.io/version": "1.0.0"}},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(2)), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: make([]corev1.Container, 1)}}},
		Status:     appsv1.DeploymentStatus{Replicas: 2, ReadyReplicas: 2, UpdatedReplicas: 2},
	}
	i.deployment.value.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "webhook", ContainerPort: 9555}}
	i.service = &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 443, TargetPort: intstr.FromString("webhook")}}}}
	i.give("--certificate-lifetime=600h", "--webhook-bind-address=:9555")
	for _, replica := range []string{"a", "b"} {
		i.pods.value = append(i.pods.value, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: replica}, Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		})
	}
	i.lease.value = &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: new("a_1"), RenewTime: new(metav1.NewMicroTime(now)), LeaseDurationSeconds: new(int32(15))}}
	i.webhooks.value.entries, i.tests.value = map[string]admissionv1.WebhookClientConfig{}, answers("a", "b")
	i.trust(ca(t, 300*time.Hour), admission.SelfTestEntry, "presets")
	return i
}

func TestEachFaultFailsItsOwnCheckWithAFix(t *testing.T) {
	fails := func(failure string) func(*Installation) {
		return func(i *Installation) { i.tests.value = []admission.SelfTest{{Failure: failure}} }
	}
	lacksARight := func(i *Installation) {
		needed, _ := i.neededRights()
		i.rights.value.denied = slices.DeleteFunc(needed, func(r right) bool { return r.Subresource != "eviction" })
	}
	for name, c := range map[string]struct {
		breaks        func(*Installation)
		results, says string
	}{
		"nothing":              {func(*Installation) {}, "", ""},
		"not installed":        {func(i *Installation) { i.deployment.value = nil }, "Replicas Failed", "in namespace ops"},
		"in another namespace": {func(i *Installation) { i.deployment.value, i.home.value = nil, "infra" }, "Replicas Failed", "installed in infra"},
		"perhaps in another":   {func(i *Installation) { i.deployment.value, i.home.err = nil, errors.New("forbidden") }, "Replicas Unknown", "with -n"},
		"a deleted Deployment": {func(i *Installation) { i.deployment.value, i.home.value = nil, "ops" }, "Replicas Failed", "helm upgrade"},
		"the Service's selector": {func(i *Installation) {
			fails("connection refused")(i)
			i.service.Spec.Selector = map[string]string{"a": "b"}
		}, "Webhooks Failed", "spec.selector"},
		"the Service's port": {func(i *Installation) { fails("i/o timeout")(i); i.service.Spec.Ports[0].Port = 8443 }, "Webhooks Failed", "no port 443"},
		"another of its ports": {func(i *Installation) {
			i.service.Spec.Ports = append(i.service.Spec.Ports, corev1.ServicePort{Port: 80, TargetPort: intstr.FromInt32(9)})
		}, "Webhooks Warning", "targetPort 9,"},
		"an old cluster":     {func(i *Installation) { i.kubernetes = "v1.29.9" }, "Kubernetes Failed", "1.30"},
		"a CRD":              {func(i *Installation) { i.missingKinds.value = []string{"Reload"} }, "CRDs Failed", "Reload"},
		"a right":            {lacksARight, "Rights Failed", "may not create pods/eviction restore the ClusterRole podsteward-repair"},
		"another's right":    {func(i *Installation) { lacksARight(i); i.version = "2.0.0" }, "Rights Warning, Version Warning", "no need to"},
		"the user's right":   {func(i *Installation) { i.rights.err = errors.New("forbidden") }, "Rights Unknown", "forbidden"},
		"a policy":           {func(i *Installation) { i.missingPolicies.value = []string{"podsteward-authors"} }, "Policies Failed", "podsteward-authors"},
		"one replica":        {func(i *Installation) { i.deployment.value.Status.ReadyReplicas = 1 }, "Replicas Warning", "why deploy/podsteward -n ops"},
		"scaled to zero":     {func(i *Installation) { i.deployment.value.Spec.Replicas = new(int32(0)) }, "Replicas Failed", "scaled to zero"},
		"no leader":          {func(i *Installation) { i.now = now.Add(time.Minute) }, "Leader Failed", "for 60s"},
		"a change of leader": {func(i *Installation) { i.now = now.Add(20 * time.Second) }, "Leader Warning", "try again"},
		"an expired CA":      {func(i *Installation) { i.trust(ca(t, -time.Hour), admission.SelfTestEntry, "presets") }, "Certificate Failed", "delete secret"},
		"an overdue CA":      {func(i *Installation) { i.trust(ca(t, 50*time.Hour), admission.SelfTestEntry, "presets") }, "Certificate Warning", "2d2h"},
		"a rotation": {func(i *Installation) {
			i.trust(append(ca(t, time.Hour), ca(t, 600*time.Hour)...), admission.SelfTestEntry, "presets")
		}, "", ""},
		"one webhook's CA": {func(i *Installation) { i.trust(ca(t, 300*time.Hour), "presets") }, "Webhooks Failed", "the webhook presets has another"},
		"a configuration":  {func(i *Installation) { i.webhooks.value.missing = []string{"MutatingWebhookConfiguration"} }, "Webhooks Failed", "helm upgrade"},
		"a firewall":       {fails("context deadline exceeded"), "Webhooks Failed", "port 9555 of the operator's pods"},
		"a node's firewall": {func(i *Installation) {
			fails("i/o timeout")(i)
			i.deployment.value.Spec.Template.Spec.HostNetwork = true
		}, "Webhooks Failed", "of the operator's nodes"},
		"a wrong port":       {fails("connection refused"), "Webhooks Failed", "targetPort"},
		"no replica answers": {func(i *Installation) { fails("connection refused")(i); i.pods.value = nil }, "Webhooks Failed", "why deploy/podsteward"},
		"one is cut off": {func(i *Installation) {
			i.tests.value = append(answers("a"), admission.SelfTest{Failure: "i/o timeout"})
		}, "Webhooks Failed", "reaches a, but"},
		"one gets no calls": {func(i *Installation) { i.tests.value = answers("a", "a") }, "Webhooks Warning", "no call went to b"},
		"no self-test":      {func(i *Installation) { delete(i.webhooks.value.entries, admission.SelfTestEntry) }, "Webhooks Unknown", "upgrade"},
		"no job has webhooks": {func(i *Installation) {
			i.give("--presets=false", "--hooks=false", "--checks=false", "--owner-guard=false")
			i.webhooks.value.entries = nil
		}, "", ""},
		"two versions": {func(i *Installation) { i.tests.value[0].Answer.Version = "0.9.0" }, "Version Warning", "0.9.0, 1.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			i := healthy(t)
			c.breaks(i)
			var results, said []string
			for _, f := range i.Examine() {
				if f.Result != OK {
					results, said = append(results, f.Check+" "+string(f.Result)), append(said, f.Message, f.Fix)
					assert.True(t, f.Fix != "" || f.Result == Unknown)
				}
			}
			assert.Equal(t, c.results, strings.Join(results, ", "))
			assert.Contains(t, strings.Join(said, " "), c.says)
		})
	}
}

func TestOnlyTheRolesOfJobsThatAreOnAreNeeded(t *testing.T) {
	rolesWith := func(args ...string) (roles []string) {
		i := healthy(t)
		i.give(args...)
		needed, err := i.neededRights()
		require.NoError(t, err)
		for _, r := range needed {
			kind, role, _ := strings.Cut(r.role, " ")
			require.Equal(t, map[string]string{"Role": "ops"}[kind], r.Namespace)
			roles = append(roles, role)
		}
		return slices.Compact(slices.Sorted(slices.Values(roles)))
	}
	assert.Len(t, rolesWith(), len(jobsOf))
	assert.NotContains(t, rolesWith("--repair-dry-run=true"), "podsteward-repair")
	assert.Equal(t, []string{"podsteward", "podsteward-diagnosis", "podsteward-operator"},
		rolesWith("--presets=false", "--checks=false", "--hooks=false", "--owner-guard=false", "--retention=false"))
}

func TestTestsGoOnUntilEachReplicaHasAnswered(t *testing.T) {
	failure := []admission.SelfTest{{Failure: "timeout"}}
	for _, c := range []struct {
		tests  []admission.SelfTest
		enough bool
	}{
		{nil, false}, {answers("a", "a"), false}, {answers("a", "b"), true}, {slices.Repeat(answers("a"), 24), true},
		{failure, false}, {slices.Repeat(failure, 3), true}, {make([]admission.SelfTest, 1), true},
	} {
		i := healthy(t)
		i.tests.value = c.tests
		assert.Equal(t, c.enough, i.testedEnough(), c.tests)
	}
}
