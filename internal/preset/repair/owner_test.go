package repair

import (
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

func TestCheckOwner(t *testing.T) {
	job := func(spec, status string) *batchv1.Job {
		return parse[batchv1.Job]("spec: {" + spec + "}, status: {active: 1, " + status + "}")
	}
	pod := workloadOf(workload.ReplicaSet, "web", always, ready).OutOfDate[0]
	for name, c := range map[string]struct {
		owner metav1.Object
		want  Cause
	}{
		"a ReplicaSet":                 {parse[appsv1.ReplicaSet]("status: {replicas: 1}"), None},
		"one with a pod too many":      {parse[appsv1.ReplicaSet]("status: {replicas: 2}"), ScalingDown},
		"a StatefulSet at zero":        {parse[appsv1.StatefulSet]("spec: {replicas: 0}"), ScalingDown},
		"a ReplicationController":      {parse[corev1.ReplicationController]("status: {replicas: 1}"), None},
		"a DaemonSet":                  {parse[appsv1.DaemonSet]("status: {desiredNumberScheduled: 1}"), None},
		"one with a misscheduled pod":  {parse[appsv1.DaemonSet]("status: {desiredNumberScheduled: 1, numberMisscheduled: 1}"), Misscheduled},
		"a kind that is not known":     {&metav1.PartialObjectMetadata{}, ScalingDown},
		"a Job":                        {job("", "failed: 5"), None},
		"a suspended Job":              {job("suspend: true", ""), JobEnding},
		"a Job that is failing":        {job("", `conditions: [{type: FailureTarget, status: "True"}]`), JobEnding},
		"a work queue that is done":    {job("", "succeeded: 1"), JobSucceeded},
		"failures yet to be counted":   {job("backoffLimit: 3", "failed: 1, terminating: 1, uncountedTerminatedPods: {failed: [a]}"), JobOutOfRetries},
		"a policy that could fail it":  {job("podFailurePolicy: {rules: [{action: FailJob}]}", ""), JobMayFail},
		"a policy that only ignores":   {job("podFailurePolicy: {rules: [{action: Ignore}]}", ""), None},
		"a limit for each of its pods": {job("backoffLimitPerIndex: 9", ""), JobMayFail},
	} {
		_, why := CheckOwner(pod, c.owner, nil)
		require.Equal(t, c.want, why.Cause, name)
	}
	_, why := CheckOwner(pod, nil, owner.ErrGone)
	require.Equal(t, "ReplicaSet/web might not recreate it: it does not exist", why.String())
}
