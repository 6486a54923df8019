package root_test

import (
	"testing"

	"github.com/podsteward/podsteward/internal/diagnose/root"
)

func TestAPresetThatBringsTheFaultIsTheRoot(t *testing.T) {
	const shipper = `{name: shipper, image: "registry.example/shipper:typo"}`
	stamped := func(a *app, injected string) *app {
		a.injected = injected
		a.c.patch(a.ref("Pod", a.name+"-0"), `metadata: {annotations: {podsteward.io/presets: extras@1a2b3c}}`)
		return a
	}
	badSidecar := func(a *app) {
		stamped(a, `containers: [{name: app}, `+shipper+`]`).waits("shipper", "ErrImagePull", `failed to resolve reference "registry.example/shipper:typo": not found`)
	}
	scenarios{
		"a sidecar with a bad image, in two apps": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/extras", `spec: {sidecars: [`+shipper+`]}`)
				badSidecar(c.web)
				badSidecar(c.cart)
			},
			want: "PresetBreaksPod on shop/PodPreset/extras", field: "spec.sidecars[shipper]", affects: "shop/Deployment/cart shop/Deployment/web", advice: "PodPreset extras",
		},
		"a Secret that does not exist": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/extras", `spec: {envFrom: [{secretRef: {name: tracing}}]}`)
				stamped(c.web, `containers: [{name: app, envFrom: [{secretRef: {name: tracing}}]}]`).misconfigured(`secret "tracing" not found`)
			},
			want: "PresetBreaksPod on shop/PodPreset/extras", evidence: "the fault is SecretMissing",
		},
		"a nodeSelector that no node has": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/extras", `spec: {nodeSelector: {pool: spot}}`)
				stamped(c.web, `nodeSelector: {pool: spot}`).unschedulable(unselected)
			},
			want: "PresetBreaksPod on shop/PodPreset/extras", field: "spec.nodeSelector",
		},
		"a preset that has been corrected since": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/extras", `spec: {selector: {}, env: [{name: A}]}`)
				badSidecar(c.web)
			},
			want: "StaleRevision on shop/Deployment/web", certainty: root.Possible, message: "an earlier version of PodPreset extras", fix: "kubectl delete",
		},
		"not for the fault of the app's own container": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/extras", `spec: {sidecars: [`+shipper+`]}`)
				stamped(c.web, `containers: [{name: app}, `+shipper+`]`).oomKilled()
			},
			want: "MemoryLimitTooLow on shop/Deployment/web",
		},
		"not for what the template declares too": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/extras", `spec: {sidecars: [`+shipper+`]}`)
				badSidecar(c.web.spec(`containers: [{name: app}, ` + shipper + `]`))
			},
			want: "ImageMissing on shop/Deployment/web",
		},
	}.run(t)
}

