package replacement

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func parsed[T any](t *testing.T, manifest string) *T {
	t.Helper()
	value := new(T)
	require.NoError(t, yaml.UnmarshalStrict([]byte(manifest), value))
	return value
}

func podOf(t *testing.T, kind, name, spec string) *corev1.Pod {
	t.Helper()
	return parsed[corev1.Pod](t, `{metadata: {name: `+name+`, labels: {controller-revision-hash: old},
  ownerReferences: [{apiVersion: apps/v1, kind: `+kind+`, name: db, controller: true, blockOwnerDeletion: true}]}, spec: {`+spec+`}}`)
}

func TestPodsShareAReplacementOnlyIfTheyFareAlike(t *testing.T) {
	const larger = "containers: [{resources: {requests: {cpu: 1}}}]"
	assert.Equal(t, Key(podOf(t, "ReplicaSet", "a", larger)), Key(podOf(t, "ReplicaSet", "b", larger)))
	assert.NotEqual(t, Key(podOf(t, "ReplicaSet", "a", "")), Key(podOf(t, "ReplicaSet", "b", larger)))
	assert.NotEqual(t, Key(podOf(t, "StatefulSet", "db-0", "")), Key(podOf(t, "StatefulSet", "db-1", "")))
}

func TestAMemberOfAStatefulSetKeepsItsClaimAndItsSideOfThePartition(t *testing.T) {
	set := parsed[appsv1.StatefulSet](t, `{metadata: {name: db}, status: {currentRevision: old, updateRevision: new},
  spec: {ordinals: {start: 5}, updateStrategy: {rollingUpdate: {partition: 1}}, volumeClaimTemplates: [{metadata: {name: data}}]}}`)
	assert.Equal(t, "old", KeptRevision(podOf(t, "StatefulSet", "db-5", ""), set))
	r := &Replacement{Old: podOf(t, "StatefulSet", "db-6", "")}
	assert.Empty(t, KeptRevision(r.Old, set))
	r.Send(set, nil)
	assert.Equal(t, OtherTemplate, r.Origin)
	assert.Equal(t, "data-db-6", r.Sent.Spec.Volumes[0].PersistentVolumeClaim.ClaimName)
	assert.Nil(t, r.Sent.OwnerReferences[0].BlockOwnerDeletion)
}

func TestADaemonGetsTheTolerationsOfItsControllerAndNoOthers(t *testing.T) {
	r := &Replacement{Old: podOf(t, "DaemonSet", "a", "tolerations: [{key: node.kubernetes.io/unschedulable}, {key: dropped}]")}
	r.Send(&appsv1.DaemonSet{}, nil)
	assert.Equal(t, []corev1.Toleration{{Key: corev1.TaintNodeUnschedulable}}, r.Sent.Spec.Tolerations)
}

func TestACopyLacksWhatTheAPIServerWouldRefuse(t *testing.T) {
	r := &Replacement{Old: podOf(t, "Database", "a", "nodeName: a, priority: 5, overhead: {cpu: 1}, ephemeralContainers: [{name: debug}], hostname: db")}
	r.SendCopy()
	assert.Equal(t, corev1.PodSpec{Hostname: "db"}, r.Sent.Spec)
}

func TestAQuotasRefusalGivesOnlyTheAmounts(t *testing.T) {
	r := &Replacement{}
	r.Refuse(`pods "a" is forbidden: exceeded quota: q, requested: limits.cpu=500m,pods=1, used: limits.cpu=1,pods=2, limited: limits.cpu=1,pods=2`)
	assert.Equal(t, &Replacement{Trial: OverQuota, Asked: *parsed[corev1.ResourceList](t, "{limits.cpu: 500m, pods: 1}")}, r)
}
