package dryrun

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

// SelfTest has the API server call the operator in a namespace. It takes the core group's REST client, because the
// answer is in the warnings. An error is for a request that did not come as far as that call.
func SelfTest(ctx context.Context, core rest.Interface, namespace string) (admission.SelfTest, error) {
	template := &corev1.PodTemplate{
		ObjectMeta: metav1.ObjectMeta{Name: "podsteward-self-test", Labels: map[string]string{admission.SelfTestLabel: "true"}},
		Template:   corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "test", Image: "none"}}}},
	}
	result := core.Post().Namespace(namespace).Resource("podtemplates").Param("dryRun", metav1.DryRunAll).Body(template).Do(ctx)
	refusal, err := "", result.Error()
	if err != nil {
		refusal = err.Error()
	}
	if test := admission.ReadSelfTest(warningsOf(result), refusal); test != (admission.SelfTest{}) {
		return test, nil
	}
	return admission.SelfTest{}, err
}

func warningsOf(result rest.Result) (warnings []string) {
	for _, warning := range result.Warnings() {
		warnings = append(warnings, warning.Text)
	}
	return warnings
}
