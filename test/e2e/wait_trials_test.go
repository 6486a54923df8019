package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// A trial is a rollout of Deployment web, from a revision that serves to one that is bad or slow.
type trial struct {
	name string
	// container and spec are of the new pods. The image is busybox unless one is given.
	image, container, spec string
	// hooks is the spec of a RolloutHook, and with has more that comes in the same release.
	hooks string
	with  []string
	// then is done so long after the apply.
	after time.Duration
	then  func(*testing.T, *kube.Namespace)
	// says has what podsteward wait must print.
	says []string
	// deadline marks a trial that is to outlast the progress deadline.
	deadline bool
}

const (
	// slowness outlasts the patience for every fault but a node's absence.
	slowness = 40 * time.Second
	dawdle   = "sleep 40; "
	serve    = "exec httpd -f -p 8080"

	fromSecret = `, env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]`
	mounts     = `, volumeMounts: [{name: settings, mountPath: /settings}]`
	fromConfig = `volumes: [{name: settings, configMap: {name: settings}}]`
)

func probed(script string) string { return shell(script) + ", " + readyWhenServing }

func badTrials(registry string) []trial {
	return []trial{
		{name: "a crash at start", container: needsMode("slow") + ", " + readyWhenServing, says: []string{"panic: no engine for slow", "since revision 1", "Changed:", "Fix:"}},
		{name: "a crash after two seconds, with no probe", container: shell(`sleep 2; echo "fatal: no licence"; exit 1`), says: []string{"ApplicationCrash", "fatal: no licence"}},
		{name: "an image that does not exist", image: registry + "/absent:1", container: serves, says: []string{"ImageMissing"}},
		{name: "a missing Secret", container: serves + fromSecret, says: []string{"Root: Secret/db", "SecretMissing"}},
		{name: "a missing ConfigMap volume", container: serves + mounts, spec: fromConfig, says: []string{"ConfigMapMissing"}},
		{name: "a refused pod", container: serves, spec: "serviceAccountName: absent", says: []string{"ServiceAccountMissing"}},
		{name: "too little memory", container: `command: [tail, /dev/zero], resources: {limits: {memory: 16Mi}}, ` + readyWhenServing, says: []string{"MemoryLimitTooLow"}},
		{name: "a pre hook that fails", container: serves, hooks: `pre: [{name: schema, ` + shell(`echo "error: no such table"; exit 1`) + `}]`, says: []string{"no such table", "hooks retry"}},
		{name: "a post hook that fails", container: serves, hooks: `post: [{name: smoke, ` + shell(`echo "error: status 500"; exit 1`) + `}]`, says: []string{"status 500"}},
		{name: "a probe on the wrong port", container: listens + `, readinessProbe: {tcpSocket: {port: 8081}, periodSeconds: 1}`, says: []string{"ProbePortWrong"}, deadline: true},
	}
}

func slowTrials() []trial {
	create := func(args ...string) func(*testing.T, *kube.Namespace) {
		return func(_ *testing.T, ns *kube.Namespace) { ns.Kubectl(append([]string{"create"}, args...)...) }
	}
	return []trial{
		{name: "a slow start", container: probed(dawdle + serve)},
		{name: "a long startup probe", container: probed(dawdle+serve) + `, startupProbe: {tcpSocket: {port: 8080}, periodSeconds: 2, failureThreshold: 60}`},
		{name: "a slow init container", container: serves, spec: `initContainers: [{name: warm, image: "busybox:1", ` + shell(dawdle+"true") + `}]`},
		{name: "one crash, then health", container: probed(`[ -e /dev/shm/ran ] && ` + serve + `; touch /dev/shm/ran; sleep 1; exit 1`)},
		{name: "a Secret that is ten seconds late", container: serves + fromSecret, after: 10 * time.Second, then: create("secret", "generic", "db", "--from-literal=password=x")},
		{name: "a ConfigMap volume that is ten seconds late", container: serves + mounts, spec: fromConfig, after: 10 * time.Second, then: create("configmap", "settings")},
		{
			name:      "crashes until its database has started",
			container: `env: [{name: DB_URL, value: "http://db/hostname"}], ` + probed(`timeout 3 wget -q -O- $DB_URL && `+serve+`; exit 1`),
			with:      []string{deployment("db", shell(`sleep 30; `+serve+` -h /etc`)+`, startupProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, failureThreshold: 90}`, ""), service("db", "db", toServer)},
		},
		{name: "a node that an autoscaler adds", container: serves, spec: "nodeSelector: {podsteward.test/pool: added}", then: addNode},
		{
			name: "a wait for approval", container: serves, hooks: `pre: [{name: sign-off, approval: {}}]`, deadline: true, after: slowness,
			then: func(t *testing.T, ns *kube.Namespace) {
				ns.Run(t, kube.Podsteward, "hooks", "approve", "deploy/web", "--namespace", ns.Name)
			},
		},
	}
}

