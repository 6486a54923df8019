package repair

import (
	"cmp"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestReviewOfARemoval(t *testing.T) {
	for name, c := range map[string]struct {
		age     time.Duration
		pod     string
		missed  *preset.Preset
		waiting bool
		halted  bool
		dropped bool
		next    time.Duration
	}{
		"no replacement yet":                  {age: time.Minute, waiting: true, next: 9 * time.Minute},
		"none for too long":                   {age: waitLimit, dropped: true},
		"an injected replacement":             {age: 5 * time.Second, pod: "new", next: 25 * time.Second},
		"one that has served its purpose":     {age: landing, pod: "new", dropped: true},
		"a replacement that missed too":       {age: 2 * waitLimit, pod: "new", missed: always, waiting: true, halted: true},
		"one that also missed another preset": {age: time.Minute, pod: "new", missed: whenFailing, waiting: true, next: 9 * time.Minute},
		"the pod is still there":              {age: 5 * time.Second, pod: "removed", waiting: true, next: 25 * time.Second},
		"and so the removal has not happened": {age: landing, pod: "removed", dropped: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := workloadOf(workload.ReplicaSet, "web", always, ready)
			if c.pod != "" {
				addPod(w, c.pod, now, ready, c.missed)
			}
			before := Record{Workload: w.Ref, Acted: ago(c.age), Promised: stampOf(always), Newest: ago(time.Hour), Removed: "removed"}
			r, keep, next := limits.Review(before, w, []*preset.Preset{always, whenFailing}, now)
			require.Equal(t, c.waiting, r.Removed != "")
			require.Equal(t, c.halted, strings.HasPrefix(r.Halts["always"], "the replacement pod new lacks PodPreset always too"))
			require.Equal(t, c.dropped, !keep)
			require.Equal(t, c.next, cmp.Or(next, now).Sub(now))
		})
	}
}

func TestReviewOfARollout(t *testing.T) {
	complete, updating, unavailable := Progress{generation: 2, available: true}, Progress{generation: 2, updating: true}, Progress{generation: 2}
	for name, c := range map[string]struct {
		progress            Progress
		age                 time.Duration
		wasUnwell           bool
		settling, settledAt time.Time
		done, forgotten     bool
		next                time.Duration
	}{
		"under way":                      {progress: updating, next: rolloutPoll},
		"stuck":                          {progress: unavailable, age: 2 * waitLimit, next: time.Minute},
		"unwell before, and still so":    {progress: unavailable, age: 2 * waitLimit, wasUnwell: true, done: true},
		"just complete":                  {progress: complete, settledAt: now, next: rolloutPoll},
		"nearly settled":                 {progress: complete, settling: ago(29 * time.Second), settledAt: ago(29 * time.Second), next: time.Second},
		"settled":                        {progress: complete, settling: ago(30 * time.Second), settledAt: ago(30 * time.Second), done: true},
		"crashed while it settled":       {progress: unavailable, settling: ago(time.Minute), next: rolloutPoll},
		"the workload has gone":          {progress: Progress{Err: owner.ErrGone}, done: true},
		"the workload cannot be read":    {progress: Progress{Err: io.EOF}, next: rolloutPoll},
		"the template was never changed": {progress: Progress{generation: 1}, age: time.Minute, forgotten: true},
	} {
		t.Run(name, func(t *testing.T) {
			w, before := workloadOf(workload.Deployment, "web", always, ready), rolloutOf("web", always, ago(c.age), !c.wasUnwell)
			w.Progress, before.Rollout.Settling = &c.progress, c.settling
			r, keep, next := limits.Review(before, w, nil, now)
			require.Equal(t, c.done, r.Rollout.Done)
			require.Equal(t, c.settledAt, r.Rollout.Settling)
			require.Equal(t, c.forgotten, !keep, "a finished rollout is remembered while pods are out of date")
			require.Equal(t, c.next, cmp.Or(next, now).Sub(now))
		})
	}
}

func TestProgressOf(t *testing.T) {
	for name, c := range map[string]struct {
		object metav1.Object
		want   Progress
	}{
		"a complete Deployment": {parse[appsv1.Deployment](`spec: {template: {metadata: {annotations: {podsteward.io/rollout: p@1}}}}, status: {availableReplicas: 1}`), Progress{stamp: "p@1", available: true}},
		"an unobserved change":  {parse[appsv1.Deployment](`metadata: {generation: 2}, spec: {paused: true}`), Progress{generation: 2, paused: true, updating: true}},
		"a partition":           {parse[appsv1.StatefulSet](`spec: {updateStrategy: {rollingUpdate: {partition: 1}}}, status: {replicas: 1}`), Progress{manual: true, updating: true}},
		"a DaemonSet OnDelete":  {parse[appsv1.DaemonSet](`spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 1}`), Progress{manual: true}},
	} {
		require.Equal(t, &c.want, ProgressOf(c.object, nil), name)
	}
}
