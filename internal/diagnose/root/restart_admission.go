package root

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/podsecurity"
	kubequota "github.com/podsteward/podsteward/internal/kube/quota"
)

// refusals takes the API server's word where there is one. Room in a quota is apart, in overQuota.
func (s successor) refusals() []*Root {
	switch s.Trial {
	case replacement.Refused:
		return []*Root{s.refusedInDryRun()}
	case replacement.Untried:
		return []*Root{s.lostAccount(), s.lostPriorityClass(), s.lostRuntimeClass(), s.insecure(), s.refusedByPresets(s.PresetsRefuse), s.unsetResources()}
	default:
		return nil
	}
}

// refusedWith returns the app as it would be after a refusal.
func (s successor) refusedWith(message string) *app {
	a, t := *s.app, *s.trouble()
	t.Finding = diagnose.Refusal(s.namespace, s.object().String(), message)
	a.troubles = triage.Group{&t}
	return &a
}

var deniedByPresets = regexp.MustCompile(`admission webhook "[^"]*\.podsteward\.io" denied the request: ((?i:.*preset.*))`)

func (s successor) refusedInDryRun() *Root {
	a := s.refusedWith(s.Refusal)
	r := cmp.Or(s.refusedByPresets(capture(deniedByPresets, s.Refusal)), admission(a).with(), &Root{
		Cause: PolicyRefused, On: s.object(), Certainty: Possible, Evidence: []string{a.symptom()},
		Message: fmt.Sprintf("the API server refused a dry run of a pod of %s, for a reason that may be only yours and not its controller's", s.object().phrase()),
		Fix:     "if the message is about the pod and not about who creates it, correct the pod template as it asks",
	})
	if s.Origin == replacement.OldPod && r.Cause == PolicyRefused {
		return r.atMost(Possible).with("a copy of the running pod was tried, since its template is not known")
	}
	return r
}

func (s successor) refusedByPresets(why string) *Root {
	if why == "" {
		return nil
	}
	return &Root{
		Cause: PolicyRefused, On: s.object(), Certainty: Likely,
		Message: fmt.Sprintf("a new pod of %s would be refused: %s", s.object().phrase(), why),
		Fix:     "restore or correct the preset, or change what the pod template asks for; podsteward presets shows those in force",
	}
}

func (s successor) account() (string, *corev1.ServiceAccount, Presence) {
	name := cmp.Or(s.New.Spec.ServiceAccountName, "default")
	account, presence := get[corev1.ServiceAccount](s.world, s.namespace, name)
	return name, account, presence
}

func (s successor) lostAccount() *Root {
	// A controller makes the default one again.
	if name, _, presence := s.account(); name != "default" && s.absent("ServiceAccount", presence) {
		r := missingAccount(s.app, name)
		r.Evidence = nil
		return s.asSureAs(r, name == s.Declared.Spec.ServiceAccountName)
	}
	return nil
}

func (s successor) lostPriorityClass() *Root {
	// The old pod may have had the cluster's default class, which a new one does not ask for.
	name := s.Declared.Spec.PriorityClassName
	if name == "" || strings.HasPrefix(name, "system-") {
		return nil
	}
	if _, presence := get[schedulingv1.PriorityClass](s.world, "", name); s.absent("PriorityClass", presence) {
		return missingClass(s.app, "PriorityClass", name)
	}
	return nil
}

func (s successor) lostRuntimeClass() *Root {
	name := ptr.Deref(s.Declared.Spec.RuntimeClassName, "")
	if name == "" {
		return nil
	}
	if _, presence := get[nodev1.RuntimeClass](s.world, "", name); s.absent("RuntimeClass", presence) {
		return missingClass(s.app, "RuntimeClass", name)
	}
	return nil
}

func (s successor) insecure() *Root {
	namespace, presence := get[corev1.Namespace](s.world, "", s.namespace)
	if s.absent("Namespace", presence) || namespace == nil {
		return nil
	}
	level := podsecurity.Enforced(namespace.Labels)
	violations := level.Violations(s.New)
	if violations == "" {
		return nil
	}
	r := podSecurity(s.refusedWith(violations), level.Name())
	if level.Violations(s.Old) == "" && s.othersInject() {
		return r.atMost(Possible).with("the running pod meets the level, and a webhook may see to it that a new one does")
	}
	return s.asSureAs(r, level.Violations(s.Declared) != "")
}

// othersInject reports whether a webhook other than ours is known to change pods.
func (s successor) othersInject() bool {
	for _, configuration := range all[admissionv1.MutatingWebhookConfiguration](s.world, "") {
		for _, hook := range configuration.Webhooks {
			for _, rule := range hook.Rules {
				if !strings.HasSuffix(hook.Name, "."+v1.GroupVersion.Group) && sets.New(rule.Resources...).HasAny("pods", "*", "*/*") {
					return true
				}
			}
		}
	}
	return false
}

// asSureAs lowers a root that rests on what only the old pod is known to have been given.
func (s successor) asSureAs(r *Root, declared bool) *Root {
	const injected = "the running pod got this when it was admitted; only a dry run can show that a new one would"
	switch {
	case declared:
		return r
	case s.othersInject():
		return r.atMost(Likely).with(injected)
	}
	return r.atMost(Possible).with(injected)
}

func (s successor) unsetResources() *Root {
	return firstRoot(every[corev1.ResourceQuota](s.rehearsal, s.namespace), func(q *corev1.ResourceQuota) *Root {
		name := kubequota.Unset(q, s.New)
		if name == "" || !kubequota.Covers(q, s.New) {
			return nil
		}
		r := unsetForQuota(s.app, q.Name, string(name))
		r.Fix = "set it in every container, or add a LimitRange with defaults"
		if !listed[corev1.LimitRange](s.world, s.namespace) {
			return r.atMost(Possible).with("a LimitRange may set it, and those could not be read")
		}
		return r
	})
}

// overQuota puts one new pod in the place of an old one in every quota, unless one has no room for it.
func (s successor) overQuota() *Root {
	quotas := every[corev1.ResourceQuota](s.rehearsal, s.namespace)
	if len(quotas) == 0 {
		return nil
	}
	usage, next := kubequota.Usage(s.New), map[*corev1.ResourceQuota]corev1.ResourceList{}
	maps.Copy(usage, s.Asked)
	for _, q := range quotas {
		var freed, asked corev1.ResourceList
		if kubequota.Covers(q, s.Old) {
			freed = kubequota.Usage(s.Old)
		}
		if kubequota.Covers(q, s.New) {
			asked = usage
		}
		if s.used[q] == nil {
			s.used[q] = q.Status.Used
		}
		after, name := kubequota.Exchange(q.Spec.Hard, s.used[q], freed, asked)
		if name != "" {
			return &Root{
				Cause: QuotaExceeded, Detail: quotaDetail(string(name)), On: core("ResourceQuota", s.namespace, q.Name), Field: "spec.hard." + string(name), Certainty: Likely,
				Message: fmt.Sprintf("ResourceQuota %s limits %s to %s, and a new pod of %s in place of an old one would make it %s", q.Name, name, new(q.Spec.Hard[name]), s.object().phrase(), new(after[name])),
				Fix:     fmt.Sprintf("raise %s in the quota, or lower what the namespace's workloads ask for", name),
			}
		}
		next[q] = after
	}
	maps.Copy(s.used, next)
	return nil
}
