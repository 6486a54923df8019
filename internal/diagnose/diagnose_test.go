package diagnose

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/event"
)

func TestPodsThatAreWellAreNotStuckEvenAtOnce(t *testing.T) {
	const young = `metadata: {creationTimestamp: @20s}`
	for name, c := range map[string]Case{
		"ready, after old troubles": caseOf(pod(ready, app(`ready: true, restartCount: 9, state: {running: {startedAt: @40m}},
			lastState: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: @41m, finishedAt: @40m}}`)), warning("41m", "BackOff", "Back-off restarting")),
		"restarted once":         caseOf(pod(ready, app(`ready: true, restartCount: 1, state: {running: {startedAt: @5s}}, lastState: {terminated: {exitCode: 1, startedAt: @9s, finishedAt: @6s}}`))),
		"about to be restarted":  caseOf(pod(running, app(`state: {terminated: {exitCode: 1, startedAt: @4s, finishedAt: @1s}}`))),
		"completed":              caseOf(pod(`status: {phase: Succeeded}`)),
		"not yet scheduled":      caseOf(pod(young, `spec: {nodeName: ""}`)),
		"being created":          caseOf(pod(young, creating)),
		"waiting for a new node": caseOf(pod(young, unschedulable("0/1 nodes are available: 1 Insufficient cpu.")), normal("5s", "TriggeredScaleUp", "pod triggered scale-up")),
		"pulling":                caseOf(pod(young, creating), normal("10s", "Pulling", "Pulling image")),
		"in init":                caseOf(pod(young, creating, `status: {initContainerStatuses: [{name: wait, state: {running: {startedAt: @15s}}}]}`)),
		"within its grace":       caseOf(pod(ready, `metadata: {deletionTimestamp: @-10m, deletionGracePeriodSeconds: 3600}`)),
		"a job's second act":     caseOf(pod(running, `spec: {restartPolicy: Never}, status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}, {name: b, ready: true, state: {running: {}}}]}`)),
		"within its startup probe": caseOf(pod(running, `spec: {containers: [{name: app, startupProbe: {failureThreshold: 360}}]}`,
			app(`started: false, state: {running: {startedAt: @50m}}`)), warning("1s", "Unhealthy", "Startup probe failed: refused")),
	} {
		t.Run(name, func(t *testing.T) {
			f := verdict(t, c)
			require.True(t, f == nil || f.Due(0).After(now), "%+v", f)
		})
	}
}

