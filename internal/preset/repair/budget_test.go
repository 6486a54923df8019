package repair

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

func TestBudgetsAllow(t *testing.T) {
	const (
		spare   = `spec: {selector: {}}, status: {disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1}`
		exact   = `spec: {selector: {}}, status: {currentHealthy: 1, desiredHealthy: 1}`
		short   = `spec: {selector: {}}, status: {desiredHealthy: 1}`
		lenient = `spec: {selector: {}, unhealthyPodEvictionPolicy: AlwaysAllow}, status: {desiredHealthy: 1}`
	)
	serving, unready, pending := kubepod.Pod{Health: ready}, kubepod.Pod{}, kubepod.Pod{Phase: corev1.PodPending}
	for name, c := range map[string]struct {
		pod     kubepod.Pod
		budgets []string
		want    bool
	}{
		"none":                           {serving, nil, true},
		"those of others":                {serving, []string{`spec: {selector: {matchLabels: {app: db}}}`, `spec: {}`}, true},
		"one to spare":                   {serving, []string{spare}, true},
		"none to spare":                  {serving, []string{exact}, false},
		"two budgets":                    {serving, []string{spare, spare}, false},
		"unready, with the budget met":   {unready, []string{exact}, true},
		"unready, with the budget short": {unready, []string{short}, false},
		"unless the budget allows that":  {unready, []string{lenient}, true},
		"pending":                        {pending, []string{short}, true},
	} {
		var budgets []policyv1.PodDisruptionBudget
		for _, budget := range c.budgets {
			budgets = append(budgets, *parse[policyv1.PodDisruptionBudget](budget))
		}
		require.Equal(t, c.want, BudgetsAllow(&c.pod, budgets), name)
	}
}
