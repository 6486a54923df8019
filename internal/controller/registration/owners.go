package registration

import (
	"encoding/json"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

// ownControllers are the accounts of Kubernetes' controllers that write owner references.
var ownControllers = []string{
	"deployment-controller", "replicaset-controller", "replication-controller", "statefulset-controller", "daemon-set-controller",
	"job-controller", "cronjob-controller", "generic-garbage-collector", "endpointslice-controller", "endpointslicemirroring-controller",
	"ephemeral-volume-controller", "resource-claim-controller",
}

// ownerGuard returns an entry that fails open, and that only a new or changed reference reaches.
func (p planner) ownerGuard(resources []schema.GroupResource) admissionv1.ValidatingWebhook {
	trusted := []string{"system:kube-controller-manager", "system:serviceaccount:" + p.endpoint.Namespace + ":" + p.endpoint.Service}
	for _, account := range ownControllers {
		trusted = append(trusted, "system:serviceaccount:"+metav1.NamespaceSystem+":"+account)
	}
	list, _ := json.Marshal(trusted)

	entry := asValidating(p.podEntry("owner-guard"+domain, &metav1.LabelSelector{}))
	entry.ClientConfig, entry.Rules = p.clientConfig(admission.OwnerGuardPath), nil
	for _, r := range resources {
		rule := rules(r.Group, []string{r.Resource}, admissionv1.Create, admissionv1.Update)[0]
		rule.APIVersions = []string{"*"}
		entry.Rules = append(entry.Rules, rule)
	}
	entry.MatchConditions = []admissionv1.MatchCondition{
		{Name: "not-kubernetes-itself", Expression: `!(request.userInfo.username in ` + string(list) + `) && !request.userInfo.username.startsWith("system:node:")`},
		{Name: "references-change", Expression: `has(object.metadata.ownerReferences) && (oldObject == null || !has(oldObject.metadata.ownerReferences) || ` +
			`object.metadata.ownerReferences != oldObject.metadata.ownerReferences)`},
	}
	return entry
}
