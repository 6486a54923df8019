package root_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/query/restart"
)

// A restartCase changes the healthy cluster under its running pods, and asks about namespace shop.
type restartCase struct {
	given func(*cluster)
	drain string
	// admit is the API server's admission. Without it, the user may make no dry run.
	admit func(*cluster, *corev1.Pod) error
	// roots has each as "Cause Object Certainty", and items each as "pod Result" if they are given.
	roots, items []string
	// says is in the roots' texts, and warns in the warnings.
	says, warns string
}

type restartCases map[string]restartCase

func (cases restartCases) run(t *testing.T) {
	for name, one := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := healthy(t)
			if one.given != nil {
				one.given(c)
			}
			q := restart.Question{Clock: clocktesting.NewFakePassiveClock(now), Node: one.drain, Writer: admitter{c: c, admit: one.admit}}
			q.Reader, q.Namespace = server{c.saved(c.build()), c.unreadable}, "shop"
			answer, err := restart.Ask(t.Context(), q)
			require.NoError(t, err)
			var roots, items []string
			for _, r := range answer.Roots {
				roots = append(roots, fmt.Sprint(r.Cause, " ", r.Object, " ", r.Certainty))
				assert.NotEmpty(t, r.Fix)
			}
			for _, item := range answer.Items {
				items = append(items, fmt.Sprint(item.Pod, " ", item.Result))
			}
			assert.ElementsMatch(t, one.roots, roots, c.encode(answer))
			if one.items != nil {
				assert.Equal(t, one.items, items)
			}
			assert.Contains(t, c.encode(answer.Roots), one.says)
			assert.Contains(t, strings.Join(answer.Warnings, "\n"), one.warns)
		})
	}
}

// An admitter answers dry runs, and fails the test on any other write.
type admitter struct {
	client.Writer
	c     *cluster
	admit func(*cluster, *corev1.Pod) error
}

func (a admitter) Create(_ context.Context, object client.Object, options ...client.CreateOption) error {
	if review, isReview := object.(*authorizationv1.SelfSubjectAccessReview); isReview {
		review.Status.Allowed = a.admit != nil
		return nil
	}
	assert.True(a.c.t, slices.Contains(options, client.CreateOption(client.DryRunAll)))
	if pod := object.(*corev1.Pod); pod.Labels["app"] == "web" {
		return a.admit(a.c, pod)
	}
	return nil
}

func forbids(message string) func(*cluster, *corev1.Pod) error {
	return func(_ *cluster, pod *corev1.Pod) error {
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name, errors.New(message))
	}
}

const (
	readsSecret  = `env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}]`
	meshInjector = `webhooks: [{name: inject.mesh.example, rules: [{resources: [pods]}]}]`
)

func TestRestartFindsContentThatHasHaltedAReload(t *testing.T) {
	halted := func(casualty, age string) func(*cluster) {
		return func(c *cluster) {
			c.web.container(readsSecret)
			c.add("shop/Secret/api", `data: {token: c2VjcmV0}`)
			c.add("shop/Reload/r", `{spec: {kind: Deployment, name: `+casualty+`}, status: {sources: [{kind: Secret, name: api, digest: b, changeTime: ago(`+age+`)}],
				root: {cause: ContentBreaksPods, object: Secret/api, certainty: Likely, message: it broke, fix: put it back}}}`)
		}
	}
	restartCases{
		"the casualty's last good pod":     {given: halted("web", "1m"), roots: []string{"ContentBreaksPods Secret/api Likely"}, items: []string{"web-0 WouldNotReturn"}},
		"perhaps another that uses it":     {given: halted("other", "1m"), roots: []string{"ContentBreaksPods Secret/api Possible"}, items: []string{"web-0 Unsure"}},
		"not one that runs well with it":   {given: halted("other", "2h")},
		"a pod that fails now is no proof": {given: func(c *cluster) { c.web.unready("HTTP probe failed with statuscode: 503") }, warns: "whether 1 unready pod would get ready"},
	}.run(t)
}

