package placement

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

// threeNodes has a and b in one zone, and c, which is cordoned, in another.
func threeNodes() (nodes []*corev1.Node) {
	for _, place := range [][2]string{{"a", "east"}, {"b", "east"}, {"c", "west"}} {
		nodes = append(nodes, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: place[0], Labels: map[string]string{"host": place[0], "zone": place[1]}},
			Spec:       corev1.NodeSpec{Unschedulable: place[0] == "c"},
			Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{"cpu": resource.MustParse("2"), "pods": resource.MustParse("2")}},
		})
	}
	return nodes
}

func podOf(t *testing.T, namespace, spec string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: map[string]string{"app": "web"}}}
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &pod.Spec))
	return pod
}

func TestFiltersAreTheSchedulers(t *testing.T) {
	const web = "labelSelector: {matchLabels: {app: web}}"
	required := func(kind, term string) string {
		return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{" + term + "}]}}"
	}
	spread := func(more string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, " + web + ", " + more + "}]"
	}
	cpu := func(amount string) string { return "containers: [{resources: {requests: {cpu: " + amount + "}}}]" }
	port := func(more string) string { return "containers: [{ports: [{hostPort: 80, " + more + "}]}]" }
	for name, c := range map[string]struct {
		// One other pod runs on node a.
		pod, other, otherNamespace string
		want                       [3]Filter
	}{
		"room to the last":              {pod: cpu("1"), other: cpu("1")},
		"no room":                       {pod: cpu("1001m"), other: cpu("1"), want: [3]Filter{Room}},
		"a resource that no node lists": {pod: "containers: [{resources: {requests: {example.com/a: 1}}}]"},
		"a host port":                   {pod: "hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]", other: port("hostIP: 10.0.0.1"), want: [3]Filter{HostPort}},
		"another protocol":              {pod: port(""), other: port("protocol: UDP")},
		"anti-affinity":                 {pod: required("podAntiAffinity", "topologyKey: zone, "+web), want: [3]Filter{AntiAffinity, AntiAffinity}},
		"that of the other pod":         {other: required("podAntiAffinity", "topologyKey: host, "+web), want: [3]Filter{AntiAffinity}},
		"not across namespaces":         {pod: required("podAntiAffinity", "topologyKey: host, "+web), otherNamespace: "2"},
		"unless it selects them": {
			other: required("podAntiAffinity", "topologyKey: host, namespaceSelector: {matchLabels: {name: shop}}, "+web), otherNamespace: "2", want: [3]Filter{AntiAffinity},
		},
		"affinity":                    {pod: required("podAffinity", "topologyKey: zone, "+web), want: [3]Filter{2: Affinity}},
		"the first of its kind":       {pod: required("podAffinity", "topologyKey: zone, "+web), otherNamespace: "2"},
		"spread to a cordoned node":   {pod: spread("whenUnsatisfiable: DoNotSchedule"), want: [3]Filter{Spread, Spread}},
		"spread that honours taints":  {pod: spread("whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor")},
		"spread with too few domains": {pod: spread("whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, minDomains: 2"), want: [3]Filter{Spread, Spread}},
		"spread that is only wished":  {pod: spread("whenUnsatisfiable: ScheduleAnyway")},
	} {
		t.Run(name, func(t *testing.T) {
			nodes, other := threeNodes(), Of(podOf(t, "shop"+c.otherNamespace, "nodeName: a, "+c.other))
			cluster := New(nodes, []*Pod{other}, func(name string) labels.Set { return labels.Set{"name": name} })
			filters := func() (got [3]Filter) {
				for i, node := range nodes {
					got[i] = cluster.Filters(podOf(t, "shop", c.pod))(node).Filter
				}
				return got
			}
			assert.Equal(t, c.want, filters())
			cluster.Remove(other)
			assert.Zero(t, filters())
		})
	}
}

func TestAFullNodeGivesWayOnlyToAHigherPriority(t *testing.T) {
	nodes := threeNodes()
	running := func() *Pod {
		return Of(podOf(t, "shop", "nodeName: a, priority: 1, containers: [{resources: {requests: {cpu: 1}}}]"))
	}
	cluster := New(nodes, []*Pod{running(), running()}, nil)
	full := Obstacle{Room, corev1.ResourcePods}
	for spec, want := range map[string]Obstacle{"priority: 1": full, "priority: 2": {}, "priority: 2, preemptionPolicy: Never": full} {
		assert.Equal(t, want, cluster.FiltersAfterPreemption(podOf(t, "shop", spec))(nodes[0]), spec)
	}
	assert.Equal(t, "b", cluster.Emptiest(nodes).Name)
}
