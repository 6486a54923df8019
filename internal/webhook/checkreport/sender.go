package checkreport

import (
	"context"
	"crypto/sha256"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

const bySender = "sender"

// The hash keeps the time of a look-up from saying anything of a UUID.
func uuidKey(uuid string) string {
	sum := sha256.Sum256([]byte(uuid))
	return string(sum[:])
}

// Index lets a cache find checker pods by UUID and by address.
func Index(ctx context.Context, cache client.FieldIndexer) error {
	return cache.IndexField(ctx, &corev1.Pod{}, bySender, func(object client.Object) []string {
		pod, _ := object.(*corev1.Pod)
		// A runner lacks a controller for a moment when that check is deleted.
		if resident.IsRunner(pod) {
			return []string{uuidKey(check.UUID(pod))}
		}
		if controller := metav1.GetControllerOfNoCopy(pod); controller == nil || owner.KindOf(*controller) != check.Kind.GroupKind() {
			return nil
		}
		keys := []string{uuidKey(check.UUID(pod))}
		// A finished pod's address may be another's by now.
		if !kubepod.Finished(pod) {
			for _, ip := range pod.Status.PodIPs {
				keys = append(keys, ip.IP)
			}
		}
		return keys
	})
}

// sender finds the pod that a report is from. A quick checker can be ahead of the cache, and further ahead of the
// kubelet's report of its address.
func (r *Reports) sender(request *http.Request) (*corev1.Pod, error) {
	key, _, _ := net.SplitHostPort(request.RemoteAddr)
	timeout := 8 * time.Second
	if uuid := strings.TrimSpace(request.Header.Get(checkclient.UUIDHeader)); uuid != "" {
		key, timeout = uuidKey(uuid), 2*time.Second
	}
	var pods corev1.PodList
	err := wait.PollUntilContextTimeout(request.Context(), 100*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		err := r.Client.List(ctx, &pods, client.MatchingFields{bySender: key})
		return len(pods.Items) > 0, err
	})
	switch {
	case err != nil && !wait.Interrupted(err):
		return nil, err
	case len(pods.Items) == 0:
		return nil, errUnknown
	case len(pods.Items) > 1:
		return nil, &refusal{http.StatusForbidden, "several checkers have this address or UUID; send the run's own in the kh-run-uuid header"}
	}
	return &pods.Items[0], nil
}

// noteMisaddressed keeps a checker that has sent the wrong UUID from passing by its exit code. Its verdict is not taken.
func (r *Reports) noteMisaddressed(request *http.Request) {
	address, _, _ := net.SplitHostPort(request.RemoteAddr)
	var pods corev1.PodList
	if r.Client.List(request.Context(), &pods, client.MatchingFields{bySender: address}) == nil && len(pods.Items) == 1 && !pods.Items[0].Spec.HostNetwork {
		// The sender is refused either way.
		_ = r.update(request.Context(), &pods.Items[0], func(active *v1.ActiveRun) error {
			active.RefusedReport = "its kh-run-uuid header is not $KH_RUN_UUID"
			return nil
		})
	}
}