func TestRestartFindsWhatHasGone(t *testing.T) {
	privately := `{image: registry.example/web:1, imagePullPolicy: Always}`
	restartCases{
		"nothing in a healthy cluster": {warns: "a dry run takes the right to create pods"},
		"a Secret": {
			given: func(c *cluster) { c.web.scaled(2).container(readsSecret) },
			roots: []string{"SecretMissing Secret/api Certain"}, items: []string{"web-0 WouldNotReturn", "web-1 WouldNotReturn"}, says: `"object":"Deployment/web","pods":2`,
		},
		"a key": {
			given: func(c *cluster) { c.web.container(readsSecret); c.add("shop/Secret/api", `data: {other: c2VjcmV0}`) },
			roots: []string{"KeyMissing Secret/api Certain"},
		},
		"a ConfigMap and a Secret at once": {
			given: func(c *cluster) { c.web.container(readsSecret).mounts("/etc", `configMap: {name: settings}`) },
			roots: []string{"SecretMissing Secret/api Certain", "ConfigMapMissing ConfigMap/settings Certain"},
		},
		"not an optional one":       {given: func(c *cluster) { c.web.mounts("/etc", `configMap: {name: settings, optional: true}`) }},
		"not one that is unmounted": {given: func(c *cluster) { c.web.spec(`volumes: [{name: a, configMap: {name: settings}}]`) }},
		"not one that may not be read": {
			given: func(c *cluster) { c.web.container(readsSecret); c.unreadable = []string{"Secret"} }, warns: "could not read them: Secret",
		},
		"perhaps one that a driver makes": {
			given: func(c *cluster) { c.web.container(readsSecret).mounts("/s", `csi: {driver: secrets-store.csi.k8s.io}`) },
			roots: []string{"SecretMissing Secret/api Possible"}, items: []string{"web-0 Unsure"},
		},
		"one that a dry run shows to be injected": {
			admit: func(c *cluster, pod *corev1.Pod) error { merge(c, &pod.Spec.Containers[0], readsSecret); return nil },
			roots: []string{"SecretMissing Secret/api Certain"}, says: "not in the pod template",
		},
		"not one that a dry run shows to be injected no longer": {
			given: func(c *cluster) { c.web.injected = `containers: [{name: app, ` + readsSecret + `}]` },
			admit: func(*cluster, *corev1.Pod) error { return nil },
		},
		"one that a webhook gave the running pod": {
			given: func(c *cluster) {
				c.web.injected = `containers: [{name: app, ` + readsSecret + `}]`
				c.add("MutatingWebhookConfiguration/mesh", meshInjector)
			},
			roots: []string{"SecretMissing Secret/api Likely"},
		},
		"perhaps one whose webhook has gone too": {
			given: func(c *cluster) { c.web.injected = `containers: [{name: app, ` + readsSecret + `}]` },
			roots: []string{"SecretMissing Secret/api Possible"},
		},
		"one that a new preset would inject": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/p", `spec: {selector: {matchLabels: {app: web}}, `+readsSecret+`}`)
			},
			roots: []string{"SecretMissing Secret/api Certain"},
		},
		"not one that went with its preset": {given: func(c *cluster) {
			c.web.injected = `containers: [{name: app, ` + readsSecret + `}]`
			c.patch("shop/Pod/web-0", `metadata: {annotations: {podsteward.io/presets: "p@12345678"}}`)
		}},
		"a ServiceAccount": {given: func(c *cluster) { c.web.spec(`serviceAccountName: robot`) }, roots: []string{"ServiceAccountMissing ServiceAccount/robot Certain"}},
		"a PriorityClass":  {given: func(c *cluster) { c.web.spec(`priorityClassName: gold`) }, roots: []string{"PolicyRefused Deployment/web Likely"}, says: "PriorityClass gold"},
		"a RuntimeClass":   {given: func(c *cluster) { c.web.spec(`runtimeClassName: kata`) }, roots: []string{"PolicyRefused Deployment/web Likely"}, says: "RuntimeClass kata"},
		"the pull Secret of a ServiceAccount": {
			given: func(c *cluster) {
				c.web.container(privately)
				c.patch("shop/ServiceAccount/default", `imagePullSecrets: [{name: pull}]`)
			},
			roots: []string{"PullSecretMissing Secret/pull Likely"}, items: []string{"cart-0 Unsure", "db-0 Unsure", "web-0 WouldNotReturn"},
		},
		"perhaps the pull Secret of an image that may be on the node": {
			given: func(c *cluster) { c.web.spec(`imagePullSecrets: [{name: pull}]`) }, roots: []string{"PullSecretMissing Secret/pull Possible"},
		},
		"a claim that is being deleted": {
			given: func(c *cluster) {
				c.web.mounts("/data", `persistentVolumeClaim: {claimName: files}`)
				c.add("shop/PersistentVolumeClaim/files", `metadata: {deletionTimestamp: ago(1h)}`)
			},
			roots: []string{"ClaimMissing PersistentVolumeClaim/files Likely"},
		},
		"the data of a StatefulSet, which makes its claim again": {
			given: func(c *cluster) {
				c.patch("shop/StatefulSet/db", `spec: {volumeClaimTemplates: [{metadata: {name: data}}]}`)
			},
			roots: []string{"ClaimMissing PersistentVolumeClaim/data-db-0 Possible"}, says: "without its data",
		},
	}.run(t)
}

