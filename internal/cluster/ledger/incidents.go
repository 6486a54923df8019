package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/incident"
)

// The ConfigMap of incidents, in the operator's namespace, and its entries. Later releases must go on reading them.
const (
	incidentsName  = "podsteward-incidents"
	incidentsEntry = "incidents.json.gz"
	receiversEntry = "receivers.json"
)

// ErrDamaged means that asking again will not help.
var ErrDamaged = errors.New("it is damaged")

// ReadIncidents returns the ledger of the operator in a namespace.
func ReadIncidents(ctx context.Context, from client.Reader, namespace string) (*incident.Ledger, error) {
	var stored corev1.ConfigMap
	if err := from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: incidentsName}, &stored); err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s, which helm upgrade restores: %w", incidentsName, err)
	}
	l, err := incident.DecodeLedger(stored.BinaryData[incidentsEntry], stored.Data[receiversEntry])
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w: %w", incidentsName, ErrDamaged, err)
	}
	return l, nil
}

// SaveIncidents writes how far the receivers have come, and all the rest if that is unsaved.
func SaveIncidents(ctx context.Context, to client.Writer, namespace string, l *incident.Ledger) error {
	receivers, err := json.Marshal(l.Receivers)
	changed := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: incidentsName}, Data: map[string]string{receiversEntry: string(receivers)}}
	if l.Unsaved() && err == nil {
		changed.BinaryData = map[string][]byte{}
		changed.BinaryData[incidentsEntry], err = l.Encode()
	}
	patch, patchErr := json.Marshal(changed)
	if err = errors.Join(err, patchErr); err == nil {
		err = to.Patch(ctx, changed, client.RawPatch(types.MergePatchType, patch))
	}
	if err != nil {
		return fmt.Errorf("writing ConfigMap %s, which helm upgrade restores: %w", incidentsName, err)
	}
	l.Saved()
	return nil
}
