package inject

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/state"
	"github.com/podsteward/podsteward/internal/webhook"
)

// BenchmarkReview is the operator's own share of the admission in make bench.
func BenchmarkReview(b *testing.B) {
	presets := &state.Presets{Catalog: catalog.New(nil, fake.NewFakeClient(), nil)}
	for i := range 1000 {
		p := &v1.PodPreset{}
		require.NoError(b, yaml.Unmarshal(fmt.Appendf(nil, `{metadata: {namespace: shop, name: p%d}, spec: {selector: {matchLabels: {client: c%[1]d}},
          containers: [app], env: [{name: DB_HOST, value: localhost}], sidecars: [{name: proxy, image: proxy}]}}`, i), p))
		presets.Put(p)
	}
	manifest, err := os.ReadFile("../../../test/bench/testdata/app.yaml")
	require.NoError(b, err)
	var app appsv1.Deployment
	require.NoError(b, yaml.Unmarshal(manifest, &app))
	app.Spec.Template.Labels["client"] = "c0"
	pod, err := json.Marshal(corev1.Pod{ObjectMeta: app.Spec.Template.ObjectMeta, Spec: app.Spec.Template.Spec})
	require.NoError(b, err)
	review := fmt.Appendf(nil, `{"request": {"namespace": "shop", "object": %s}}`, pod)
	handler := webhook.Reviewer((&Injector{Catalog: presets, Reporter: NewReporter(nil, nil, nil)}).Review)
	b.ReportAllocs()
	for b.Loop() {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/", bytes.NewReader(review)))
		require.Contains(b, answer.Body.String(), `"patch"`)
	}
}
