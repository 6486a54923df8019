package preset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestFieldsThatTheAPIServerDropsAreNamedAsThePresetHasThem(t *testing.T) {
	trial := presetsOf(t, "p", `selector: {}, volumes: [{name: model, image: {reference: model}}], securityContext: {runAsUser: 1, supplementalGroupsPolicy: Strict},
		sidecars: [{name: proxy, image: proxy, lifecycle: {stopSignal: SIGUSR1}}]`)[0].Trial()
	answer := trial.Template.DeepCopy()
	answer.Spec.DNSPolicy = corev1.DNSClusterFirst
	require.Empty(t, trial.Dropped(answer))

	answer.Spec.Volumes[0].VolumeSource = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	answer.Spec.SecurityContext.SupplementalGroupsPolicy, answer.Spec.InitContainers[0].Lifecycle.StopSignal = nil, nil
	var fields []string
	for _, warning := range trial.Dropped(answer) {
		field, _, _ := strings.Cut(warning, ":")
		fields = append(fields, field)
	}
	require.Equal(t, []string{"spec.sidecars[0].lifecycle.stopSignal", "spec.securityContext.supplementalGroupsPolicy", "spec.volumes[0].image"}, fields)
}
