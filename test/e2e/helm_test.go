package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	exampleChart = "../../examples/chart"

	serverSide = "--server-side=true"
	clientSide = "--server-side=false" // As Helm 3 applies.

	pinned = "pinHooks: true"
	plain  = "pinHooks: false"
)

// A release is the example chart, installed as web.
type release struct {
	*kube.Rollout
	t *testing.T
	// apply is Helm's flag for how it applies. The other two are in flow style: more values, and the RolloutHook's spec.
	apply, values, hooks string
}

// eachRelease runs a test in parallel for each way to apply, with the values for that.
func eachRelease(t *testing.T, values map[string]string, hooks string, test func(*testing.T, *release)) {
	t.Helper()
	for apply, values := range values {
		t.Run(apply+" "+values, func(t *testing.T) {
			t.Parallel()
			test(t, newRelease(t, apply, values, hooks))
		})
	}
}

func newRelease(t *testing.T, apply, values, hooks string) *release {
	return &release{Rollout: cluster.NewRollout(t, "", ""), t: t, apply: apply, values: values, hooks: hooks}
}

func (r *release) file(content string) string {
	path := filepath.Join(r.t.TempDir(), "content.yaml")
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// chartAt returns Helm's arguments for a version, with only the test's own steps.
func (r *release) chartAt(version string) []string {
	none, values := r.file(`hooks: {pre: [], post: []}`), r.file(`{replicas: 1, `+r.values+`, hooks: {`+r.hooks+`}}`)
	return []string{"web", exampleChart, "--namespace", r.Name, "--values", none, "--values", values, "--set-string", "version=" + version}
}

// start begins an upgrade, and returns where its outcome will be.
func (r *release) start(version string, flags ...string) <-chan error {
	args, done := slices.Concat([]string{"upgrade", "--install", r.apply, "--timeout=2m"}, r.chartAt(version), flags), make(chan error, 1)
	go func() {
		_, err := r.Try("helm", args...)
		done <- err
	}()
	return done
}

func (r *release) upgrade(version string, flags ...string) {
	r.t.Helper()
	require.NoError(r.t, <-r.start(version, append(flags, "--wait")...))
	r.CatchUp()
}

func (r *release) render(version string, flags ...string) string {
	return r.Run(r.t, "helm", slices.Concat([]string{"template"}, r.chartAt(version), flags)...)
}

// requireRolledBack takes a version whose step fails. The first is to serve afterwards.
func (r *release) requireRolledBack(version, step string) {
	r.t.Helper()
	const good = "1"
	err := <-r.start(version, "--rollback-on-failure")
	require.ErrorContains(r.t, err, "hook "+step+" failed")
	require.ErrorContains(r.t, err, "has been rolled back")
	require.NotContains(r.t, err.Error(), "context deadline exceeded")
	var status struct {
		Info   struct{ Status string }
		Config struct{ Version string }
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.Run(r.t, "helm", "status", "web", "--namespace", r.Name, "--output=json")), &status))
	require.Equal(r.t, "deployed "+good, status.Info.Status+" "+status.Config.Version)
	r.AwaitServing(good, 1)
}

// awaitNewestRun waits until the post step has had so many pods, and its run is in a phase.
func (r *release) awaitNewestRun(version string, pods int, phase v1.HookPhase) {
	r.t.Helper()
	kube.Eventually(r.t, func(c *assert.CollectT) {
		require.Len(c, r.PodsSeen(version, "post"), pods)
		var runs v1.HookRunList
		require.NoError(c, r.List(r.t.Context(), &runs, client.InNamespace(r.Name), client.HasLabels{v1.NewestLabel}))
		require.Len(c, runs.Items, 1)
		require.Equal(c, phase, runs.Items[0].Status.Phase)
	})
}

// stepsOf are steps that say which version they were written for.
func stepsOf(version string) string {
	return `pre: [` + kube.Step("pre", `env: [{name: WRITTEN_FOR, value: "`+version+`"}]`) + `]`
}

func (r *release) requireOwnSteps(version string) {
	r.t.Helper()
	r.AwaitServing(version, 1)
	pods := r.PodsSeen(version, "pre")
	require.Len(r.t, pods, 1)
	require.Equal(r.t, version, kube.Env(pods[0])["WRITTEN_FOR"])
}

func TestAPlainChartRunsTheStepsOfItsOwnRelease(t *testing.T) {
	t.Parallel()
	eachRelease(t, map[string]string{serverSide: plain, clientSide: plain}, "", func(t *testing.T, r *release) {
		// The local cluster has one image, but that goes by several names.
		for i, image := range []string{"busybox:1", "library/busybox:1", "docker.io/library/busybox:1"} {
			version := strconv.Itoa(i + 1)
			r.hooks = stepsOf(version)
			r.upgrade(version, "--set=image="+image)
			r.requireOwnSteps(version)
			require.Equal(t, image, r.PodsSeen(version, "pre")[0].Spec.Containers[0].Image)
		}
	})
}