func TestRestartGoesByWhatTheControllerWouldSend(t *testing.T) {
	updated := func(strategy string) func(*cluster) {
		return func(c *cluster) {
			c.patch("shop/StatefulSet/db", `{spec: {updateStrategy: `+strategy+`, template: {spec: {containers: [{name: app, `+readsSecret+`}]}}},
  status: {currentRevision: db-r1, updateRevision: db-r2}}`)
		}
	}
	restartCases{
		"a StatefulSet's new template":  {given: updated(`{type: OnDelete}`), roots: []string{"SecretMissing Secret/api Certain"}},
		"the old one below a partition": {given: updated(`{rollingUpdate: {partition: 1}}`)},
		"nothing for a bare pod": {
			given: func(c *cluster) { c.patch("shop/Pod/web-0", `metadata: {ownerReferences: null}`) }, roots: []string{"NotReplaced Pod/web-0 Certain"},
		},
		"nothing for a controller that has gone": {
			given: func(c *cluster) { c.remove("shop/StatefulSet/db") }, roots: []string{"NotReplaced StatefulSet/db Likely"},
		},
		"nothing for a Job with no retry left": {
			given: func(c *cluster) {
				c.job("shop/once")
				c.job("shop/again")
				c.patch("shop/Job/once", `spec: {backoffLimit: 0}`)
			},
			roots: []string{"NotReplaced Job/once Likely"},
		},
		"the running pod if the controller may not be read": {
			given: func(c *cluster) { c.web.container(readsSecret); c.unreadable = []string{"ReplicaSet"} },
			roots: []string{"SecretMissing Secret/api Likely"}, warns: "the template of a ReplicaSet is not known",
		},
	}.run(t)
}

