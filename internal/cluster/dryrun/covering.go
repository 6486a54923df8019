package dryrun

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/admission"
)

// Covering asks the operator which ClusterPodPresets cover a namespace, by a dry run of an empty PodPreset. It takes
// the REST client of any group, because the answer is in the warnings, which other clients do not return.
func Covering(ctx context.Context, c rest.Interface, namespace string) admission.Covering {
	body := fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"generateName": "podsteward-"}, "spec": {"selector": {}}}`, v1.GroupVersion, v1.PodPresetKind)
	// Another policy may refuse the preset, and the answer still comes. Without one, the reason makes no difference.
	result := c.Post().AbsPath("/apis", v1.GroupVersion.String()).Namespace(namespace).Resource("podpresets").
		Param("dryRun", metav1.DryRunAll).Param("fieldManager", string(admission.AskCovering)).
		SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx)
	return admission.ReadCovering(warningsOf(result))
}
