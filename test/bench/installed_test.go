package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// installed times the dry run of a pod that no preset selects, which shows what merely having podsteward costs.
func installed(b *testing.B) {
	const unselected = "unselected"
	namespaces := []string{unselected, spared}
	for _, namespace := range namespaces {
		createNamespace(b, namespace, nil)
	}
	template := app(b, "").Spec.Template
	compare := func(b *testing.B, flags ...string) {
		startOperator(b, flags...)
		awaitQuiet(b)
		times := map[string][]time.Duration{}
		for turn := range 3000 {
			pod := &corev1.Pod{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
			pod.Namespace, pod.Name = namespaces[(turn+turn/2)%2], "app"
			start := time.Now()
			require.NoError(b, cluster.Create(b.Context(), pod, client.DryRunAll))
			times[pod.Namespace] = append(times[pod.Namespace], time.Since(start))
		}
		report(b, percentile(times[unselected], 50), "ms")
		report(b, percentile(times[spared], 50), "exempt-ms")
		report(b, percentile(times[unselected], 50)/percentile(times[spared], 50), "of-exempt")
	}
	b.Run("no-match-conditions", func(b *testing.B) { compare(b, "--requires-annotation=false", "--owner-guard=false") })
	b.Run("no-requires", func(b *testing.B) { compare(b, "--requires-annotation=false") })
	b.Run("default", func(b *testing.B) { compare(b) })
}
