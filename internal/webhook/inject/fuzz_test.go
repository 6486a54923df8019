package inject

import (
	"encoding/json"
	"net/http"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzReview(f *testing.F) {
	corpus.Add(f, 300, nameless, `{"request": {"uid": "2", "namespace": "shop", "dryRun": true, "options": {"fieldManager": "kubectl"}, "object": {
		"metadata": {"name": "web", "labels": {"podsteward.io/run": "hook"}, "annotations": {"podsteward.io/requires": "p,cluster/q", "podsteward.io/presets": "p@1"}},
		"spec": {"containers": [{"name": "app", "env": [{"name": "A", "value": "own"}]}], "initContainers": null, "volumes": [{"name": "kube-api-access-a"}]}}}}`)
	f.Fuzz(func(t *testing.T, body string) {
		answer := post(t, &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "p"}, Spec: spec}, body)
		if answer.Code != http.StatusOK {
			require.Contains(t, []int{http.StatusBadRequest, http.StatusInternalServerError}, answer.Code)
			return
		}
		var review admissionv1.AdmissionReview
		require.NoError(t, json.Unmarshal(answer.Body.Bytes(), &review))
		response := review.Response
		corpus.RequirePrintable(t, text.MaxMessage, response.Warnings...)
		if !response.Allowed {
			require.Empty(t, response.Patch)
			require.NotEmpty(t, response.Result.Message)
			corpus.RequirePrintable(t, text.MaxMessage, response.Result.Message)
		} else if response.Patch != nil {
			_, err := jsonpatch.DecodePatch(response.Patch)
			require.NoError(t, err)
		}
	})
}