func TestCauses(t *testing.T) {
	const (
		limit     = `spec: {containers: [{name: app, resources: {limits: {memory: 64Mi}}, livenessProbe: {httpGet: {path: /live, port: 80}}}]}`
		deleting  = `metadata: {deletionTimestamp: @10m, deletionGracePeriodSeconds: 30}`
		noSandbox = `status: {conditions: [{type: PodReadyToStartContainers, status: "False"}]}`
		timeout   = "Unable to attach or mount volumes: unmounted volumes=[certs], unattached volumes=[]: timed out waiting for the condition"
	)
	noSecret := warning("4m", "FailedMount", `MountVolume.SetUp failed for volume "certs" : secret "db" not found`)
	noNetwork := warning("1m", "FailedCreatePodSandBox", `failed to setup network for sandbox "1f": plugin failed (add)`)
	probeFails := warning("70s", "Unhealthy", "Liveness probe failed: HTTP probe failed with statuscode: 500")
	earlier := *noSecret
	earlier.UID = "before"
	for name, test := range map[string]struct {
		Case
		cause Cause
		text  string
	}{
		"a timeout does not hide the missing Secret": {caseOf(pod(creating), noSecret, warning("1m", "FailedMount", timeout)), MissingSecret, "create Secret shop/db, or fix volume certs"},
		"a later step shows that a mount has passed": {caseOf(pod(creating), noSecret, noNetwork), NetworkSetupFailed, "node node-a"},
		"an earlier pod's Events are not evidence":   {caseOf(pod(creating), &earlier), Unknown, "nothing says why"},
		"a node that went down at the start":         {caseOf(pod(app(`state: {waiting: {}}`), `spec: {restartPolicy: Never}`, noSandbox)), SandboxFailed, "kubectl delete pod"},
		"the same, under Always":                     {caseOf(pod(app(`state: {waiting: {}}`), noSandbox)), Unknown, ""},
		"a container about to start":                 {caseOf(pod(app(`state: {waiting: {}}`), `spec: {restartPolicy: Never}`)), Unknown, ""},
		"expired Events":                             {caseOf(pod(waiting("ImagePullBackOff", "Back-off pulling image"))), Unknown, "crictl pull"},
		"a volume that has attached":                 {caseOf(pod(creating), warning("9m", "FailedAttachVolume", `Multi-Attach error for volume "pvc-1"`), normal("8m", "SuccessfulAttachVolume", `AttachVolume.Attach succeeded for volume "pvc-1"`), noSecret), MissingSecret, ""},
		"a volume on another node":                   {caseOf(pod(creating), warning("50m", "FailedAttachVolume", `Multi-Attach error for volume "pvc-1"`), warning("1m", "FailedMount", timeout)), VolumeAttachFailed, "Recreate"},
		"a long pull":                                {caseOf(pod(creating), normal("20m", "Pulling", "Pulling image")), ImagePullSlow, "images.example"},
		"a bad name":                                 {caseOf(pod(waiting("InvalidImageName", "couldn't parse"))), InvalidImageName, "container app in Deployment/web"},
		"Istio's placeholder":                        {caseOf(pod(`spec: {containers: [{name: app, image: auto}]}`, waiting("ErrImagePull", "pull access denied"))), MissedInjection, "istiod"},
		"a gate":                                     {caseOf(pod(`spec: {nodeName: "", schedulingGates: [{name: example.com/queue}]}`)), SchedulingGated, "example.com/queue"},
		"no scheduler":                               {caseOf(pod(`spec: {nodeName: "", schedulerName: other}`)), Unknown, "asks for other"},
		"an OOM kill beside a probe":                 {caseOf(pod(limit, looping(`exitCode: 137, reason: OOMKilled`)), probeFails), OutOfMemory, "now 64Mi"},
		"a probe's kill":                             {caseOf(pod(limit, looping(`exitCode: 137, reason: Error`)), probeFails), LivenessProbeFailed, "GET /live on port 80"},
		"a probe's kill, handled":                    {caseOf(pod(limit, looping(`exitCode: 2, reason: Error`)), normal("65s", "Killing", "Container app failed liveness probe, will be restarted")), LivenessProbeFailed, ""},
		"a crash that fails a probe":                 {caseOf(pod(limit, looping(`exitCode: 1, reason: Error`)), probeFails), ApplicationCrash, "kubectl logs -n shop web-1 -c app --previous"},
		"a kill that nothing explains":               {caseOf(pod(looping(`exitCode: 137, reason: Error`))), ApplicationCrash, "SIGKILL"},
		"a shell that finds no command":              {caseOf(pod(looping(`exitCode: 127, reason: Error`))), CommandNotFound, ""},
		"a postStart hook":                           {caseOf(pod(looping(`exitCode: 137`)), warning("80s", "FailedPostStartHook", "PostStartHook failed")), PostStartHookFailed, ""},
		"never ready":                                {caseOf(pod(running, app(`state: {running: {startedAt: @59m}}`)), warning("1m", "Unhealthy", "Readiness probe failed: refused")), ReadinessProbeFailed, "refused"},
		"never ready, in long runs":                  {caseOf(pod(running, app(`restartCount: 2, state: {running: {startedAt: @1m}}, lastState: {terminated: {exitCode: 137, startedAt: @25m, finishedAt: @1m}}`)), warning("5s", "Unhealthy", "Startup probe failed: 503")), LivenessProbeFailed, "startup probe"},
		"a readiness gate":                           {caseOf(pod(running, `spec: {readinessGates: [{conditionType: example.com/lb}]}`, app(`ready: true, state: {running: {}}`))), ReadinessGateClosed, "example.com/lb"},
		"an init container that waits":               {caseOf(pod(creating, `status: {initContainerStatuses: [{name: wait, state: {running: {startedAt: @50m}}}]}`)), InitContainerRunning, "-c wait"},
		"a sidecar that takes the app":               {caseOf(pod(looping(`exitCode: 1`), `spec: {initContainers: [{name: proxy, restartPolicy: Always}]}, status: {initContainerStatuses: [{name: proxy, state: {waiting: {reason: CreateContainerConfigError, message: 'secret "key" not found'}}}]}`)), MissingSecret, "shop/key"},
		"an eviction, not its exit code":             {caseOf(pod(app(`state: {terminated: {exitCode: 137}}`), `status: {phase: Failed, reason: Evicted, message: "The node was low on resource: memory."}`)), Evicted, "relieve node node-a"},
		"a deadline":                                 {caseOf(pod(`status: {phase: Failed, reason: DeadlineExceeded}`)), DeadlineExceeded, "activeDeadlineSeconds"},
		"a finalizer":                                {caseOf(pod(deleting, `metadata: {finalizers: [example.com/keep]}`)), StuckTerminating, "example.com/keep"},
		"a sandbox that cannot be undone":            {caseOf(pod(deleting), warning("1m", "FailedKillPod", "failed to destroy network")), StuckTerminating, "destroy network"},
	} {
		t.Run(name, func(t *testing.T) { stuck(t, test.Case, test.cause, test.text) })
	}
}

