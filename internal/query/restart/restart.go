// Package restart finds out whether running pods would come back, in a cluster or a dump. It changes nothing.
package restart

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/bulk"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Question is which pods to ask about.
type Question struct {
	evidence.Scope
	Clock clock.PassiveClock
	// Node is one that is to be drained, or "".
	Node string
	// Writer makes the dry runs. It is nil for a dump.
	Writer client.Writer
	// CustomKinds may be nil.
	CustomKinds func() ([]ownership.Kind, error)
}

// Answer is the output of podsteward why --if-restarted. Its JSON is a public format.
type Answer struct {
	// Items has the pods that a root would affect.
	Items []root.Casualty `json:"items"`
	// Roots are what to fix first, the most important first.
	Roots []*root.Root `json:"roots"`
	// Pods counts those that were looked at.
	Pods int `json:"pods"`
	// Warnings say what could not be checked.
	Warnings []string `json:"warnings,omitempty"`
}

// Count returns the number of pods with a result.
func (a Answer) Count(result root.Result) int {
	return len(slices.DeleteFunc(slices.Clone(a.Items), func(c root.Casualty) bool { return c.Result != result }))
}

// An inquiry is a question under way.
type inquiry struct {
	Question
	root.Restart
	cluster  *evidence.Cluster
	warnings evidence.Warnings
}

// Ask answers a question.
func Ask(ctx context.Context, q Question) (Answer, error) {
	if q.Namespace == "" && q.Node == "" && !q.Saved() {
		q.Reader = prefetched(ctx, q.Reader)
	}
	in := &inquiry{Question: q, Restart: root.Restart{Now: ptr.Deref(q.SavedAt, q.Clock.Now()), Saved: q.Saved(), Drain: q.Node}}
	in.cluster = evidence.Open(ctx, q.Scope, in.Now, &in.warnings, evidence.Options{CustomKinds: q.CustomKinds})
	for _, step := range []func(context.Context) error{in.readPods, in.readControllers, in.checkTarget, in.tryPods, in.estimate} {
		if err := step(ctx); err != nil {
			return Answer{}, err
		}
	}
	forecast := root.IfRestarted(in.cluster, in.Restart)
	in.warnOfGaps(forecast)
	answer, unready := Answer{Items: forecast.Casualties, Roots: forecast.Roots}, 0
	for _, r := range in.Replacements {
		answer.Pods += len(r.Pods)
		unready += len(slices.DeleteFunc(slices.Clone(r.Pods), func(pod replacement.Pod) bool { return pod.Ready }))
	}
	if unready > 0 {
		in.warnings.Add("not checked: whether " + text.Count(unready, "unready pod") + " would get ready; podsteward why looks into that")
	}
	answer.Warnings = in.warnings
	return answer, ctx.Err()
}

// prefetched spares a whole cluster a request for each workload. Secrets are never listed.
func prefetched(ctx context.Context, live client.Reader) client.Reader {
	reader := bulk.New(live)
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet"} {
		reader.Prefetch(ctx, appsv1.SchemeGroupVersion.WithKind(kind))
	}
	for _, kind := range []string{"ConfigMap", "LimitRange", "PersistentVolume", "PersistentVolumeClaim", "ResourceQuota", "ServiceAccount"} {
		reader.Prefetch(ctx, corev1.SchemeGroupVersion.WithKind(kind))
	}
	return reader
}

func (in *inquiry) warnOfGaps(f root.Forecast) {
	if kinds := strings.Join(f.Unread, ", "); kinds != "" && in.Saved {
		in.warnings.Add("not checked, because the files do not have them: " + kinds)
	} else if kinds != "" {
		in.warnings.Add("not checked, because you may not or could not read them: " + kinds)
	}
	if f.RoomAssumed && in.Saved {
		in.warnings.Add("the room on nodes is counted from the pods in the files, so there may be less")
	} else if f.RoomAssumed {
		in.warnings.Add("you may not list the pods of all namespaces, so the nodes may have less room than was counted")
	}
	if len(f.OtherSchedulers) > 0 {
		in.warnings.Add(fmt.Sprintf("room, affinity and spread were not checked for the pods of the scheduler %s", text.Some(f.OtherSchedulers, 3)))
	}
}
