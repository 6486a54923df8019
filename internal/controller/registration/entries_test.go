package registration

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
