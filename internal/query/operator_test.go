package query

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/query/why"
)

func TestStatusSaysWhenTheOperatorIsGoneOrCannotTell(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	named := metav1.ObjectMeta{Namespace: "ops", Name: installation}
	empty := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: installation}}
	registered := empty.DeepCopy()
	registered.Webhooks = []admissionv1.ValidatingWebhook{{ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "ops"}}}}
	lease := func(holder string, age time.Duration) client.Object {
		return &coordinationv1.Lease{ObjectMeta: named, Spec: coordinationv1.LeaseSpec{HolderIdentity: &holder, RenewTime: new(metav1.NewMicroTime(now.Add(-age)))}}
	}
	failing := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "podsteward-incidents"}, Data: map[string]string{
		"receivers.json": `{"alertmanager": {}, "webhook": {"error": "it answered 404", "failingSince": "2030-01-01T11:50:00Z", "dropped": 2}}`,
	}}
	check := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "c", CreationTimestamp: metav1.NewTime(now)}, Spec: v1.SyntheticCheckSpec{Suspend: true}}
	for name, test := range map[string]struct {
		objects []client.Object
		want    string
	}{
		"working":          {[]client.Object{registered, lease("a", 2*time.Second)}, ""},
		"changing leader":  {[]client.Object{registered, lease("", 2*time.Second)}, ""},
		"with no election": {[]client.Object{registered}, ""},
		"never used":       {nil, ""},
		"dead":             {[]client.Object{registered, lease("a", 5*time.Minute)}, "^Critical OperatorDown no replica has led for 5m, .* kubectl get deployments,pods -n ops$"},
		"scaled to zero":   {[]client.Object{registered, lease("", 15*time.Second)}, "^Critical OperatorDown no replica has led for 15s"},
		"never started":    {[]client.Object{empty}, "^Critical OperatorDown no replica has started"},
		"uninstalled":      {[]client.Object{check}, "^Critical OperatorDown it is not installed"},
		"a receiver fails": {[]client.Object{registered, lease("a", 0), failing}, "^Degraded ReceiverFailing it answered 404; no notice has reached it for 10m, and 2 notices will not"},
	} {
		cluster := fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(test.objects...).Build()
		o, err := Glance(t.Context(), why.Question{Scope: evidence.Scope{Reader: cluster, Namespace: "shop"}, Clock: clocktesting.NewFakePassiveClock(now)})
		require.NoError(t, err)
		if problems := o.Problems(); test.want == "" {
			require.Empty(t, problems, name)
		} else {
			require.Len(t, problems, 1, name)
			require.Regexp(t, test.want, string(problems[0].Severity)+" "+problems[0].Reason+" "+problems[0].Message+" "+problems[0].Next, name)
		}
	}
}
