package stages

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
)

// Refusal returns a root if a controller's next pod would be refused with the new content, and admitted with the last
// good. A refused pod leaves nothing to diagnose, so dry runs decide. It is settled if there is no need to ask again.
func (e *Examiner) Refusal(ctx context.Context, writer client.Writer, controller corev1.ObjectReference) (fault *v1.Root, settled bool, err error) {
	template, err := workloads.GetTemplate(ctx, e.Live, controller)
	if err != nil {
		return nil, false, err
	}
	pod := replacement(template, &kubepod.Pod{})
	_, around, err := e.Catalog.For(ctx, &pod.ObjectMeta)
	if err != nil || !e.Preset.Selects(&pod.ObjectMeta, around) || e.Preset.ForNew(&pod.ObjectMeta, around) != e.Preset {
		return nil, err == nil, err
	}
	admitted := pod.DeepCopy()
	refusal := dryrun.CreatePod(ctx, writer, admitted)
	if !isRefusal(refusal) {
		// Without the stamp, the webhook is down or has yet to hear of the stage.
		return nil, refusal == nil && preset.ReadStamp(admitted.Annotations).Has(e.Preset), refusal
	}
	lastGood := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&lastGood.ObjectMeta, v1.LastGoodAnnotation, string(e.Preset.ID))
	// The second refusal rules out one that merely passed, such as a quota's that was full for a moment.
	if dryrun.CreatePod(ctx, writer, lastGood) != nil || !isRefusal(dryrun.CreatePod(ctx, writer, pod.DeepCopy())) {
		return nil, false, nil //nolint:nilerr // They are refused either way.
	}
	victim := around.Ancestors.WorkloadOr(&pod.ObjectMeta)
	fault = e.newRoot(victim, 0)
	fault.Certainty = string(root.Certain)
	fault.Message = text.Message(fmt.Sprintf("pods of %s/%s in %s are refused with the new content, and admitted without it: %v", victim.Kind, victim.Name, victim.Namespace, refusal))
	return fault, true, nil
}

func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}
