package quota

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func parsed[T any](t *testing.T, fields string) (value T) {
	t.Helper()
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &value))
	return value
}

func TestUsageHasEveryNameOfAResource(t *testing.T) {
	pod := &corev1.Pod{Spec: parsed[corev1.PodSpec](t, `initContainers: [{resources: {requests: {cpu: 2}}}],
  containers: [{resources: {requests: {cpu: 1, memory: 0, example.com/gpu: 1}, limits: {memory: 1Gi, example.com/gpu: 1}}}]`)}
	usage := map[corev1.ResourceName]string{}
	for name, amount := range Usage(pod) {
		usage[name] = amount.String()
	}
	assert.Equal(t, map[corev1.ResourceName]string{
		"pods": "1", "count/pods": "1", "cpu": "2", "requests.cpu": "2", "limits.memory": "1Gi", "requests.example.com/gpu": "1",
	}, usage)
}

func TestCoversGoesByAllScopes(t *testing.T) {
	class := func(rule string) string {
		return `scopeSelector: {matchExpressions: [{scopeName: PriorityClass, ` + rule + `}]}`
	}
	for _, c := range []struct {
		quota, pod string
		covers     bool
	}{
		{"", "", true},
		{"scopes: [BestEffort]", "", true},
		{"scopes: [BestEffort]", "containers: [{resources: {limits: {cpu: 1}}}]", false},
		{"scopes: [NotBestEffort, Terminating]", "activeDeadlineSeconds: 5", false},
		{"scopes: [NotTerminating]", "activeDeadlineSeconds: 5", false},
		{"scopes: [CrossNamespacePodAffinity]", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{namespaces: [a]}]}}", true},
		{class("operator: In, values: [gold]"), "priorityClassName: gold", true},
		{class("operator: NotIn, values: [gold]"), "priorityClassName: gold", false},
		{class("operator: NotIn, values: [gold]"), "", true},
		{class("operator: Exists"), "", false},
		{class("operator: DoesNotExist"), "", true},
	} {
		q, pod := &corev1.ResourceQuota{Spec: parsed[corev1.ResourceQuotaSpec](t, c.quota)}, &corev1.Pod{Spec: parsed[corev1.PodSpec](t, c.pod)}
		assert.Equal(t, c.covers, Covers(q, pod), c)
	}
}

func TestUnsetIsOnlyForCPUAndMemory(t *testing.T) {
	pod := &corev1.Pod{Spec: parsed[corev1.PodSpec](t, `containers: [{resources: {requests: {cpu: 1}}}]`)}
	for hard, unset := range map[string]corev1.ResourceName{"cpu: 1": "", "limits.cpu: 1": "limits.cpu", "requests.memory: 1": "requests.memory", "ephemeral-storage: 1": ""} {
		assert.Equal(t, unset, Unset(&corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: parsed[corev1.ResourceList](t, hard)}}, pod), hard)
	}
}

func TestExchangeAllowsForWhatIsFreed(t *testing.T) {
	for name, c := range map[string]struct {
		used, freed, asked string
		exceeded           corev1.ResourceName
	}{
		"like for like":            {"cpu: 2", "cpu: 1", "cpu: 1", ""},
		"a larger pod":             {"cpu: 2", "cpu: 1", "cpu: 1001m", "cpu"},
		"over the limit already":   {"cpu: 3", "cpu: 1", "cpu: 1", "cpu"},
		"in what it does not want": {"cpu: 3", "", "memory: 1", ""},
		"not counted yet":          {"", "", "cpu: 5", ""},
	} {
		list := func(fields string) corev1.ResourceList { return parsed[corev1.ResourceList](t, fields) }
		_, exceeded := Exchange(list("cpu: 2"), list(c.used), list(c.freed), list(c.asked))
		assert.Equal(t, c.exceeded, exceeded, name)
	}
}
