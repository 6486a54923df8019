package pod

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestAContainersOwnLimitComesBeforeALimitRange(t *testing.T) {
	cpu := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	spec := &corev1.PodSpec{InitContainers: []corev1.Container{{}}, Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: cpu("3")}}}}
	DefaultResources(spec, []corev1.LimitRangeItem{
		{Type: corev1.LimitTypePod, Default: cpu("9")}, {Type: corev1.LimitTypeContainer, Default: cpu("2"), DefaultRequest: cpu("1")},
	})
	require.Equal(t, corev1.ResourceRequirements{Limits: cpu("2"), Requests: cpu("1")}, spec.InitContainers[0].Resources)
	require.Equal(t, corev1.ResourceRequirements{Limits: cpu("3"), Requests: cpu("3")}, spec.Containers[0].Resources)
}
