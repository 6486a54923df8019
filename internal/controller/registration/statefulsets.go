package registration

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Nothing in a pod says that its StatefulSet has hooks, so the entries name those that do. Then the pods of all others
// never wait for the operator, and nor does a pod that is replaced at the revision that serves.

// servingRevisions has the value of v1.ServingAnnotation for each StatefulSet with hooks.
type servingRevisions map[types.NamespacedName]string

const (
	statefulSetSuffix = ".statefulsets.hooks"
	// statefulSetsPerEntry keeps an expression within the API server's limit on its length.
	statefulSetsPerEntry = 400
)

// byController has the names that the StatefulSet controller goes by, with credentials of its own and without.
var byController = admissionv1.MatchCondition{
	Name: "by-the-controller", Expression: `request.userInfo.username in ["system:serviceaccount:kube-system:statefulset-controller", "system:kube-controller-manager"]`,
}

// stillRuns leaves out the deletions that are no part of a rollout.
const stillRuns = `!has(oldObject.metadata.deletionTimestamp) && !(oldObject.?status.?phase.orValue("") in ["Failed", "Succeeded"]) && ` +
	`!oldObject.?status.?conditions.orValue([]).exists(c, c.type == "DisruptionTarget" && c.status == "True")`

// statefulSetPods returns the entries for the pods of StatefulSets.
func (p planner) statefulSetPods(serving servingRevisions) (entries []admissionv1.MutatingWebhook) {
	keys := slices.SortedFunc(maps.Keys(serving), func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) })
	for part := range slices.Chunk(keys, statefulSetsPerEntry) {
		entries = append(entries, p.statefulSetEntry(fmt.Sprint("part-", len(entries)+1, statefulSetSuffix, domain), part, serving))
	}
	return entries
}

func (p planner) statefulSetEntry(name string, keys []types.NamespacedName, serving servingRevisions) admissionv1.MutatingWebhook {
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, fmt.Sprintf("%q: %q", key.String()+"-", serving[key]))
	}
	expression := fmt.Sprintf(`{%s}[?request.namespace + "/" + (object == null ? oldObject : object).metadata.?generateName.orValue("")].optMap(serving, `+
		`object == null ? %s : object.metadata.labels[?%q].orValue("") != serving).orValue(false)`, strings.Join(pairs, ", "), stillRuns, appsv1.ControllerRevisionHashLabelKey)

	entry := p.podEntry(name, &metav1.LabelSelector{})
	entry.ClientConfig, entry.Rules = p.clientConfig(admission.HoldPodPath), rules("", []string{"pods"}, admissionv1.Create, admissionv1.Delete)
	entry.FailurePolicy, entry.ReinvocationPolicy, entry.TimeoutSeconds = new(admissionv1.Fail), new(admissionv1.NeverReinvocationPolicy), new(int32(2))
	entry.MatchConditions = []admissionv1.MatchCondition{byController, {Name: "has-hooks", Expression: expression}}
	entry.ObjectSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: appsv1.StatefulSetPodNameLabel, Operator: metav1.LabelSelectorOpExists},
		// It is the way out while the operator is down.
		{Key: v1.ReleasedLabel, Operator: metav1.LabelSelectorOpDoesNotExist},
	}}
	return entry
}

func (r *Registrar) servingRevisions(ctx context.Context) (servingRevisions, error) {
	all, serving := &metav1.PartialObjectMetadataList{}, servingRevisions{}
	all.SetGroupVersionKind(workload.StatefulSet)
	err := r.Client.List(ctx, all, client.UnsafeDisableDeepCopy)
	for i := range all.Items {
		if set := &all.Items[i]; hook.NameOf(set) != "" {
			// Anybody who may write the StatefulSet may write the annotation.
			name := set.Annotations[v1.ServingAnnotation]
			if len(validation.IsValidLabelValue(name)) > 0 {
				name = ""
			}
			serving[client.ObjectKeyFromObject(set)] = name
		}
	}
	return serving, err
}

// ReserveStatefulSet returns once the pods of one that is about to opt in are sent to the webhook. Any replica may call it.
func (r *Registrar) ReserveStatefulSet(ctx context.Context, key types.NamespacedName) error {
	return r.reserve(ctx, func(plan planner, stored []admissionv1.MutatingWebhook) []admissionv1.MutatingWebhook {
		now := r.Clock.Now()
		name := fmt.Sprint(digest(key.String(), now.String()), statefulSetSuffix, expiryMark, now.Add(reserveFor).Unix(), domain)
		return append(stored, plan.statefulSetEntry(name, []types.NamespacedName{key}, nil))
	})
}