// addNode plays an autoscaler: it says that a node is coming, and later makes the only one fit.
func addNode(t *testing.T, ns *kube.Namespace) {
	kube.Eventually(t, func(c *assert.CollectT) {
		pods := ns.Pods(c, "web")
		at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return len(pod.Spec.NodeSelector) > 0 })
		require.GreaterOrEqual(c, at, 0)
		require.NoError(c, ns.Create(t.Context(), &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: ns.Name, Name: "scale-up"},
			InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: ns.Name, Name: pods[at].Name, UID: pods[at].UID},
			Type:           corev1.EventTypeNormal, Reason: "TriggeredScaleUp", Message: "pod triggered scale-up: [{added 0->1 (max: 3)}]", LastTimestamp: metav1.Now(),
		}))
	})
	time.Sleep(slowness)
	t.Cleanup(func() { ns.Kubectl("label", "nodes", "--all", "podsteward.test/pool-") })
	ns.Kubectl("label", "nodes", "--all", "--overwrite", "podsteward.test/pool=added")
}

// release returns the manifests of the new revision, with a progress deadline in seconds.
func (tr trial) release(deadline int) []string {
	web := strings.Replace(deployment("web", tr.container, tr.spec), "busybox:1", cmp.Or(tr.image, "busybox:1"), 1)
	web = strings.Replace(web, "spec: {", fmt.Sprintf("spec: {progressDeadlineSeconds: %d, ", deadline), 1)
	if tr.hooks == "" {
		return append(slices.Clip(tr.with), web)
	}
	web = strings.Replace(web, "name: web", "name: web, annotations: {"+v1.HooksAnnotation+": h@2}", 1)
	return []string{kube.Manifest("RolloutHook", "h", `version: "2", `+tr.hooks), web}
}

// firstRevision differs from every trial's.
var firstRevision = deployment("web", needsMode("fast")+", "+readyWhenServing, "")

func (tr trial) meanwhile(t *testing.T, ns *kube.Namespace) {
	if tr.then != nil {
		time.Sleep(tr.after)
		tr.then(t, ns)
	}
}

// together runs all trials at once, whatever -test.parallel says: each spends its time waiting.
func together(t *testing.T, trials []trial, run func(*testing.T, trial)) {
	t.Helper()
	var group sync.WaitGroup
	for _, tr := range trials {
		group.Go(func() { t.Run(tr.name, func(t *testing.T) { run(t, tr) }) })
	}
	group.Wait()
}

// An ending is how a program ended. Its output has standard error too, unless it exited with 0.
type ending struct {
	status int
	output string
	at     time.Time
}

// start runs a program in a namespace. The function that it returns waits for the end.
func start(ns *kube.Namespace, program string, args ...string) func() ending {
	ended := make(chan ending, 1)
	go func() {
		stdout, err := ns.Try(program, append(args, "--namespace", ns.Name)...)
		v := ending{output: stdout, at: time.Now()}
		if err != nil {
			v.status, v.output = -1, stdout+err.Error()
		}
		if exit, exited := errors.AsType[*exec.ExitError](err); exited {
			v.status = exit.ExitCode()
		}
		ended <- v
	}()
	return sync.OnceValue(func() ending { return <-ended })
}

func (v ending) require(t *testing.T, status int, says ...string) {
	t.Helper()
	require.Equal(t, status, v.status, v.output)
	for _, words := range says {
		require.Contains(t, v.output, words)
	}
}
