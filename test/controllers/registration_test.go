package controllers

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func callsForAPod(t require.TestingT, ns *kube.Namespace) float64 {
	before := cluster.WebhookCalls(t, `type="admit"`)
	ns.Apply(podManifest("", ""), dryRun)
	return cluster.WebhookCalls(t, `type="admit"`) - before
}

func TestOnlyCoveredNamespacesReachTheWebhook(t *testing.T) {
	startOperator(t)
	covered, selected, other := cluster.NewNamespace(t, "calls=yes"), cluster.NewNamespace(t, "calls=yes"), cluster.NewNamespace(t)
	own := covered.Preset("p", "selector: {}, "+envA)
	shared := covered.Preset("cluster/p", `namespaceSelector: {matchLabels: {calls: "yes"}}, selector: {}, `+envA)

	require.Zero(t, callsForAPod(t, other))
	require.Equal(t, 1.0, callsForAPod(t, selected))
	kube.Eventually(t, func(t *assert.CollectT) { require.Equal(t, 1.0, callsForAPod(t, covered)) })

	require.NoError(t, cluster.Delete(t.Context(), own.Object))
	require.NoError(t, cluster.Delete(t.Context(), shared.Object))
	kube.Eventually(t, func(t *assert.CollectT) { require.Zero(t, callsForAPod(t, covered)) })
}

func TestPodsAreSentFromTheMomentThatAPresetIsAccepted(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	manifest := kube.PresetManifest("p", "selector: {}, "+envA)
	entries := func() string {
		return cluster.Run(t, "kubectl", "get", "mutatingwebhookconfiguration/podsteward", "--output=jsonpath={.webhooks}")
	}

	ns.Apply(manifest, dryRun)
	require.NotContains(t, entries(), ns.Name)
	ns.Apply(manifest)
	require.Contains(t, entries(), ns.Name)
	kube.Eventually(t, func(t *assert.CollectT) { require.NotContains(t, entries(), ".until-") })
}

func TestExemptNamespacesNeverReachTheWebhook(t *testing.T) {
	listed := cluster.NewNamespace(t)
	startOperator(t, "--exempt-namespaces="+listed.Name)
	ns := cluster.NewNamespace(t)
	ns.Preset("cluster/all", "namespaceSelector: {}, selector: {}, "+envA)
	require.Contains(t, kube.Env(ns.Apply(podManifest("", "")).Pod(t)), "A")

	for _, name := range []string{"kube-system", "podsteward", listed.Name} {
		exempt := cluster.In(t, name)
		exempt.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
		require.Zero(t, callsForAPod(t, exempt), name)
	}
	require.Equal(t, []string{"namespace " + listed.Name + " is exempt from podsteward, so the preset has no effect"},
		listed.Apply(kube.PresetManifest("p", "selector: {}, "+envA)).Warnings)
	listed.AwaitCondition("p", v1.ConditionReady, v1.ReasonNamespaceExempt)
}

func TestPodsStartWhileTheOperatorIsDown(t *testing.T) {
	stop := startOperator(t)
	ns := cluster.NewNamespace(t)
	ns.Preset("p", "selector: {}, "+envA)
	ns.Apply(podManifest("", ""))
	stop()
	require.Empty(t, kube.Env(ns.Apply(podManifest("", "")).Pod(t)))

	startOperator(t)
	ns.AwaitCounts("p", v1.PodCounts{Current: 1, Missed: 1})
}

func TestEditsToTheRegistrationAreUndone(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	ns.Preset("p", "selector: {}, "+envA)
	config := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "podsteward"}}
	require.NoError(t, cluster.Patch(t.Context(), config, client.RawPatch("application/merge-patch+json", []byte(`{"webhooks": null}`))))

	kube.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, cluster.Get(t.Context(), client.ObjectKeyFromObject(config), config))
		require.NotEmpty(c, config.Webhooks)
	})
}

func TestDeletedCertificateIsReplacedWithoutAGap(t *testing.T) {
	startOperator(t, "--certificate-lifetime=24s")
	ns := cluster.NewNamespace(t)
	ns.Preset("p", "selector: {}, "+envA)
	secret, key := &corev1.Secret{}, client.ObjectKey{Namespace: "podsteward", Name: "podsteward-webhook-tls"}
	require.NoError(t, cluster.Get(t.Context(), key, secret))
	first := string(secret.Data["tls.crt"])
	require.NoError(t, cluster.Delete(t.Context(), secret))

	missed := 0
	kube.Eventually(t, func(c *assert.CollectT) {
		missed += 1 - len(kube.Env(ns.Apply(podManifest("", ""), dryRun).Pod(c)))
		secret = &corev1.Secret{}
		require.NoError(c, cluster.Get(t.Context(), key, secret))
		require.NotEqual(c, first, string(secret.Data["tls.crt"]))
		require.Empty(c, secret.Data["previous-ca.crt"])
	})
	require.Zero(t, missed)
	require.Equal(t, "Helm", secret.Labels["app.kubernetes.io/managed-by"])
}

