package diagnose

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func each(t *testing.T, messages map[Cause][]string, build func(message string) Case) {
	t.Helper()
	for cause, list := range messages {
		for _, message := range list {
			t.Run(string(cause), func(t *testing.T) {
				t.Log(message)
				stuck(t, build(message), cause, "")
			})
		}
	}
}

func TestSchedulerMessages(t *testing.T) {
	const preemption = " preemption: 0/9 nodes are available: 9 Preemption is not helpful for scheduling."
	each(t, map[Cause][]string{
		InsufficientResources: {
			"0/9 nodes are available: 2 Insufficient memory, 7 node(s) didn't match Pod's node affinity/selector." + preemption,
			"0/4 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, 1 Too many pods.",
			"No nodes are available that match all of the following predicates:: Insufficient cpu (2), PodToleratesNodeTaints (1).",
			"no nodes available to schedule pods",
		},
		UntoleratedTaint: {
			"0/2 nodes are available: 2 node(s) had taint {team: a.b, c}, that the pod didn't tolerate.",
			"0/1 nodes are available: 1 node(s) were unschedulable.",
		},
		NodeAffinityMismatch: {
			"0/5 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }, 2 node(s) didn't match node selector.",
			"0/3 nodes are available: 1 Insufficient cpu, 3 node(s) didn't match node selector.",
		},
		PodAffinityConflict: {
			"0/3 nodes are available: 3 node(s) didn't match pod topology spread constraints (missing required label).",
			"0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't satisfy existing pods anti-affinity rules.",
		},
		HostPortConflict:   {"0/6 nodes are available: 1 node(s) didn't have free ports for the requested pod ports, 5 node(s) didn't satisfy plugin(s) [NodeAffinity]."},
		VolumeUnbound:      {`0/3 nodes are available: persistentvolumeclaim "data" not found.` + preemption, "pod has unbound immediate PersistentVolumeClaims"},
		VolumeZoneConflict: {"0/3 nodes are available: 3 node(s) didn't match PersistentVolume's node affinity."},
		Unknown:            {"0/3 nodes are available: 3 the gang is not complete."},
	}, func(message string) Case { return caseOf(pod(unschedulable(message))) })
}

func TestPullMessages(t *testing.T) {
	each(t, map[Cause][]string{
		ImageNotFound: {
			`rpc error: code = NotFound desc = failed to resolve reference "images.example/shop/web:2": images.example/shop/web:2: not found`,
			"reading manifest 2 in images.example/shop/web: manifest unknown",
			"(Mirrors also failed: [mirror.example/web:2: dial tcp: i/o timeout]): reading manifest 2: manifest unknown",
		},
		ImagePullDenied: {
			"failed to authorize: failed to fetch anonymous token: unexpected status: 403 Forbidden",
			"Error response from daemon: pull access denied for web, repository does not exist or may require 'docker login'",
		},
		RegistryUnreachable: {
			`failed to do request: Head "https://images.example/v2/not-found/manifests/401": dial tcp: lookup images.example: no such host`,
			"pinging container registry images.example: x509: certificate signed by unknown authority",
		},
		RegistryRateLimited: {"unexpected status code: 429 Too Many Requests"},
		WrongArchitecture:   {"no matching manifest for linux/arm64/v8 in the manifest list entries"},
		NodeDiskFull:        {"failed to extract layer: write /var/lib/x: no space left on device"},
		Unknown:             {"the moon is full"},
	}, func(message string) Case {
		return caseOf(pod(waiting("ImagePullBackOff", `Back-off pulling image "images.example/shop/web:2"`)),
			warning("3m", "Failed", `Failed to pull image "images.example/shop/web:2": `+message), warning("1m", "Failed", "Error: ImagePullBackOff"))
	})
}

func TestSandboxMessages(t *testing.T) {
	each(t, map[Cause][]string{
		NetworkSetupFailed: {
			`failed to setup network for sandbox "1f": plugin type="flannel" failed (add): open /run/flannel/subnet.env: no such file or directory`,
			`failed to create pod network sandbox k8s_web: error adding pod to CNI network "ovn": context deadline exceeded`,
			`NetworkPlugin cni failed to set up pod "web-1_shop" network: connection is unauthorized`,
		},
		IPAddressesExhausted: {
			`failed to setup network for sandbox "1f": plugin type="calico" failed (add): failed to request IPv4 addresses: Assigned 0 out of 1 requested IPv4 addresses`,
			`failed to setup network for sandbox "1f": unable to allocate IP via local cilium agent: range is full`,
		},
		SandboxFailed: {
			`failed to get sandbox image "pause:3": failed to pull image: not found`,
			`failed to get sandbox runtime: no runtime for "gvisor" is configured`,
		},
	}, func(message string) Case {
		return caseOf(pod(creating), warning("1m", "FailedCreatePodSandBox", "Failed to create pod sandbox: rpc error: code = Unknown desc = "+message))
	})
}

func TestStartMessages(t *testing.T) {
	each(t, map[Cause][]string{
		CommandNotFound: {
			`runc create failed: unable to start container process: exec: "serve": executable file not found in $PATH: unknown`,
			"container create failed: executable file `serve` not found in $PATH: No such file or directory",
		},
		MissingSecret:           {`secret "db" not found`},
		MissingConfigMap:        {`configmap "settings" not found`},
		MissingKey:              {"couldn't find key password in Secret shop/db"},
		SecurityContextRejected: {"container has runAsNonRoot and image will run as root"},
		VolumeMountFailed:       {`failed to prepare subPath for volumeMount "settings" of container "app"`},
		Unknown:                 {"the moon is full"},
	}, func(message string) Case { return caseOf(pod(waiting("CreateContainerError", message))) })
}

func TestEveryRowIsWellFormed(t *testing.T) {
	known := facts{pod: pod(), container: "app"}
	for _, w := range slices.Concat(schedulerWordings, volumeWordings, deviceWordings, sandboxWordings, pullWordings, startWordings, lastWordWordings, kubeletWordings, creationWordings) {
		require.NotEmpty(t, w.advice)
		os.Expand(w.advice, func(name string) string {
			require.NotEmpty(t, known.get(name), "%s in %q", name, w.advice)
			return ""
		})
		for _, phrase := range w.phrases {
			require.Equal(t, strings.ToLower(phrase), phrase)
		}
	}
}

func TestEveryCauseIsInTheManual(t *testing.T) {
	source, err := os.ReadFile("cause.go")
	require.NoError(t, err)
	manual, err := os.ReadFile("../../docs/diagnosis.md")
	require.NoError(t, err)
	causes := regexp.MustCompile(`Cause = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, causes)
	for _, cause := range causes {
		require.Contains(t, string(manual), "| `"+cause[1]+"` |")
	}
}
