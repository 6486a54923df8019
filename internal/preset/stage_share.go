package preset

import (
	"crypto/sha256"
	"encoding/binary"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Rank is a workload's place in the order of a staged rollout. Every replica works it out alone, from names.
type Rank int64

// Ranks is the number of ranks.
const Ranks = 1 << 32

// RankOf has the preset in its hash, so that no workload is the first to try every preset.
func RankOf(id ID, workload corev1.ObjectReference) Rank {
	sum := sha256.Sum256([]byte(string(id) + " " + workload.Namespace + " " + workload.Kind + " " + workload.Name))
	return Rank(binary.BigEndian.Uint32(sum[:]))
}

// After returns how far a rank lies past the start of a share.
func (r Rank) After(first int64) int64 { return (int64(r) - first + Ranks) % Ranks }

// In reports whether a share has the rank.
func (r Rank) In(share v1.WorkloadShare) bool { return r.After(share.First) < share.Size }

// StagedAs returns the workload whose stage a pod shares. It looks no higher than the first custom controller, so the
// answer does not depend on who may read that. It is not known while a built-in one cannot be read.
func StagedAs(pod *metav1.ObjectMeta, ancestors owner.Ancestors) (ref corev1.ObjectReference, known bool) {
	for i, a := range ancestors {
		switch {
		case !a.Controls:
		case !workload.IsBuiltIn(a.GroupKind()) && a.GroupKind() != hookRunKind:
			return ancestors[:i+1].WorkloadOr(pod), true
		case a.Err != nil:
			return ref, false
		}
	}
	return ancestors.WorkloadOr(pod), true
}
