package upgrade

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/test/backstage"
)

// A snapshot is what an upgrade must keep.
type snapshot struct {
	taken time.Time
	// objects are by namespace, and then by Kind/name. A workload's record in the repair ledger is under its path /ledger.
	objects map[string]map[string]fields
	// requests are all that the operator has made so far.
	requests []backstage.Request
}

// fields are the values of an object by their path, such as /status/runs/0/result. A list's own value is its length.
type fields map[string]string

func (f fields) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			f.add(path+"/"+key, item)
		}
	case []any:
		f[path] = strconv.Itoa(len(value)) + " items"
		for i, item := range value {
			f.add(path+"/"+strconv.Itoa(i), item)
		}
	default:
		f[path] = fmt.Sprint(value)
	}
}

const kinds = "pods,deployments,replicasets,statefulsets,daemonsets,configmaps," +
	"podpresets,clusterpodpresets,podwatches,syntheticchecks,rollouthooks,hookruns,podretentions"

var (
	// Of the status of Kubernetes' own kinds, only restarts are podsteward's concern.
	keptOfBuiltIn = regexp.MustCompile(`^/(metadata|spec|ledger)/|/restartCount$`)
	// A new version may reword what it says of the present, but not what a run has recorded.
	mayChange = regexp.MustCompile(`^/metadata/resourceVersion$|^/status/(conditions|pods)/\d+/(message|advice)$|^/ledger/halts/`)
)

func takeSnapshot(t *testing.T) *snapshot {
	t.Helper()
	s := &snapshot{taken: time.Now(), objects: map[string]map[string]fields{}}
	ledger := readLedger(t)
	for _, object := range decode[unstructured.UnstructuredList](t, cluster.Run(t, "kubectl", "get", kinds, "--all-namespaces", "--output=json")).Items {
		all := fields{}
		all.add("", object.Object)
		if record := ledger[object.GetUID()]; record.underWay() {
			all.add("/ledger", map[string]any(record))
		}
		builtIn := object.GroupVersionKind().Group != "podsteward.io"
		maps.DeleteFunc(all, func(path, _ string) bool {
			return mayChange.MatchString(path) || (builtIn && !keptOfBuiltIn.MatchString(path))
		})
		if s.objects[object.GetNamespace()] == nil {
			s.objects[object.GetNamespace()] = map[string]fields{}
		}
		s.objects[object.GetNamespace()][object.GetKind()+"/"+object.GetName()] = all
	}
	var err error
	s.requests, err = backstage.Requests(filepath.Join(filepath.Dir(cluster.Kubeconfig), "audit.log"))
	require.NoError(t, err)
	require.NotEmpty(t, s.requests)
	return s
}

// assertKept lets an object gain fields, as it does from a new default or a new part of its status.
func assertKept(t *testing.T, namespace string, before, after *snapshot) {
	t.Helper()
	for name, old := range before.objects[namespace] {
		now, exists := after.objects[namespace][name]
		if !exists {
			t.Errorf("%s is gone", name)
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(old)) {
			if now[path] != old[path] {
				t.Errorf("%s: %s was %q, and is %q", name, path, old[path], now[path])
			}
		}
	}
}

// requireUnchanged also allows no new object, and no write but Events and status. The audit log would show even a pod
// that came and went between the snapshots.
func requireUnchanged(t *testing.T, namespace string, before, after *snapshot) {
	t.Helper()
	require.NotEmpty(t, before.objects[namespace])
	for name := range after.objects[namespace] {
		if before.objects[namespace][name] == nil {
			t.Errorf("%s is new", name)
		}
	}
	for _, r := range after.requests {
		acts := r.Writes() && r.ResponseStatus.Code < 400 && r.ObjectRef.Resource != "events" && r.ObjectRef.Subresource != "status"
		if acts && r.ObjectRef.Namespace == namespace && r.Received.After(before.taken) {
			t.Errorf("the operator did %s %s", r.Verb, r.RequestURI)
		}
	}
	assertKept(t, namespace, before, after)
	if t.Failed() {
		t.FailNow()
	}
}

// A ledgerRecord is left untyped, so that a field that a new version drops is missed.
type ledgerRecord map[string]any

// underWay is true of a halt and of a rollout that has not completed. Other records expire.
func (r ledgerRecord) underWay() bool {
	rollout, started := r["rollout"].(map[string]any)
	return r["halts"] != nil || (started && rollout["done"] == nil)
}

func readLedger(t require.TestingT) map[types.UID]ledgerRecord {
	text := cluster.Run(t, "kubectl", "get", "configmap/podsteward-repair", "--namespace=podsteward", `--output=jsonpath={.data.ledger\.json}`)
	return decode[struct{ Workloads map[types.UID]ledgerRecord }](t, cmp.Or(text, "{}")).Workloads
}

func decode[T any](t require.TestingT, text string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}
