package repair

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

var (
	now    = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	limits = Limits{FailingAfter: 5 * time.Minute, OwnerInterval: 10 * time.Second, PodsPerMinute: 2, ConcurrentRollouts: 1, SettleFor: 30 * time.Second}

	ready    = kubepod.Health{Ready: true}
	crashing = kubepod.Health{Error: "CrashLoopBackOff"}
	starting = kubepod.Health{UnreadySince: ago(time.Minute)}

	// These are older than the pods.
	always      = presetOf("always", "repair: {missed: Always, outdated: Always}")
	whenFailing = presetOf("failing", "repair: {}")
)

func ago(d time.Duration) time.Time { return now.Add(-d) }

func parse[T any](text string) *T {
	object := new(T)
	utilruntime.Must(yaml.UnmarshalStrict([]byte("{"+text+"}"), object))
	return object
}

func presetOf(name, spec string) *preset.Preset {
	p, errs := preset.Compile(parse[v1.PodPreset](`metadata: {namespace: shop, name: ` + name + `, creationTimestamp: "2026-01-01T00:00:00Z"},
		spec: {selector: {}, env: [{name: A, value: a}], ` + spec + `}`))
	utilruntime.Must(errs.ToAggregate())
	return p
}

func stampOf(p *preset.Preset) string { return preset.Stamp{p.ID: p.Hash}.String() }

func controllerRef(kind schema.GroupVersionKind, name string) metav1.OwnerReference {
	return owner.ControllerRef(kind, &metav1.ObjectMeta{Name: name, UID: types.UID(name)})
}

// workloadOf has pods that are an hour old and missed the preset.
func workloadOf(kind schema.GroupVersionKind, name string, p *preset.Preset, pods ...kubepod.Health) *Workload {
	w := &Workload{Ref: corev1.ObjectReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: "shop", Name: name, UID: types.UID(name)}}
	for i, health := range pods {
		addPod(w, fmt.Sprint(name, "-", i), ago(time.Hour), health, p)
	}
	return w
}

// addPod takes nil for a pod that is current.
func addPod(w *Workload, name string, created time.Time, health kubepod.Health, missed *preset.Preset) {
	ancestors := owner.Ancestors{{OwnerReference: controllerRef(w.Ref.GroupVersionKind(), w.Ref.Name), Controls: true}}
	if w.Ref.Kind == "Deployment" {
		ancestors = slices.Insert(ancestors, 0, owner.Ancestor{OwnerReference: controllerRef(workload.ReplicaSet, w.Ref.Name+"-set"), Controls: true})
	}
	pod := &kubepod.Pod{Health: health, ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(created),
		OwnerReferences: []metav1.OwnerReference{ancestors[0].OwnerReference},
	}}
	w.Pods = append(w.Pods, pod)
	if missed == nil {
		pod.Annotations = map[string]string{v1.PresetsAnnotation: stampOf(always) + "," + stampOf(whenFailing)}
	} else {
		w.OutOfDate = append(w.OutOfDate, Candidate{Pod: pod, Ancestors: ancestors, Verdicts: []preset.Verdict{{Preset: missed, State: preset.Missed}}})
	}
}

func emptyLedger() *Ledger { return &Ledger{Workloads: map[types.UID]Record{}} }

func rolloutOf(name string, p *preset.Preset, started time.Time, wasAvailable bool) Record {
	return Record{
		Workload: workloadOf(workload.Deployment, name, p).Ref, Acted: started, Promised: stampOf(p), Newest: ago(time.Hour),
		Rollout: Rollout{Stamp: stampOf(p), Started: started, Generation: 1, WasAvailable: wasAvailable},
	}
}
