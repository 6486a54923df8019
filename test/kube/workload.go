package kube

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PodManifest is a pod that runs a shell script and ends at once when told to.
func PodManifest(metadata, script string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {` + metadata + `}, spec: ` + podSpec(script) + `}`
}

// WorkloadManifest takes more of the spec, and annotations for the pods.
func WorkloadManifest(kind, name, spec, annotations, script string) string {
	return `{apiVersion: apps/v1, kind: ` + kind + `, metadata: {name: ` + name + `}, spec: {selector: {matchLabels: {app: ` + name + `}},
		template: {metadata: {labels: {app: ` + name + `}, annotations: {` + annotations + `}}, spec: ` + podSpec(script) + `}, ` + spec + `}}`
}

func podSpec(script string) string {
	return `{terminationGracePeriodSeconds: 0, containers: [{name: app, image: "busybox:1", command: [sh, -c, '` + script + `']}]}`
}

// WaitScript is a shell command that runs until EndWait.
const WaitScript = `until [ -e /dev/shm/go ]; do sleep 0.1; done`

// EndWait ends the WaitScript of a pod. It takes more arguments for kubectl exec.
func (n *Namespace) EndWait(pod string, args ...string) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) {
		_, err := n.Try("kubectl", slices.Concat([]string{"exec", pod, "--namespace", n.Name}, args, []string{"--", "touch", "/dev/shm/go"})...)
		// The script may end its container before touch has exited, which then counts as killed.
		if err != nil {
			ended := n.Run(t, "kubectl", "get", "--namespace", n.Name, "pod/"+strings.TrimPrefix(pod, "pod/"), "--ignore-not-found", "--output=jsonpath={.kind}{..terminated.exitCode}")
			require.NotEqual(t, "Pod", ended, err)
		}
	})
}

// IsReady asks of a pod's first container.
func IsReady(pod corev1.Pod) bool {
	return len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready
}

// RunsWith asks whether a pod is ready, and has this value in the variable A.
func RunsWith(value string) func(corev1.Pod) bool {
	return func(pod corev1.Pod) bool { return IsReady(pod) && Env(&pod)["A"] == value }
}

// AwaitPods waits until an app has so many pods, all of which pass a test, and returns their UIDs.
func (n *Namespace) AwaitPods(app string, count int, test func(corev1.Pod) bool) (uids []types.UID) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) {
		uids = nil
		for _, pod := range n.Pods(t, app) {
			require.True(t, test(pod), pod.Name)
			uids = append(uids, pod.UID)
		}
		require.Len(t, uids, count)
	})
	return uids
}
