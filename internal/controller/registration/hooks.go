package registration

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	"github.com/podsteward/podsteward/internal/kube/admission"
)

func (p planner) appsEntry(name, path, resource string, policy admissionv1.FailurePolicyType, conditions ...admissionv1.MatchCondition) admissionv1.MutatingWebhook {
	entry := p.podEntry(name+".hooks"+domain, &metav1.LabelSelector{})
	entry.ClientConfig, entry.Rules = p.clientConfig(path), rules(appsv1.GroupName, []string{resource}, admissionv1.Create, admissionv1.Update)
	entry.FailurePolicy, entry.MatchConditions, entry.ReinvocationPolicy = &policy, conditions, new(admissionv1.NeverReinvocationPolicy)
	return entry
}

// hookPods returns the entry that keeps a hook's pod from starting without its presets.
func (p planner) hookPods() admissionv1.MutatingWebhook {
	pods := p.podEntry("pods.hooks"+domain, &metav1.LabelSelector{})
	pods.FailurePolicy, pods.ObjectSelector = new(admissionv1.Fail), &metav1.LabelSelector{MatchLabels: map[string]string{v1.RunLabel: v1.RunHook}}
	return pods
}

// holds returns the entries for ReplicaSets.
func (p planner) holds() []admissionv1.MutatingWebhook {
	marked := admissionv1.MatchCondition{Name: "has-hooks", Expression: deployment.MarkedCEL}
	hold := p.appsEntry("hold", admission.HoldPath, "replicasets", admissionv1.Fail, marked, admissionv1.MatchCondition{Name: "held", Expression: deployment.HeldCEL})
	// Each wait takes one of the Deployment controller's five workers from all other Deployments. A refusal is only tried again.
	hold.TimeoutSeconds = new(int32(1))
	return []admissionv1.MutatingWebhook{
		hold,
		p.appsEntry("superseded", admission.HoldPath, "replicasets", admissionv1.Ignore, marked, admissionv1.MatchCondition{Name: "yielding", Expression: deployment.YieldingCEL}),
	}
}

// optIns returns the entries for workloads. Without the operator a rolling update waits by itself, at the creation
// of its ReplicaSet. Recreate would have stopped all pods by then, so that one case is refused. So is any opt-in of a
// StatefulSet, whose pods nothing would hold.
func (p planner) optIns() []admissionv1.ValidatingWebhook {
	optsIn := admissionv1.MatchCondition{Name: "opts-in", Expression: "oldObject != null && " + deployment.OptsInCEL}
	begins := p.appsEntry("opt-in", admission.OptInPath, "deployments", admissionv1.Ignore, admissionv1.MatchCondition{Name: "begins", Expression: deployment.BeginsCEL})
	// If the operator hangs, whoever begins a rollout with hooks waits here until its readiness probe has failed. From then
	// on a held write is refused at once, and so takes no worker from other Deployments.
	begins.TimeoutSeconds, begins.Rules = new(int32(15)), rules(appsv1.GroupName, []string{"deployments", "statefulsets"}, admissionv1.Create, admissionv1.Update)
	return []admissionv1.ValidatingWebhook{
		asValidating(begins),
		asValidating(p.appsEntry("opt-in-and-recreate", admission.OptInPath, "deployments", admissionv1.Fail, optsIn,
			admissionv1.MatchCondition{Name: "recreates", Expression: "oldObject != null && " + deployment.RecreatesCEL})),
		asValidating(p.appsEntry("opt-in-statefulset", admission.OptInPath, "statefulsets", admissionv1.Fail, admissionv1.MatchCondition{Name: "opts-in", Expression: deployment.JoinsCEL})),
	}
}