func TestAPresetWhoseDefaultsBreakAPodIsTheRoot(t *testing.T) {
	const (
		blamed   = "PresetBreaksPod on shop/PodPreset/base"
		rewrites = `imageRewrites: [{from: registry.example/, to: mirror.example.com/}]`
		mirrored = `containers: [{name: app, image: "mirror.example.com/web:1"}]`
		notFound = `failed to resolve reference "mirror.example.com/web:1": not found`
		nonRoot  = `securityContext: {runAsNonRoot: true}`
		asRoot   = "container has runAsNonRoot and image will run as root"
		spread   = `topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]`
		noRack   = controlPlaneTaint + "2 node(s) didn't match pod topology spread constraints (missing required label)"
		ndots    = `dnsConfig: {options: [{name: ndots, value: "0"}]}`
		aliases  = `hostAliases: [{ip: 192.0.2.7, hostnames: [pay.example.com]}]`
	)
	arch := func(name string) string {
		return `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {
			nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [` + name + `]}]}]}}}`
	}
	// gets gives the pod of web a preset, and what that makes of it.
	gets := func(c *cluster, spec, injected string) *app {
		c.add("shop/PodPreset/base", `spec: {`+spec+`}`)
		c.web.injected = injected
		c.patch("shop/Pod/web-0", `metadata: {annotations: {podsteward.io/presets: base@1a2b3c}}`)
		return c.web
	}
	scenarios{
		"a mirror that lacks the image": {
			given: func(c *cluster) { gets(c, rewrites, mirrored).waits("app", "ErrImagePull", notFound) },
			want:  blamed, field: "spec.imageRewrites[registry.example/]",
		},
		"not if the mirror serves the workload's other pods": {
			given: func(c *cluster) {
				gets(c, rewrites, mirrored).rolling().container(`image: "registry.example/web:typo"`).waits("app", "ErrImagePull", notFound)
			},
			want: "ImageMissing on shop/Deployment/web",
		},
		"runAsNonRoot against an image that runs as root": {
			given: func(c *cluster) { gets(c, nonRoot, nonRoot).misconfigured(asRoot) },
			want:  blamed, field: "spec.securityContext.runAsNonRoot",
		},
		"not if the template asks for that too": {
			given: func(c *cluster) { gets(c, nonRoot, "").spec(nonRoot).misconfigured(asRoot) },
			want:  "SecurityContextRejected on shop/Deployment/web",
		},
		"a read-only root": {
			given: func(c *cluster) {
				gets(c, `containerSecurityContext: {readOnlyRootFilesystem: true}`, `containers: [{name: app, securityContext: {readOnlyRootFilesystem: true}}]`).
					crashes(`OSError: [Errno 30] Read-only file system: '/var/cache/web'`)
			},
			want: blamed, field: "spec.containerSecurityContext.readOnlyRootFilesystem",
		},
		"an affinity that no node meets, though one meets the template's": {
			given: func(c *cluster) {
				gets(c, arch("arm64"), arch("arm64")).spec(arch("amd64, arm64")).unschedulable(unselected)
			},
			want: blamed, field: "spec.affinity.nodeAffinity",
		},
		"not if none meets the template's": {
			given: func(c *cluster) { gets(c, arch("amd64, arm64"), "").spec(arch("arm64")).unschedulable(unselected) },
			want:  "NodeAffinityUnmatched on shop/Deployment/web",
		},
		"a spread over a label that no node has": {
			given: func(c *cluster) { gets(c, spread, spread).unschedulable(noRack) },
			want:  blamed, field: "spec.topologySpreadConstraints",
		},
		"a PriorityClass that does not exist": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/base", `spec: {priorityClassName: gold}`)
				c.web.refused("no PriorityClass with name gold was found")
			},
			want: blamed, field: "spec.priorityClassName",
		},
		"a RuntimeClass that does not exist": {
			given: func(c *cluster) {
				c.add("shop/PodPreset/base", `spec: {runtimeClassName: kata}`)
				c.web.refused(`pod rejected: RuntimeClass "kata" not found`)
			},
			want: blamed, field: "spec.runtimeClassName",
		},
		"a runtime that the node lacks": {
			given: func(c *cluster) {
				gets(c, `runtimeClassName: kata`, `runtimeClassName: kata`).notSetUp("FailedCreatePodSandBox", `Failed to create pod sandbox: no runtime for "kata" is configured`)
			},
			want: blamed, field: "spec.runtimeClassName",
		},
		"a dnsConfig that loses the Services": {
			given: func(c *cluster) {
				gets(c, ndots, ndots).crashes("dial tcp: lookup cart on 10.96.0.10:53: no such host")
			},
			want: blamed, field: "spec.dnsConfig",
		},
		"an alias for an address that does not answer": {
			given: func(c *cluster) {
				gets(c, aliases, aliases).crashes("dial tcp 192.0.2.7:443: connect: connection refused")
			},
			want: blamed, field: "spec.hostAliases",
		},
	}.run(t)
}