func TestTheObjectsOfAPlainChartMayComeFiveSecondsApart(t *testing.T) {
	t.Parallel()
	r := newRelease(t, serverSide, plain, stepsOf("1"))
	r.upgrade("1")
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: r.Name, Name: name} }
	objects := map[string]client.Object{"deployment": &appsv1.Deployment{ObjectMeta: named("web")}, "rollouthook": &v1.RolloutHook{ObjectMeta: named("web-migrate")}}
	for i, order := range [][2]string{{"deployment", "rollouthook"}, {"rollouthook", "deployment"}} {
		version := strconv.Itoa(i + 2)
		r.hooks = stepsOf(version)
		// Helm cannot be made to pause, so this applies in its name. Both are rendered first, to keep the gap exact.
		var patches [2]client.Patch
		for at, name := range order {
			manifest, err := yaml.YAMLToJSON([]byte(r.render(version, "--show-only=templates/"+name+".yaml")))
			require.NoError(t, err)
			patches[at] = client.RawPatch(types.ApplyPatchType, manifest)
		}
		gap := time.After(5 * time.Second)
		require.NoError(t, r.Patch(t.Context(), objects[order[0]], patches[0], client.FieldOwner("helm")))
		<-gap
		require.NoError(t, r.Patch(t.Context(), objects[order[1]], patches[1], client.FieldOwner("helm")))
		r.requireOwnSteps(version)
	}
}

func TestHelmWaitsThroughPreAndPostAndFailsWithAStep(t *testing.T) {
	t.Parallel()
	eachRelease(t, map[string]string{serverSide: plain, clientSide: pinned}, kube.AllStages+", revertOnPostFailure: false", func(t *testing.T, r *release) {
		// In the second, a plain chart's RolloutHook does not change, and is Ready from the first.
		for _, version := range []string{"1-wait-pre-wait-post", "2-wait-pre-wait-post"} {
			done := r.start(version, "--wait")
			for _, step := range []string{"pre", "post"} {
				pod := r.AwaitStep(version, step)
				require.Empty(t, done, "Helm has not waited for %s", step)
				r.EndWait(pod)
			}
			require.NoError(t, <-done)
		}
		require.ErrorContains(t, <-r.start("fail-post", "--wait"), "The post hook post failed")
		// That failure is not held against the next release.
		r.upgrade("3")
		require.Len(t, r.PodsSeen("3", "post"), 1)
	})
}

func TestHelmRollsBackWhenAStepFails(t *testing.T) {
	t.Parallel()
	const recreate = ", strategy: Recreate"
	eachRelease(t, map[string]string{serverSide: pinned + recreate, clientSide: plain + recreate}, kube.AllStages, func(t *testing.T, r *release) {
		r.upgrade("1")
		for _, step := range []string{"pre", "mid", "post"} {
			r.requireRolledBack("fail-"+step, step)
			require.Len(t, r.PodsSeen("fail-"+step, step), 1)
			require.Len(t, r.PodsSeen("1", step), 1)
		}
		require.Empty(t, append(r.PodsSeen("fail-pre", "app"), r.PodsSeen("fail-mid", "app")...))
	})
}

func TestAStepThatIsFixedAfterARollbackRunsAgainOnce(t *testing.T) {
	t.Parallel()
	const version = "fail-schema"
	first := kube.Step("first", "")
	eachRelease(t, map[string]string{serverSide: plain, clientSide: pinned}, `pre: [`+first+`, `+kube.Step("schema", "")+`]`, func(t *testing.T, r *release) {
		r.upgrade("1")
		r.requireRolledBack(version, "schema")

		r.hooks = `pre: [` + first + `, {name: schema, command: [sh, -c, '` + kube.WaitScript + `']}]`
		done := r.start(version, "--rollback-on-failure")
		var fixed string
		kube.Eventually(t, func(c *assert.CollectT) {
			pods := r.PodsSeen(version, "schema")
			pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !kube.IsReady(*pod) })
			require.Len(c, pods, 1)
			fixed = pods[0].Name
		})
		// A script may ask for a retry while the step runs, or when it has passed.
		r.Steer("retry")
		r.EndWait(fixed)
		require.NoError(t, <-done)
		r.Steer("retry")
		r.Steer("status")
		r.AwaitServing(version, 1)
		require.Len(t, r.PodsSeen(version, "schema"), 2)
		require.Len(t, r.PodsSeen(version, "first"), 1)
	})
}

