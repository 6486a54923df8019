package chaos

import (
	"context"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/chaos/observer"
)

var owners = []metav1.OwnerReference{
	{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}, {APIVersion: "v1", Kind: "Pod", Name: "bare"}, {APIVersion: "v1", Kind: "Secret", Name: "owner"},
}

// refer tries a ConfigMap with an owner. A third of the references to those that the operator may read have a wrong UID.
func refer(ctx context.Context, o *observer.Observer, r *rand.Rand) {
	ref := owners[r.IntN(len(owners))]
	sound := r.IntN(3) > 0 || ref.Kind == "Secret"
	owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}}
	if cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, owner) != nil {
		return
	}
	ref.UID = owner.UID
	if !sound {
		ref.UID = "wrong"
	}
	owned := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "owned", OwnerReferences: []metav1.OwnerReference{ref}}}
	o.Referred(ref.Kind+"/"+ref.Name, sound, cluster.Create(ctx, owned, client.DryRunAll))
}