func TestAWebhookThatHangsCostsAPodOneWait(t *testing.T) {
	stop := startOperator(t)
	var labels []string
	for i := range 7 {
		labels = append(labels, fmt.Sprintf("hangs-%d=yes", i))
	}
	ns := cluster.NewNamespace(t, labels...)
	for i := range labels {
		ns.Preset(fmt.Sprint("cluster/p", i), fmt.Sprintf(`namespaceSelector: {matchLabels: {hangs-%d: "yes"}}, selector: {}, env: [{name: V%d}]`, i, i))
	}
	kube.Eventually(t, func(c *assert.CollectT) {
		require.NotContains(c, cluster.Run(c, "kubectl", "get", "mutatingwebhookconfiguration/podsteward", "--output=jsonpath={.webhooks}"), ".until-")
		require.Len(c, kube.Env(ns.Apply(podManifest("", ""), dryRun).Pod(c)), len(labels))
	})

	stop()
	// Connections are made, and never answered.
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", addresses.Webhook)
	require.NoError(t, err)
	defer silent.Close() //nolint:errcheck // Nothing was written.
	require.Equal(t, 1.0, callsForAPod(t, ns))
}

func TestSelectorsThatAProviderKeepsRewritingAreLeftAndThePlanStillTakesEffect(t *testing.T) {
	startOperator(t)
	theirs := metav1.LabelSelectorRequirement{Key: "provider.example.com/managed", Operator: metav1.LabelSelectorOpDoesNotExist}
	rewrites := 0
	// rewrite is the provider's controller.
	rewrite := func(t require.TestingT) {
		var config admissionv1.MutatingWebhookConfiguration
		require.NoError(t, cluster.Get(context.Background(), client.ObjectKey{Name: "podsteward"}, &config))
		changed := false
		for _, entry := range config.Webhooks {
			if selector := entry.NamespaceSelector; !slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == theirs.Key }) {
				selector.MatchExpressions, changed = append(selector.MatchExpressions, theirs), true
			}
		}
		if changed {
			require.NoError(t, cluster.Update(context.Background(), &config))
			rewrites++
		}
	}
	kube.Eventually(t, func(c *assert.CollectT) {
		rewrite(c)
		require.NotEmpty(c, cluster.In(t, "default").Events(c, "MutatingWebhookConfiguration/podsteward", "SelectorsRewritten"))
	})
	require.GreaterOrEqual(t, rewrites, 2, "the first edit is undone")

	ns := cluster.NewNamespace(t)
	ns.Preset("p", "selector: {}, "+envA)
	kube.Eventually(t, func(c *assert.CollectT) {
		rewrite(c)
		require.Contains(c, kube.Env(ns.Apply(podManifest("", ""), dryRun).Pod(c)), "A")
	})
}

func TestPresetsAreNotReadyWhileTheAPIServerCannotReachTheWebhook(t *testing.T) {
	elsewhere, err := kube.FreeAddresses()
	require.NoError(t, err)
	// The first self-test would pass by the last test's entries, and the next comes a minute later.
	cluster.Run(t, "kubectl", "patch", "validatingwebhookconfiguration/podsteward", "--type=merge", `--patch={"webhooks": null}`)
	stop := runOperator(t, "--webhook-url=https://"+elsewhere.Webhook)
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.PresetManifest("p", "selector: {}, "+envA))
	require.Contains(t, ns.AwaitCondition("p", v1.ConditionReady, v1.ReasonUnreachable).Message, "connection refused")
	kube.Eventually(t, func(c *assert.CollectT) {
		_, page := kube.HTTPGet(t.Context(), c, "http://"+addresses.Metrics+"/metrics")
		require.Contains(c, page, "podsteward_webhook_reachable 0")
	})

	stop()
	startOperator(t)
	ns.AwaitCondition("p", v1.ConditionReady, v1.ReasonActive)
}

func TestAFieldThatTheAPIServerDropsGetsAWarning(t *testing.T) {
	startOperator(t)
	// Its feature gate is off in each release that is tested.
	reply := cluster.NewNamespace(t).Apply(kube.PresetManifest("p", `selector: {}, sidecars: [{name: proxy, image: proxy, lifecycle: {stopSignal: SIGUSR1}}]`), dryRun)
	require.Regexp(t, `spec.sidecars\[0\].lifecycle\S*: this cluster's API server drops the field`, strings.Join(reply.Warnings, "\n"))
}

func TestWithoutItsEntryTheRequiresAnnotationCountsOnlyWherePresetsAre(t *testing.T) {
	startOperator(t, "--requires-annotation=false")
	covered, other := cluster.NewNamespace(t), cluster.NewNamespace(t)
	covered.Preset("p", "selector: {}, "+envA)
	demanding := kube.PodManifest("name: web, annotations: {"+v1.RequiresAnnotation+": absent}", "true")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, covered.TryApply(demanding, dryRun).Err, "absent")
		require.NoError(c, other.TryApply(demanding, dryRun).Err)
	})
}
