package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// progress is where a Deployment, StatefulSet or DaemonSet stands, fresh from the API server.
type progress struct {
	object   metav1.Object
	template *corev1.PodTemplateSpec
	// manual means that a change to the template would not replace all its pods.
	manual              bool
	paused              bool
	updating, available bool
}

func hasRollouts(ref corev1.ObjectReference) bool {
	kind := ref.GroupVersionKind()
	return kind == workload.Deployment || kind == workload.StatefulSet || kind == workload.DaemonSet
}

func fetchProgress(ctx context.Context, from client.Reader, ref corev1.ObjectReference) (progress, error) {
	get := func(into client.Object) error { return fetch(ctx, from, ref.Namespace, ref.Name, ref.UID, into) }
	switch ref.GroupVersionKind() {
	case workload.Deployment:
		d := &appsv1.Deployment{}
		err := get(d)
		return progress{
			object: d, template: &d.Spec.Template, paused: d.Spec.Paused,
			updating:  d.Status.ObservedGeneration < d.Generation || d.Status.UpdatedReplicas < d.Status.Replicas,
			available: d.Status.AvailableReplicas >= ptr.Deref(d.Spec.Replicas, 1),
		}, err
	case workload.StatefulSet:
		set := &appsv1.StatefulSet{}
		err := get(set)
		rolling := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
		return progress{
			object: set, template: &set.Spec.Template,
			manual:    set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType || ptr.Deref(rolling.Partition, 0) > 0,
			updating:  set.Status.ObservedGeneration < set.Generation || set.Status.UpdatedReplicas < set.Status.Replicas,
			available: set.Status.AvailableReplicas >= ptr.Deref(set.Spec.Replicas, 1),
		}, err
	default:
		set := &appsv1.DaemonSet{}
		err := get(set)
		return progress{
			object: set, template: &set.Spec.Template,
			manual:    set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
			updating:  set.Status.ObservedGeneration < set.Generation || set.Status.UpdatedNumberScheduled < set.Status.CurrentNumberScheduled,
			available: set.Status.NumberAvailable >= set.Status.DesiredNumberScheduled,
		}, err
	}
}

// forRollout returns a pod for whose sake the workload should be rolled out. That is so if a preset with the policy
// Always came or changed after the pod, or if all the pods lack it; a few that missed it in an outage are evicted. No
// version of a preset causes a second rollout.
func (t *target) forRollout(due []candidate, r record) (candidate, bool) {
	if !hasRollouts(t.workload) {
		return candidate{}, false
	}
	for _, c := range due {
		if slices.ContainsFunc(c.reasons, func(v preset.Verdict) bool {
			p := v.Preset
			rolled := r.rolledOutFor(p) || rolloutStamp(c.pod.Annotations).Has(p)
			whole := v.State == preset.Outdated || !c.pod.CreationTimestamp.After(p.Object.GetCreationTimestamp().Time) || t.allBehind(p)
			return policyOf(v) == v1.RepairAlways && !rolled && whole
		}) {
			return c, true
		}
	}
	return candidate{}, false
}

func rolloutStamp(annotations map[string]string) preset.Stamp {
	return preset.ParseStamp(annotations[v1.RolloutAnnotation])
}

func (t *target) allBehind(p *preset.Preset) bool {
	if len(t.behind) < len(t.pods) {
		return false
	}
	for _, l := range t.behind {
		if !slices.ContainsFunc(l.verdicts, func(v preset.Verdict) bool { return v.Preset == p }) {
			return false
		}
	}
	return true
}

// besideRollout deals with the failing pods that a rollout of ours is not going to replace.
func (s *sweep) besideRollout(ctx context.Context, t *target, due []candidate, r record) error {
	// A StatefulSet's rollout waits for failing pods rather than replace them.
	stuck := s.Reached(r.Rollout.Started.Add(patience))
	left := slices.DeleteFunc(failing(due), func(c candidate) bool {
		covered := !slices.ContainsFunc(c.reasons, func(v preset.Verdict) bool { return !r.rolledOutFor(v.Preset) })
		return covered && !stuck && t.workload.GroupVersionKind() != workload.StatefulSet
	})
	if len(left) == 0 && stuck {
		return &delay{"Healthy pods are still behind, and wait for a rollout that has not completed in " + patience.String()}
	}
	return s.removeOne(ctx, t, left)
}

// errNoRollout means that the pods are to be replaced one by one.
var errNoRollout = errors.New("a rollout is not called for")

// rollOutIfDue starts a rollout, or says why the workload's healthy pods must wait.
func (s *sweep) rollOutIfDue(ctx context.Context, t *target, due []candidate) error {
	r := s.ledger.Workloads[t.uid()]
	c, wanted := t.forRollout(due, r)
	if !wanted && (!hasRollouts(t.workload) || len(failing(due)) == len(due)) {
		return errNoRollout
	}
	// A rollout of ours that is under way may be stuck on a bad preset, so one for its correction goes ahead.
	if wanted && !r.rollingOut() {
		if err := s.mayRollOut(t, c); err != nil {
			return err
		}
	}
	if !wanted {
		c = due[len(due)-1]
	}

	now, err := fetchProgress(ctx, s.Live, t.workload)
	switch {
	case err != nil:
		return refuse(c, fmt.Errorf("its workload could not be fetched: %w", err))
	case now.paused:
		return refuse(c, errors.New("its Deployment is paused"))
	case now.updating && now.manual:
		return refuse(c, errors.New("its workload is being updated by hand, and the replacement might be of the new revision"))
	case now.updating && !r.rollingOut():
		return refuse(c, errors.New("its workload is being rolled out already"))
	case !wanted, now.manual:
		return errNoRollout
	}

	p, err := s.prove(ctx, c)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(p.reasons, func(v preset.Verdict) bool { return policyOf(v) == v1.RepairAlways }) {
		return errStale
	}
	if now.template.Annotations[v1.RolloutAnnotation] == p.stamp.String() {
		return errNoRollout
	}
	if s.DryRun {
		return &rehearsal{"Would start a rollout for pod " + p.pod.Name + ", which " + p.lack()}
	}
	if err := s.patchTemplate(ctx, t, p, client.DryRunAll); err != nil {
		return err
	}
	if err := s.recordRollout(ctx, t, p, now); err != nil {
		return err
	}
	// If this fails, the review takes the record back.
	if err := s.patchTemplate(ctx, t, p); err != nil {
		return err
	}
	s.announce(ctx, t, rolledOut, p.String())
	return nil
}

// patchTemplate does what kubectl rollout restart does, with a value that makes doing it twice the same as once.
func (s *sweep) patchTemplate(ctx context.Context, t *target, p proof, options ...client.PatchOption) error {
	object := owners.Metadata(t.workload.GroupVersionKind())
	object.Namespace, object.Name = t.workload.Namespace, t.workload.Name
	patch := fmt.Sprintf(`{"metadata": {"uid": %q}, "spec": {"template": {"metadata": {"annotations": {%q: %q}}}}}`,
		t.uid(), v1.RolloutAnnotation, p.stamp)
	if err := s.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(patch)), options...); err != nil {
		return refuse(p.candidate, fmt.Errorf("the rollout could not be started: %w", err))
	}
	return nil
}
