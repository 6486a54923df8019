package inject

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/state"
	"github.com/podsteward/podsteward/internal/webhook"
)

func post(t *testing.T, preset v1.Preset, body string) *httptest.ResponseRecorder {
	t.Helper()
	return postTo(t, fake.NewFakeClient(), preset, body)
}

func postTo(t *testing.T, cluster client.Reader, preset v1.Preset, body string) *httptest.ResponseRecorder {
	t.Helper()
	presets := &state.Presets{Catalog: catalog.New(nil, cluster, nil)}
	presets.Put(preset)
	injector := &Injector{Catalog: presets, Reporter: NewReporter(nil, nil, nil)}
	recorder := httptest.NewRecorder()
	webhook.Reviewer(injector.Review).ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body)))
	return recorder
}

var spec = v1.PodPresetSpec{Selector: &metav1.LabelSelector{}, Injection: v1.Injection{Env: []corev1.EnvVar{{Name: "A"}}}}

const nameless = `{"request": {"uid": "1", "namespace": "shop", "object": {"metadata": {}, "spec": {"containers": [{"name": "app"}]}}}}`

func TestNamespaceComesFromTheRequest(t *testing.T) {
	answer := post(t, &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "p"}, Spec: spec}, nameless)
	require.Contains(t, answer.Body.String(), `"uid":"1","allowed":true,"patch":"`)

	answer = post(t, &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "p"}, Spec: spec}, nameless)
	require.Contains(t, answer.Body.String(), `"uid":"1","allowed":true}`)
}

// An answer of "not allowed" would refuse the pod even under failurePolicy: Ignore.
func TestOwnTroubleFailsTheCallAndRefusesNothing(t *testing.T) {
	needsTheNamespace := &v1.ClusterPodPreset{
		ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1.ClusterPodPresetSpec{NamespaceSelector: &metav1.LabelSelector{}, PodPresetSpec: spec},
	}
	require.Equal(t, http.StatusInternalServerError, post(t, needsTheNamespace, nameless).Code)
	require.Equal(t, http.StatusBadRequest, post(t, needsTheNamespace, `{}`).Code)
}

func TestOnlyPodsThatRunOnceWaitForAnOwnerToBeRead(t *testing.T) {
	const hook, check = `"podsteward.io/run": "hook"`, `"podsteward.io/run": "check"`
	forbidden := apierrors.NewForbidden(v1.GroupVersion.WithResource("hookruns").GroupResource(), "web", nil)
	for name, c := range map[string]struct {
		labels, owner string
		fault         error
		refused       bool
	}{
		"a hook's, after a timeout":      {hook, "HookRun", context.DeadlineExceeded, true},
		"a check's, when throttled":      {check, "SyntheticCheck", apierrors.NewTooManyRequests("later", 1), true},
		"a hook's, below its own kind":   {hook, "Shop", context.DeadlineExceeded, true},
		"a hook's, without a permission": {hook, "HookRun", forbidden, false},
		"any other, after a timeout":     {"", "HookRun", context.DeadlineExceeded, false},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := interceptor.NewClient(fake.NewFakeClient(), interceptor.Funcs{
				Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
					return c.fault
				},
			})
			byOwner := &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "p"}, Spec: spec}
			byOwner.Spec.Owner = &v1.OwnerSelector{APIGroup: "podsteward.io", Kind: "Shop", Name: "top"}
			metadata := `{"labels": {` + c.labels + `}, "ownerReferences": [{"apiVersion": "podsteward.io/v1", "kind": "` + c.owner + `", "name": "web"}]}`
			var answer admissionv1.AdmissionReview
			require.NoError(t, json.Unmarshal(postTo(t, cluster, byOwner, strings.Replace(nameless, "{}", metadata, 1)).Body.Bytes(), &answer))

			unknown := "the pod's owner " + c.owner + "/web is unknown"
			require.Equal(t, c.refused, !answer.Response.Allowed)
			if c.refused {
				require.Contains(t, answer.Response.Result.Message, "PodPreset p may select the pod, but "+unknown)
			} else {
				require.Contains(t, strings.Join(answer.Response.Warnings, ""), "PodPreset p was not applied, because "+unknown)
			}
		})
	}
}

func TestEphemeralContainerIsRewrittenByThePodAsItIsStored(t *testing.T) {
	mirror := &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "p"}, Spec: spec}
	mirror.Spec.ImageRewrites = []v1.ImageRewrite{{From: "a.example.com", To: "b.example.com"}}
	injector := &Injector{Catalog: &state.Presets{Catalog: catalog.New(nil, fake.NewFakeClient(), nil)}}
	injector.Catalog.Put(mirror)

	var request admissionv1.AdmissionRequest
	require.NoError(t, json.Unmarshal([]byte(`{
		"oldObject": {"metadata": {"namespace": "shop"}, "spec": {"containers": [{"name": "app", "image": "a.example.com/app"}]}},
		"object": {"metadata": {"namespace": "shop", "annotations": {"podsteward.io/exclude": "true"}},
			"spec": {"ephemeralContainers": [{"name": "debug", "image": "a.example.com/tools"}]}}}`), &request))
	response, err := injector.ReviewEphemeral(t.Context(), &request)
	require.NoError(t, err)
	require.True(t, response.Allowed)
	require.JSONEq(t, `[{"op": "add", "path": "/spec/ephemeralContainers/0/image", "value": "b.example.com/tools"}]`, string(response.Patch))
}
