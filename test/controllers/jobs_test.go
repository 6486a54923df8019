package controllers

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func upgradeChart(t *testing.T, values ...string) {
	t.Helper()
	cluster.Run(t, "helm", "upgrade", "podsteward", kube.Chart, "--namespace=podsteward", "--reset-values", "--set="+strings.Join(values, ","))
}

// Repair is tested with presets, which it cannot be without.
func TestEachJobWorksWithOnlyItsOwnRoleAndWebhooks(t *testing.T) {
	jobs := map[string]struct {
		role, webhooks string
		try            func(*testing.T, *kube.Namespace)
	}{
		"presets": {"presets", "preset-guard requires self-test", func(t *testing.T, ns *kube.Namespace) {
			ns.Preset("p", "selector: {}, "+envA)
			kube.Eventually(t, func(c *assert.CollectT) {
				require.Contains(c, kube.Env(ns.Apply(podManifest("", ""), dryRun).Pod(c)), "A")
			})
		}},
		"diagnosis": {"diagnosis", "", func(t *testing.T, ns *kube.Namespace) {
			ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
			newApp(t, ns, "Deployment", "web", noImage)
			ns.AwaitWatch("w", v1.ConditionDegraded, "ImageNotFound")
		}},
		"checks": {"checks", "check-guard self-test", func(t *testing.T, ns *kube.Namespace) {
			ns.Apply(kube.Manifest("SyntheticCheck", "c", "once: true, "+checker))
			exit(t, ns.AwaitChecker("c", 1), 0)
			ns.AwaitNone("pods")
		}},
		"hooks": {"hooks", "hold.hooks opt-in-and-recreate.hooks opt-in-statefulset.hooks opt-in.hooks self-test superseded.hooks", func(t *testing.T, ns *kube.Namespace) {
			ns.Apply(kube.Manifest("RolloutHook", "h", "pre: [{name: a, command: [a]}]"))
			ns.Apply(workloadManifest("Deployment", "web", "annotations: {podsteward.io/hooks: h}"))
			ns.AwaitEvent("Deployment/web", "HookStarted", "")
			ns.Run(t, "kubectl", "wait", "hookruns", "--all", "--namespace", ns.Name, "--for=jsonpath={.status.steps[0].tries[0].podUID}", "--timeout=2m")
		}},
		"ownerGuard": {"owner-guard", "owner-guard self-test", func(t *testing.T, ns *kube.Namespace) {
			bad := configMap("c", refTo(ns.Apply(configMap("owner")), "uid: ", "uid: old-"))
			kube.Eventually(t, func(c *assert.CollectT) { require.Len(c, ns.Apply(bad, dryRun).Warnings, 1) })
		}},
		"retention": {"retention", "", func(t *testing.T, ns *kube.Namespace) {
			setStatus(t, ns.Apply(podManifest("", "")), succeeded)
			ns.Apply(kube.Manifest("PodRetention", "r", "keepSucceeded: 0, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "+ns.Name+"}}"))
			ns.AwaitNone("pods")
		}},
	}
	t.Cleanup(func() { upgradeChart(t, "replicas=2") })
	names := func(t require.TestingT, types, path string) string {
		listed := cluster.Run(t, "kubectl", "get", types, "--selector=app.kubernetes.io/name=podsteward", "--output=jsonpath={.items[*]"+path+".name}")
		return strings.Join(slices.Sorted(strings.FieldsSeq(strings.NewReplacer("podsteward-", "", ".podsteward.io", "").Replace(listed))), " ")
	}
	for name, job := range jobs {
		t.Run(name, func(t *testing.T) {
			var values []string
			for other := range jobs {
				values = append(values, other+".enabled="+strconv.FormatBool(other == name))
			}
			upgradeChart(t, append(values, "repair.enabled=false")...)
			require.ElementsMatch(t, []string{"operator", "owners", job.role}, strings.Fields(names(t, "clusterrolebindings", ".metadata")))

			args := strings.Fields(cluster.Run(t, "kubectl", "get", "deploy/podsteward", "--namespace=podsteward", "--output=jsonpath={.spec.template.spec.containers[0].args[1:]}"))
			var watchesAllPods atomic.Bool
			observe(t, func(request *http.Request) error {
				if request.URL.Path == "/api/v1/pods" && !request.URL.Query().Has("labelSelector") {
					watchesAllPods.Store(true)
				}
				return nil
			})
			// The log level is the command's own flag, no call has to move to another replica, and the test has its own ports.
			runOperator(t, slices.DeleteFunc(args, func(arg string) bool {
				return strings.HasPrefix(arg, "--log-level=") || strings.HasPrefix(arg, "--shutdown-delay=") || strings.Contains(arg, "-bind-address=")
			})...)
			kube.Eventually(t, func(c *assert.CollectT) {
				status, _ := kube.HTTPGet(t.Context(), c, "http://"+addresses.Health+"/readyz")
				require.Equal(c, http.StatusOK, status)
				require.Equal(c, job.webhooks, names(c, "mutatingwebhookconfigurations,validatingwebhookconfigurations", ".webhooks[*]"))
			})
			job.try(t, cluster.NewNamespace(t))
			require.Equal(t, slices.Contains([]string{"presets", "diagnosis", "retention"}, name), watchesAllPods.Load())
		})
	}
}

func TestTheChartRefusesValuesThatItDoesNotKnow(t *testing.T) {
	for _, value := range []string{"repair.dryrun=true", "repair.enabled=no", "repair.failingAfter=5", "ownerGuard.resources={secrets}", "flowControl.shares=101", "hooks=null",
		"notify.webhook.url=hooks.example.com", "notify.labels={severity}", "image.digest=abc", "ports.webhook=443", "ports.web=9000"} {
		_, err := cluster.Try("helm", "template", kube.Chart, "--set", value)
		require.ErrorContains(t, err, "schema", value)
	}
	rendered := cluster.Run(t, "helm", "template", kube.Chart, "--set=monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true")
	require.Regexp(t, `(?s)alert: PodstewardIncident.*alert: PodsStuck.*\{\{ \$labels.cause \}\}`, rendered)
	rendered = cluster.Run(t, "helm", "template", kube.Chart, "--set=monitoring.alerts=true,monitoring.symptomAlerts=false,notify.alertmanager.url=http://alerts")
	require.Contains(t, rendered, "alert: PodstewardHasNoLeader")
	require.NotRegexp(t, "alert: (PodstewardIncident|PodsStuck)", rendered)
}
