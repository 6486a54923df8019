package workload

import (
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"
)

func decode[T any](t *testing.T, manifest string) *T {
	t.Helper()
	var value T
	require.NoError(t, yaml.Unmarshal([]byte(manifest), &value))
	return &value
}

func TestAPodHasWhatItsControllerAdds(t *testing.T) {
	set := decode[Workload](t, `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}`)
	require.Equal(t, "data-db-0", set.Pod().Spec.Volumes[0].PersistentVolumeClaim.ClaimName)
	require.Empty(t, set.AsTemplate(set.Pod()).Spec.Volumes)

	job := decode[Workload](t, `{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {template: {metadata: {labels: {a: b}}}}}`)
	require.Equal(t, map[string]string{"a": "b", "job-name": "once", batchv1.JobNameLabel: "once"}, job.Pod().Labels)
	require.Equal(t, map[string]string{"a": "b"}, job.AsTemplate(job.Pod()).Labels)

	cron := decode[Workload](t, `{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {metadata: {labels: {a: b}}}}}}}`)
	kind, labels, _ := cron.Intermediate()
	require.Equal(t, Job, kind)
	require.Equal(t, cron.Pod().Labels, labels)
}

func TestStatusOfAnyKind(t *testing.T) {
	for manifest, want := range map[string]struct{ ending, words string }{
		`status: {conditions: [{type: Complete, status: "True"}]}`:                  {"Complete", "Complete"},
		`status: {conditions: [{type: Succeeded, status: "False"}]}`:                {"Failed", "Failed"},
		`status: {conditions: [{type: Succeeded, status: Unknown}]}`:                {"", ""},
		`status: {phase: Cancelled}`:                                                {"Cancelled", "Cancelled"},
		`status: {phase: Retrying, conditions: [{type: Failed, status: "True"}]}`:   {"", "Retrying"},
		`status: {phase: Running, conditions: [{type: Ready, status: "False"}]}`:    {"", "Running, not ready"},
		`status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}`: {"", "ErrImagePull"},
		`{spec: {replicas: 3}, status: {readyReplicas: 2}}`:                         {"", "2/3 ready"},
	} {
		status := decode[Status](t, manifest)
		require.Equal(t, want.ending, status.Ending(), manifest)
		require.Equal(t, want.words, status.String(), manifest)
	}
}

func TestADeploymentIsCurrentWithoutItsOldPods(t *testing.T) {
	const done = `updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, conditions: [{type: Available, status: "True"}]`
	for status, want := range map[string]bool{
		`observedGeneration: 2, replicas: 2`: true, `observedGeneration: 1, replicas: 2`: false, `observedGeneration: 2, replicas: 3`: false,
	} {
		current, err := Current(Deployment, decode[appsv1.Deployment](t, `{metadata: {generation: 2}, spec: {replicas: 2}, status: {`+status+`, `+done+`}}`))
		require.NoError(t, err)
		require.Equal(t, want, current, status)
	}
}