func TestARetryAfterARollbackTakesEffectWithTheNextUpgrade(t *testing.T) {
	t.Parallel()
	r := newRelease(t, serverSide, pinned, `post: [{name: smoke, command: [sh, -c, 'test $UP = yes'], envFrom: [{configMapRef: {name: database}}]}]`)
	database := func(up string) {
		r.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: database}, data: {UP: "` + up + `"}}`)
	}
	database("yes")
	r.upgrade("1")
	database("no")
	r.requireRolledBack("2", "smoke")
	database("yes")
	r.requireRolledBack("2", "smoke")
	require.Len(t, r.PodsSeen("2", "smoke"), 1)

	r.Steer("retry")
	r.upgrade("2")
	r.AwaitServing("2", 1)
	require.Len(t, r.PodsSeen("2", "smoke"), 2)
}

// A deployer applies a version without waiting, and goes back to the first.
type deployer struct {
	deploy   func(version string)
	rollBack func()
}

func (r *release) byHelm() deployer {
	// The release's own manifest applies cleanly for anyone, unless a field no longer has its value.
	requireNoDrift := func() {
		r.Kubectl("apply", "--server-side", "--dry-run=server", "--filename", r.file(r.Run(r.t, "helm", "get", "manifest", "web", "--namespace", r.Name)))
	}
	return deployer{
		deploy: func(version string) { require.NoError(r.t, <-r.start(version)) },
		rollBack: func() {
			requireNoDrift()
			r.Run(r.t, "helm", "rollback", "web", "1", "--namespace", r.Name, r.apply, "--wait", "--timeout=2m")
		},
	}
}

func (r *release) byKubectl() deployer {
	deploy := func(version string) { r.Kubectl("apply", "--server-side", "--filename", r.file(r.render(version))) }
	return deployer{deploy: deploy, rollBack: func() { deploy("1") }}
}

// interventions are the ways in which podsteward steps in while the version good serves. Each leaves that serving.
var interventions = map[string]func(r *release, d deployer, good string){
	"revert": func(r *release, d deployer, good string) {
		d.deploy(good + "-fail-post")
		r.awaitNewestRun(good+"-fail-post", 1, v1.HookFailed)
	},
	"abort": func(r *release, d deployer, good string) {
		d.deploy(good + "-wait-post")
		r.AwaitStep(good+"-wait-post", "post")
		r.Steer("abort")
		r.awaitNewestRun(good+"-wait-post", 1, v1.HookAborted)
	},
	"retry": func(r *release, d deployer, good string) {
		d.deploy(good + "-fail-post")
		r.awaitNewestRun(good+"-fail-post", 1, v1.HookFailed)
		r.Steer("retry")
		r.awaitNewestRun(good+"-fail-post", 2, v1.HookFailed)
	},
	"repair": func(r *release, _ deployer, good string) {
		r.Preset("p", `selector: {matchLabels: {app: web}}, repair: {missed: Always, outdated: Always}, env: [{name: A, value: "`+good+`"}]`)
		r.awaitNewestRun(good, 2, v1.HookSucceeded)
		require.Contains(r.t, r.Kubectl("get", "deploy/web", "--output=jsonpath={.spec.template.metadata.annotations}"), v1.RolloutAnnotation)
	},
}

func TestNoDeployerMeetsAConflictOfOurMaking(t *testing.T) {
	t.Parallel()
	for name, intervene := range interventions {
		for tool, apply := range map[string]string{"helm": serverSide, "helm client-side": clientSide, "kubectl": ""} {
			t.Run(name+"/"+tool, func(t *testing.T) {
				if tool != "helm" && testing.Short() {
					t.Skip("make test-deployers runs it")
				}
				t.Parallel()
				r := newRelease(t, apply, pinned, `post: [`+kube.Step("post", "")+`]`)
				d := r.byHelm()
				if tool == "kubectl" {
					d = r.byKubectl()
				}
				for _, version := range []string{"1", "2"} {
					d.deploy(version)
					r.awaitNewestRun(version, 1, v1.HookSucceeded)
					intervene(r, d, version)
					r.AwaitServing(version, 1)
				}
				d.rollBack()
				r.AwaitServing("1", 1)
			})
		}
	}
}

// TestTheCommandsOfTheHelmPage runs them in order, from the repository's root. One that ends in "# fails" must.
func TestTheCommandsOfTheHelmPage(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, "", "")
	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	require.NoError(t, err)
	require.NoError(t, clientcmd.ResolveLocalPaths(config))
	config.Contexts[config.CurrentContext].Namespace = r.Name
	reader := &kube.Cluster{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	require.NoError(t, clientcmd.WriteToFile(*config, reader.Kubeconfig))

	page, err := os.ReadFile("../../docs/helm.md")
	require.NoError(t, err)
	var printed strings.Builder
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", "")) {
			line = strings.TrimSpace(line)
			if block[1] == "text" {
				require.Contains(t, printed.String(), strings.Trim(line, ". "), "the page shows what no command has printed")
				continue
			}
			output, err := reader.Try("bash", "-c", `cd ../.. && PATH=$PWD/bin:$PATH && exec 2>&1 && `+line)
			require.Equal(t, strings.HasSuffix(line, "# fails"), err != nil, "%s\n%s", line, output)
			printed.WriteString(output)
		}
	}
	r.CatchUp()
	for version, pods := range map[string]int{"1": 1, "2": 1, "3": 2} {
		require.Len(t, r.PodsSeen(version, "schema"), pods, "version %s", version)
	}
}