func TestRestartFindsWhatWouldRefuseThePod(t *testing.T) {
	limited := func(hard string) func(*cluster) {
		return func(c *cluster) {
			c.web.container(`resources: {requests: {ephemeral-storage: 1Gi}}`)
			c.add("shop/ResourceQuota/q", `{spec: {hard: {ephemeral-storage: `+hard+`}}, status: {used: {ephemeral-storage: 1Gi}}}`)
		}
	}
	exceeds := func(asked string) func(*cluster, *corev1.Pod) error {
		return forbids("exceeded quota: q, requested: ephemeral-storage=" + asked + ", used: ephemeral-storage=1Gi, limited: ephemeral-storage=1Gi")
	}
	restartCases{
		"not a full quota, in which the old pod makes room": {given: limited("1Gi"), admit: exceeds("1Gi")},
		"a quota that was lowered":                          {given: limited("512Mi"), roots: []string{"QuotaExceeded ResourceQuota/q Likely"}, items: []string{"web-0 WouldNotReturn"}},
		"a full quota, if admission makes the pod larger":   {given: limited("1Gi"), admit: exceeds("2Gi"), roots: []string{"QuotaExceeded ResourceQuota/q Likely"}},
		"a quota with room for only some larger pods": {
			given: func(c *cluster) {
				c.add("shop/LimitRange/r", `spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}`)
				c.add("shop/ResourceQuota/q", `{spec: {hard: {cpu: 200m}}, status: {used: {cpu: "0"}}}`)
			},
			roots: []string{"QuotaExceeded ResourceQuota/q Likely"}, items: []string{"web-0 WouldNotReturn"},
		},
		"a quota that demands requests": {
			given: func(c *cluster) {
				c.cart.scaled(0)
				c.db.container(`resources: {limits: {cpu: "1"}}`)
				c.add("shop/ResourceQuota/q", `spec: {hard: {requests.cpu: "9"}}`)
			},
			roots: []string{"QuotaExceeded Deployment/web Likely"},
		},
		"Pod Security": {
			given: func(c *cluster) {
				c.web.container(`securityContext: {procMount: Unmasked}`)
				c.patch("Namespace/shop", `metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}`)
			},
			roots: []string{"PolicyRefused Deployment/web Likely"}, says: "procMount",
		},
		"a preset that the pod requires": {
			given: func(c *cluster) {
				c.patch("shop/ReplicaSet/web-r1", `spec: {template: {metadata: {annotations: {podsteward.io/requires: db}}}}`)
			},
			roots: []string{"PolicyRefused Deployment/web Likely"}, says: "which does not exist",
		},
		"a policy, without the credential that it quotes": {
			given: func(c *cluster) { c.web.env("DB_PASSWORD", "hunter2-X9") },
			admit: forbids(`admission webhook "check.example" denied the request: no hunter2-X9 here`),
			roots: []string{"PolicyRefused Deployment/web Likely"}, says: "no *** here",
		},
		"perhaps a refusal that may be about the user": {
			admit: forbids("unable to validate against any security context constraint"), roots: []string{"PolicyRefused Deployment/web Possible"},
		},
		"a webhook that is down": {
			given: func(c *cluster) {
				c.add("ValidatingWebhookConfiguration/old", `webhooks: [{name: check.example, clientConfig: {service: {namespace: old, name: check}}}]`)
			},
			admit: func(*cluster, *corev1.Pod) error {
				return apierrors.NewInternalError(errors.New(`failed calling webhook "check.example": service "check" not found`))
			},
			roots: []string{"WebhookDown ValidatingWebhookConfiguration/old Likely"},
		},
		"not a dry run that fails": {
			admit: func(*cluster, *corev1.Pod) error { return apierrors.NewTooManyRequests("slow down", 1) }, warns: "not checked in shop: slow down",
		},
	}.run(t)
}