func TestANodeThatIsDownExplainsWhatItsKubeletLastSaid(t *testing.T) {
	c := caseOf(pod(looping(`exitCode: 1`)))
	c.Node = &Node{Status: corev1.ConditionUnknown, Message: "Kubelet stopped posting node status."}
	require.Equal(t, []string{c.Node.Message}, stuck(t, c, NodeNotReady, "kubectl describe node node-a").Evidence)
}

func TestACrashLoopIsOneTroubleThroughItsRestarts(t *testing.T) {
	backingOff := stuck(t, caseOf(pod(looping(`exitCode: 1`), `status: {conditions: [{type: Ready, status: "False", lastTransitionTime: @1m}]}`)), ApplicationCrash, "")
	between := caseOf(pod(`status: {phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: @2s}]}`,
		app(`ready: true, restartCount: 15, state: {running: {startedAt: @2s}}, lastState: {terminated: {exitCode: 1, startedAt: @330s, finishedAt: @5m}}`)))
	f := stuck(t, between, ApplicationCrash, "")
	require.Equal(t, time.Hour, since(backingOff))
	require.Equal(t, time.Hour, since(f))

	between.Saved = true
	require.Nil(t, verdict(t, between), "a dump does not say how long it has been running")
	between.Saved, between.Now = false, f.Until
	require.Nil(t, verdict(t, between))
}

func TestTheLogCanChangeTheCause(t *testing.T) {
	for line, cause := range map[string]Cause{
		"exec /web: exec format error":             WrongArchitecture,
		"exec /run.sh: no such file or directory":  CommandNotFound,
		"open /etc/web: no such file or directory": ApplicationCrash,
	} {
		c := caseOf(pod(looping(`exitCode: 255`)))
		c.Log = []string{"starting", line}
		require.Equal(t, c.Log, stuck(t, c, cause, "").Log)
	}
}

func TestAMissedPresetIsBlamedOnlyForWhatItCouldMend(t *testing.T) {
	missed := []Preset{{Name: "PodPreset db", Injects: &v1.Injection{}}}
	crash, noImage := caseOf(pod(looping(`exitCode: 1`))), caseOf(pod(waiting("ErrImagePull", "manifest unknown")))
	crash.Missed, noImage.Missed = missed, missed
	stuck(t, crash, MissedInjection, "lacks PodPreset db, and container app exited with code 1")
	stuck(t, noImage, ImageNotFound, "")
}

func TestRulesComeFirstAndKeepTheNetworkingSign(t *testing.T) {
	c := caseOf(pod(creating), warning("1m", "FailedCreatePodSandBox", "failed to setup network for sandbox: tenant quota exceeded for ports"))
	c.Rules = []Rule{{Match: regexp.MustCompile("disk"), Cause: "Disk"}, {Match: regexp.MustCompile("quota exceeded for .*"), Cause: "PortQuota", Advice: "Ask for ${more}."}}
	f := stuck(t, c, "PortQuota", "Ask for ${more}.")
	require.Equal(t, "FailedCreatePodSandBox", SignsOf(c.Pod, f).Networking.Reason)
}

func TestOtherPeoplesTextStaysText(t *testing.T) {
	p := pod(looping(`exitCode: 1, message: "\u001b[2Jgone"`))
	p.Name = "a; rm -rf x"
	f := stuck(t, caseOf(p), ApplicationCrash, "logs -n shop 'a; rm -rf x' -c app")
	require.Equal(t, []string{`\x1b[2Jgone`}, f.Evidence)
}

func TestBothEventAPIsGiveTheSameEvent(t *testing.T) {
	about := corev1.ObjectReference{Kind: "Pod", Name: "web-1", UID: "now", FieldPath: "spec.containers{app}"}
	want := event.Event{Kind: "Pod", Name: "web-1", UID: "now", Container: "app", Reason: "Failed", Message: "no", Warning: true, First: ago("9m"), Last: ago("1m")}
	require.Equal(t, want, event.FromCore(&corev1.Event{
		InvolvedObject: about, Reason: "Failed", Type: "Warning", Message: "(combined from similar events): no", FirstTimestamp: at("9m"), LastTimestamp: at("1m"),
	}))
	require.Equal(t, want, event.FromEventsAPI(&eventsv1.Event{
		Regarding: about, Reason: "Failed", Type: "Warning", Note: "no", EventTime: metav1.NewMicroTime(ago("9m")),
		Series: &eventsv1.EventSeries{LastObservedTime: metav1.NewMicroTime(ago("1m"))},
	}))
}

