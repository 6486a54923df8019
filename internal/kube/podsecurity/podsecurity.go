// Package podsecurity asks Kubernetes' own Pod Security checks. It knows the labels of a namespace, and not the defaults
// and exemptions that an API server may be configured with.
package podsecurity

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

var evaluator = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	utilruntime.Must(err)
	return evaluator
})

// Level is what a namespace enforces.
type Level struct{ api.LevelVersion }

// Enforced returns the level of a namespace with these labels.
func Enforced(namespace map[string]string) Level {
	latest := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	levels, _ := api.PolicyToEvaluate(namespace, api.Policy{Enforce: latest, Audit: latest, Warn: latest})
	return Level{levels.Enforce}
}

// Name is privileged, baseline or restricted.
func (l Level) Name() string { return string(l.Level) }

// AllowsAll reports whether no pod can violate the level.
func (l Level) AllowsAll() bool { return l.Level == api.LevelPrivileged }

// Violations lists them in the API server's words. It is empty for a pod that is allowed.
func (l Level) Violations(pod *corev1.Pod) string {
	result := policy.AggregateCheckResults(evaluator().EvaluatePod(l.LevelVersion, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return ""
	}
	return result.ForbiddenDetail()
}