func TestRestartFindsThatNoNodeFits(t *testing.T) {
	const threeCPUs = `resources: {requests: {cpu: "3"}}`
	full := func(c *cluster) {
		c.web.container(threeCPUs)
		c.deployment("other/big", 0).container(threeCPUs).spec(`nodeName: node-b`)
	}
	local := func(c *cluster) {
		c.web.mounts("/data", `persistentVolumeClaim: {claimName: files}`)
		c.add("shop/PersistentVolumeClaim/files", `{spec: {volumeName: disk}, status: {phase: Bound}}`)
		c.add("PersistentVolume/disk", `spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-a]}]}]}}}`)
	}
	autoscaled := func(given func(*cluster)) func(*cluster) {
		return func(c *cluster) { given(c); c.add("kube-system/ConfigMap/cluster-autoscaler-status") }
	}
	restartCases{
		"not in the room that the old pod frees": {given: full},
		"not in a drain with room to spare":      {drain: "node-a"},
		"in a drain with no room":                {given: full, drain: "node-a", roots: []string{"NoRoom Deployment/web Likely"}},
		"perhaps with an autoscaler":             {given: autoscaled(full), drain: "node-a", roots: []string{"NoRoom Deployment/web Possible"}},
		"perhaps if it may preempt": {
			given: func(c *cluster) { full(c); c.web.injected = `priority: 10` }, drain: "node-a", roots: []string{"NoRoom Deployment/web Possible"}, says: "preempting",
		},
		"for the replica that comes too late": {
			given: func(c *cluster) {
				c.web.scaled(2).container(`resources: {requests: {cpu: "2"}}`)
				c.patch("Node/node-b", `status: {allocatable: {cpu: "3"}}`)
			},
			drain: "node-a", roots: []string{"NoRoom Deployment/web Likely"}, items: []string{"web-1 WouldNotReturn"},
		},
		"for a label that has gone": {given: func(c *cluster) { c.web.spec(`nodeSelector: {pool: old}`) }, roots: []string{"NodeSelectorUnmatched Deployment/web Likely"}},
		"for a label that only the drained node has": {
			given: func(c *cluster) { c.web.spec(`nodeSelector: {topology.kubernetes.io/zone: east}`) }, drain: "node-a", roots: []string{"NoOtherNode Deployment/web Likely"},
		},
		"for a pod that names the drained node": {given: func(c *cluster) { c.web.spec(`nodeName: node-a`) }, drain: "node-a", roots: []string{"NoOtherNode Deployment/web Likely"}},
		"for the only worker":                   {given: func(c *cluster) { c.remove("Node/node-b") }, drain: "node-a", roots: []string{"NoOtherNode Node/node-a Likely"}},
		"for other nodes that are cordoned": {
			given: func(c *cluster) { c.workers(`spec: {unschedulable: true}`) }, drain: "node-a", roots: []string{"NodesCordoned Node/node-b Likely"},
		},
		"not for a local volume that stays": {given: local},
		"for a local volume in a drain, even with an autoscaler": {
			given: autoscaled(local), drain: "node-a", roots: []string{"VolumeUnreachable PersistentVolumeClaim/files Likely"},
		},
		"for anti-affinity in a drain": {
			given: func(c *cluster) {
				c.web.scaled(2).spec(`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}`)
				c.patch("shop/Pod/web-1", `spec: {nodeName: node-b}`)
			},
			drain: "node-a", roots: []string{"AntiAffinityUnsatisfiable Deployment/web Likely"}, items: []string{"web-0 WouldNotReturn"},
		},
		"for a DaemonSet's pod, whose own node has a new taint": {
			given: func(c *cluster) {
				c.daemonSet("shop/agent")
				c.patch("Node/node-a", `spec: {taints: [{key: kept, effect: NoSchedule}]}`)
			},
			roots: []string{"TaintNotTolerated DaemonSet/agent Likely"},
		},
		"not for the pods that a drain leaves": {
			given: func(c *cluster) {
				c.daemonSet("shop/agent").container(readsSecret)
				c.patch("shop/Pod/web-0", `metadata: {ownerReferences: null, annotations: {kubernetes.io/config.mirror: a}}`)
			},
			drain: "node-a",
		},
		"not for another scheduler": {given: func(c *cluster) { full(c); c.web.spec(`schedulerName: batch`) }, drain: "node-a", warns: "the scheduler batch"},
		"not without the nodes":     {given: func(c *cluster) { full(c); c.unreadable = []string{"Node"} }, drain: "node-a", warns: "read them: Node"},
	}.run(t)
}

func TestRestartFindsBudgetsThatBlockADrain(t *testing.T) {
	budgets := func(statuses ...string) func(*cluster) {
		return func(c *cluster) {
			for i, status := range statuses {
				c.add(fmt.Sprint("shop/PodDisruptionBudget/b", i), `{spec: {selector: {matchLabels: {app: web}}}, status: {`+status+`}}`)
			}
		}
	}
	const never, allows = "expectedPods: 1, desiredHealthy: 1, currentHealthy: 1", "expectedPods: 2, desiredHealthy: 1, currentHealthy: 2, disruptionsAllowed: 1"
	blocked := func(certainty root.Certainty) []string {
		return []string{"DrainBlocked PodDisruptionBudget/b0 " + string(certainty)}
	}
	restartCases{
		"one that never allows an eviction": {given: budgets(never), drain: "node-a", roots: blocked(root.Certain), items: []string{"web-0 BlocksDrain"}},
		"not without a drain":               {given: budgets(never)},
		"not one that allows one at a time": {given: func(c *cluster) { c.web.scaled(2); budgets(allows)(c) }, drain: "node-a"},
		"two for one pod":                   {given: budgets(allows, allows), drain: "node-a", roots: blocked(root.Certain)},
		"one that is used up":               {given: budgets("expectedPods: 2, desiredHealthy: 1, currentHealthy: 1"), drain: "node-a", roots: blocked(root.Likely), says: "wait for"},
		"not for a pod that is unready, while enough others are ready": {
			given: func(c *cluster) {
				c.web.unready("500")
				budgets("expectedPods: 2, desiredHealthy: 1, currentHealthy: 1")(c)
			}, drain: "node-a",
		},
	}.run(t)
}
