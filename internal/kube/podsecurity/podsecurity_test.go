package podsecurity

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
)

func TestOnlyTheEnforcedLevelCounts(t *testing.T) {
	onHost := &corev1.Pod{Spec: corev1.PodSpec{HostNetwork: true}}
	warned, enforced := Enforced(map[string]string{"pod-security.kubernetes.io/warn": "restricted"}), Enforced(map[string]string{"pod-security.kubernetes.io/enforce": "baseline"})
	assert.True(t, warned.AllowsAll())
	assert.Empty(t, warned.Violations(onHost))
	assert.Equal(t, "baseline", enforced.Name())
	assert.Equal(t, "host namespaces (hostNetwork=true)", enforced.Violations(onHost))
	assert.Empty(t, enforced.Violations(&corev1.Pod{}))
}
