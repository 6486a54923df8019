package root

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
)

var (
	quotaName    = regexp.MustCompile(`(exceeded|failed) quota: ([\w.-]*\w)`)
	quotaAsked   = regexp.MustCompile(`requested: ([\w./-]+)=|must specify ([\w./-]*\w)`)
	accountName  = regexp.MustCompile(`(?i)serviceaccount "([\w.-]+)" not found`)
	securityName = regexp.MustCompile(`violates PodSecurity "(\w+)`)
	policyName   = regexp.MustCompile(`ValidatingAdmissionPolicy ['"]([\w.-]+)`)
	className    = regexp.MustCompile(`no (PriorityClass) with name ([\w.-]+)|(RuntimeClass) "([\w.-]+)" not found`)
)

// admission names what refuses a workload's pods. The API server's message is all that records it.
func admission(a *app) *Root {
	if !a.has(diagnose.PodCreationRefused) {
		return nil
	}
	said := a.trouble().Message
	r := &Root{Cause: PolicyRefused, On: a.object(), Certainty: Likely, Evidence: []string{a.symptom()}, Fix: a.trouble().Advice}
	switch {
	case accountName.MatchString(said):
		return missingAccount(a, capture(accountName, said))
	case quotaName.MatchString(said):
		return quota(a, said)
	case strings.Contains(said, "failed calling webhook"):
		return webhookDown(a.w, said).with(a.symptom())
	case securityName.MatchString(said):
		return podSecurity(a, capture(securityName, said))
	case containsAny(said, "usage per container", "usage per pod", "limit to request ratio", "must be less than or equal to"):
		r.Message = fmt.Sprintf("the resources of %s are outside what is allowed", a.object().phrase())
		if ranges := namesOf(all[corev1.LimitRange](a.w, a.namespace)); len(ranges) > 0 {
			r.Message += " by LimitRange " + some(ranges) + ", whose defaults apply to what the pod leaves out"
		}
		r.Field, r.Fix = a.containerField(a.container().Name, "resources"), "set requests and limits within the LimitRange, or have it widened"
	case className.MatchString(said):
		m := className.FindStringSubmatch(said)
		return missingClass(a, cmp.Or(m[1], m[3]), cmp.Or(m[2], m[4])).with(a.symptom())
	case policyName.MatchString(said), strings.Contains(said, "denied the request"):
		r.Message = fmt.Sprintf("the pods of %s break the policy %s", a.object().phrase(), cmp.Or(capture(policyName, said), capture(webhookName, said)))
		r.Fix = "change the pod template as the policy's message says, or ask the policy's owner for an exception"
	default:
		return nil
	}
	return r
}

func missingClass(a *app, kind, name string) *Root {
	return &Root{
		Cause: PolicyRefused, On: a.object(), Field: a.field(strings.ToLower(kind[:1]) + kind[1:] + "Name"), Certainty: Likely,
		Message: fmt.Sprintf("%s asks for %s %s, which does not exist", a.object().phrase(), kind, name),
		Fix:     "create that " + kind + ", or correct the name",
	}
}

func missingAccount(a *app, name string) *Root {
	_, presence := get[corev1.ServiceAccount](a.w, a.namespace, name)
	if presence == Present {
		return dismissed
	}
	r := &Root{
		Cause: ServiceAccountMissing, On: core("ServiceAccount", a.namespace, name), Certainty: Likely, Evidence: []string{a.symptom()}, part: name,
		Message: fmt.Sprintf("%s runs as ServiceAccount %s, which does not exist", a.object().phrase(), name),
		Fix:     fmt.Sprintf("create it with the rights that the app needs, or correct serviceAccountName in %s", a.object().phrase()),
	}
	if presence == Absent {
		r.Certainty = Certain
	}
	if meant := nearest(name, namesOf(all[corev1.ServiceAccount](a.w, a.namespace))); meant != "" {
		r.Certainty = Likely
		r.On, r.Field, r.Fix = a.object(), a.field("serviceAccountName"), "set serviceAccountName to "+meant+" if that is the one meant; or create "+name
	}
	return r
}

// podSecurity blames the namespace if the pod needs the host, as the agents of a node do. Other pods can comply.
func podSecurity(a *app, level string) *Root {
	r := &Root{
		Cause: PolicyRefused, On: a.object(), Field: a.field("securityContext"), Certainty: Likely, Evidence: []string{a.symptom()},
		Message: fmt.Sprintf("namespace %s enforces the Pod Security level %s, which the pods of %s do not meet", a.namespace, level, a.object().phrase()),
		Fix:     "set the securityContext fields that the message lists",
	}
	if containsAny(a.trouble().Message, "hostpath", "privileged (", "host namespaces", "hostport", "non-default capabilities", "restricted volume types") {
		r.On, r.Field = core("Namespace", "", a.namespace), "metadata.labels"
		r.Fix = "if it must have the host and you trust all that may run in the namespace, label that pod-security.kubernetes.io/enforce=privileged; if not, take those settings out of the pod"
	}
	return r
}
