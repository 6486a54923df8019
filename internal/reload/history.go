package reload

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// A pod cannot be asked what content it has. So each change is recorded with the pods that there were by then.

const (
	// justCreated is the age up to which a pod that has not started is taken to get a change. That of a deployment
	// which changes a ConfigMap and a template together does, and must not be restarted once more.
	justCreated = 3 * time.Second
	// cacheLag is how long a pod may be unknown to the operator.
	cacheLag = time.Minute
)

// StaleIn returns the sources of which a pod that was created at a time has other content than there is now.
func StaleIn(status *v1.ReloadStatus, created metav1.Time) (stale []v1.ReloadSource) {
	for _, s := range status.Sources {
		if at := epochOf(s, created); at >= 0 && s.Earlier[at].Digest != s.Digest {
			stale = append(stale, s)
		}
	}
	return stale
}

func epochOf(s v1.ReloadSource, created metav1.Time) int {
	return slices.IndexFunc(s.Earlier, func(e v1.EarlierContent) bool { return !created.After(e.Through.Time) })
}

// change records new content.
func change(s *v1.ReloadSource, digest string, pods []*kubepod.Pod, now time.Time) {
	through := now.Add(-justCreated)
	for _, pod := range pods {
		if pod.Phase != corev1.PodPending && pod.CreationTimestamp.After(through) {
			through = pod.CreationTimestamp.Time
		}
		// A container that has restarted has read the content of that time, which matters if the earlier one comes back.
		if at := epochOf(*s, pod.CreationTimestamp); at >= 0 && s.Earlier[at].Digest != s.Digest && s.ChangeTime != nil && pod.UpSince().After(s.ChangeTime.Time) {
			s.Earlier[at].Digest = ""
		}
	}
	if n := len(s.Earlier); n == 0 || through.Truncate(time.Second).After(s.Earlier[n-1].Through.Time) {
		s.Earlier = append(s.Earlier, v1.EarlierContent{Digest: s.Digest, Through: metav1.NewTime(through).Rfc3339Copy()})
	}
	s.Digest, s.ChangeTime = digest, new(metav1.NewTime(now).Rfc3339Copy())
}

// forget drops the earlier contents that no pod has.
func forget(s *v1.ReloadSource, pods []*kubepod.Pod, now time.Time) {
	inUse := make([]bool, len(s.Earlier))
	for _, pod := range pods {
		if at := epochOf(*s, pod.CreationTimestamp); at >= 0 {
			inUse[at] = true
		}
	}
	var kept []v1.EarlierContent
	for at, e := range s.Earlier {
		if inUse[at] || (at == len(s.Earlier)-1 && now.Sub(e.Through.Time) < cacheLag) {
			kept = append(kept, e)
		}
	}
	if extra := len(kept) - v1.MaxEarlierContents; extra > 0 {
		kept = kept[extra:]
		kept[0].Digest = ""
	}
	s.Earlier = kept
}

// rehash carries a history over to another hasher's digest. A change at that very time cannot be told.
func rehash(s *v1.ReloadSource, digest string) {
	for i := range s.Earlier {
		if s.Earlier[i].Digest == s.Digest {
			s.Earlier[i].Digest = digest
		}
	}
	s.Digest = digest
}