func TestRefusedPods(t *testing.T) {
	refused := func(last, message string) Creation {
		return Creation{Namespace: "shop", Owner: "Deployment/web", Now: now, Events: []*event.Event{warning(last, event.FailedCreate, `Error creating: pods "web-x" is forbidden: `+message)}}
	}
	for message, advice := range map[string]string{
		"exceeded quota: team, requested: pods=1":                                            "raise ResourceQuota shop/team",
		`violates PodSecurity "restricted:latest": privileged`:                               "label of namespace shop",
		`error looking up service account shop/web: serviceaccount "web" not found`:          "create ServiceAccount shop/web",
		`failed calling webhook "pods.hooks.podsteward.io": context deadline exceeded`:       "reach its pods on port 9443",
		`Internal error occurred: failed calling webhook "a.example.com": no endpoints`:      "webhook a.example.com",
		"denied the request: the pod's owner A/a is unknown: it cannot be read for now":      "does not answer podsteward's reads",
		"denied the request: the pod's owner A/a is unknown: reading that kind is forbidden": "let podsteward read that kind",
	} {
		f := Refused(refused("1m", message))
		require.Equal(t, "forbidden: "+message, f.Message)
		require.Contains(t, f.Advice, advice)
	}

	satisfied, overtaken, replaced := refused("1m", "no"), refused("1m", "no"), refused("1m", "no")
	satisfied.Satisfied, overtaken.NewestPod, replaced.UID = true, ago("30s"), "another"
	sameSecond := refused("1m", "no")
	sameSecond.NewestPod = ago("1m")
	for _, passed := range []Creation{satisfied, overtaken, sameSecond, replaced, refused("30m", "no")} {
		require.Nil(t, Refused(passed))
	}
}

func TestRequestsAreTheSchedulersSums(t *testing.T) {
	const spec = `spec: {overhead: {cpu: 250m}, containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}],
		initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 500m}}}]}`
	f := stuck(t, caseOf(pod(spec, unschedulable("0/1 nodes are available: 1 Insufficient cpu."))), InsufficientResources, "cpu=1750m")
	require.NotContains(t, f.Advice, "memory=")
}

func TestAdviceDoesNotPointAtALogThatWillBeGone(t *testing.T) {
	c := caseOf(pod(looping(`exitCode: 1, reason: Error`)))
	c.LogAt = "it is stored with the run"
	require.Equal(t, "read its log: it is stored with the run", verdict(t, c).Advice)
}

func TestAPodWithoutEventsHasNotStartedForAnUnknownCause(t *testing.T) {
	stuck(t, caseOf(pod(creating)), Unknown, "kubectl events -n shop --for pod/web-1")
	for _, state := range []string{creating, `spec: {nodeName: ""}`} {
		c := caseOf(pod(state, `metadata: {creationTimestamp: @0s}`))
		require.True(t, verdict(t, c).Due(0).After(now), "in a cluster, its age is known")

		c.Saved = true
		f := verdict(t, c)
		require.Equal(t, Unknown, f.Cause)
		require.Equal(t, now, f.Due(0).UTC())
		require.Contains(t, f.Message, "it has not started")
		require.Contains(t, f.Advice, "kubectl get pods,events -n shop")
	}
}

func TestAContainersOwnRestartPolicyDecidesWhetherItsExitIsAFault(t *testing.T) {
	exited := func(podPolicy, own, code string) Case {
		return caseOf(pod(running, `spec: {restartPolicy: `+podPolicy+`, containers: [{name: app, restartPolicy: `+own+`}]}`,
			app(`state: {terminated: {exitCode: `+code+`, startedAt: @4s, finishedAt: @1s}}`)))
	}
	require.Nil(t, verdict(t, exited("Always", "Never", "0")))
	require.Nil(t, verdict(t, exited("Always", "OnFailure", "0")))
	require.Equal(t, ApplicationCrash, verdict(t, exited("Never", "Always", "0")).Cause)
	require.False(t, verdict(t, exited("Always", "Never", "1")).Due(0).After(now), "no restart will come")
	require.True(t, verdict(t, exited("Never", "Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]", "42")).Due(0).After(now))

	stuck(t, caseOf(pod(creating, `spec: {initContainers: [{name: once, restartPolicy: Never}]}`,
		`status: {initContainerStatuses: [{name: once, state: {running: {startedAt: @50m}}}]}`)), InitContainerRunning, "once")
}

func TestAPullThatIsUnderWayAgainIsMarked(t *testing.T) {
	p, failed := pod(waiting("ErrImagePull", "connection reset")), warning("1m", "Failed", "Error: ErrImagePull")
	require.True(t, verdict(t, caseOf(p, failed, normal("40s", "Pulling", "Pulling image"))).Retrying)
	require.False(t, verdict(t, caseOf(p, failed, normal("1m", "Pulling", "Pulling image"))).Retrying)
	require.False(t, verdict(t, caseOf(p, failed, normal("40s", "Pulling", "Pulling image"), normal("9s", "BackOff", "Back-off pulling image"))).Retrying)
}
