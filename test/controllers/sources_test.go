package controllers

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/query/why"
	"github.com/podsteward/podsteward/test/kube"
)

func TestTheCachesTheAPIServerAndADumpGiveOneAnswer(t *testing.T) {
	startOperator(t, "--repair=false")
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "w", `stuckFor: 0s, rules: [{match: "port quota", cause: PortQuota}]`))

	newApp(t, ns, "StatefulSet", "db", noImage, ready)
	unwired := ns.Apply(podManifest("name: unwired", ""))
	setStatus(t, unwired, creating)
	warn(ns, unwired, "FailedCreatePodSandBox", "port quota of 5 reached")

	refused := newApp(t, ns, "Deployment", "refused")
	patch(t, refused.owner, "spec: {replicas: 1}")
	warn(ns, refused.owner, "FailedCreate", "Error creating: exceeded quota: team")

	node := ns.Apply(`{apiVersion: v1, kind: Node, metadata: {name: ` + ns.Name + `}}`)
	setStatus(t, node, `conditions: [{type: Ready, status: Unknown}]`)
	setStatus(t, ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: stranded}, spec: {nodeName: `+ns.Name+`, containers: [{name: app, image: app}]}}`), creating)

	// Its stamp says that it has the preset, and its spec says that it has not.
	ns.Preset("p", "selector: {matchLabels: {app: forged}}, "+envA)
	stamped := ns.Apply(podManifest("labels: {app: forged}", ""), dryRun).Pod(t).Annotations[v1.PresetsAnnotation]
	require.NotEmpty(t, stamped)
	forged := ns.Apply(podManifest("name: forged", ""))
	patch(t, forged, `metadata: {labels: {app: forged}, annotations: {`+v1.PresetsAnnotation+`: "`+stamped+`"}}`)
	setStatus(t, forged, crashing)

	// The rollout is held, because its RolloutHook does not exist.
	ns.Apply(workloadManifest("Deployment", "held", "annotations: {podsteward.io/hooks: absent}"))

	ask := func(t require.TestingT, scope evidence.Scope) (pods []v1.StuckPod) {
		scope.Namespace = ns.Name
		answer, err := why.Ask(context.Background(), why.Question{Scope: scope, Clock: clock.RealClock{}, StuckFor: new(time.Duration(0))})
		require.NoError(t, err)
		for _, item := range answer.Items {
			pods = append(pods, v1.StuckPod{
				Name: item.Pod, Container: item.Container, Owner: item.Owner, Node: item.Node,
				Cause: string(item.Cause), Reason: item.Reason, Message: item.Message, Advice: item.Advice, Since: item.Since.Rfc3339Copy(),
			})
		}
		return pods
	}
	kube.Eventually(t, func(c *assert.CollectT) {
		live := ask(c, evidence.Scope{Reader: cluster})
		var causes []string
		for _, pod := range live {
			causes = append(causes, pod.Cause)
		}
		require.ElementsMatch(c, []string{"ImageNotFound", "PortQuota", "PodCreationRefused", "NodeNotReady", "MissedInjection", "RolloutHeld"}, causes)
		require.Equal(c, asJSON(c, live), asJSON(c, ns.PodWatch(c, "w").Status.Pods), "the operator's caches")

		saved := cluster.Run(c, "kubectl", "get", "all,events,nodes,namespaces,podsteward", "--namespace", ns.Name, "--output=json")
		objects, err := manifest.Parse("dump.json", []byte(saved))
		require.NoError(c, err)
		files := dump.New(objects, scheme.New())
		require.Equal(c, asJSON(c, live), asJSON(c, ask(c, evidence.Scope{Reader: files, SavedAt: new(dump.Newest(files))})), "a dump")
	})
}

func asJSON(t require.TestingT, pods []v1.StuckPod) string {
	encoded, err := json.MarshalIndent(pods, "", "  ")
	require.NoError(t, err)
	return string(encoded)
}
