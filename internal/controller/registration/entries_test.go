package registration

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestReservationLastsUntilItIsCoveredOrExpires(t *testing.T) {
	now := time.Unix(1000, 0)
	reservation := func(namespace string, expiry int) admissionv1.MutatingWebhook {
		return planner{}.podEntry(fmt.Sprint(namespace, namespaceSuffix, expiryMark, expiry, domain), &metav1.LabelSelector{})
	}
	listed := planner{}.podEntry(listedEntry, conjunction{named([]string{"covered"})}.selector())
	stale := planner{}.podEntry("abc.selector"+domain, &metav1.LabelSelector{})
	pending := reservation("until-5", 1007)

	entries, wait := keepReservations([]admissionv1.MutatingWebhook{listed},
		[]admissionv1.MutatingWebhook{stale, reservation("covered", 1005), reservation("expired", 999), pending}, now)
	require.Equal(t, []admissionv1.MutatingWebhook{listed, pending}, entries)
	require.Equal(t, 7*time.Second, wait)
	require.True(t, covers(entries, "until-5"+namespaceSuffix))
	require.False(t, covers(entries, "expired"+namespaceSuffix))
}

func TestEphemeralContainersAreSentOnlyWhereImagesAreRewritten(t *testing.T) {
	in := func(namespace string, rewrites ...v1.ImageRewrite) *preset.Preset {
		p, errs := preset.Compile(&v1.PodPreset{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "p"},
			Spec:       v1.PodPresetSpec{Selector: &metav1.LabelSelector{}, Required: true, Injection: v1.Injection{ImageRewrites: rewrites}},
		})
		require.Empty(t, errs)
		return p
	}
	plain, mirrored := in("plain"), in("mirrored", v1.ImageRewrite{From: "a.example.com", To: "b.example.com"})
	require.Empty(t, planner{}.ephemeralContainers([]*preset.Preset{plain}))

	entries := planner{}.ephemeralContainers([]*preset.Preset{plain, mirrored})
	require.Len(t, entries, 1)
	require.Equal(t, admissionv1.Ignore, *entries[0].FailurePolicy)
	require.Equal(t, conjunction{named([]string{"mirrored"})}.selector(), entries[0].NamespaceSelector)
	require.False(t, covers(entries, scopeOf(mirrored)), "it sends no new pods")
}
