package observer

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const deploymentLabel = "podsteward.io/deployment"

type hookRun struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Deployment, StatefulSet, Previous string }
	Status            struct {
		Phase, ReplicaSet                       string
		Released, Reverted, RevertOnPostFailure bool
		Steps                                   []struct{ Tries []attempt }
	}
}

type attempt struct {
	ApprovalID, ApprovedBy string
	EndTime                *metav1.Time
}

func (run *hookRun) approvals() (found []attempt) {
	for _, step := range run.Status.Steps {
		found = append(found, step.Tries...)
	}
	return slices.DeleteFunc(found, func(try attempt) bool { return try.ApprovalID == "" })
}

// A step is one of one revision. Each template must have a VERSION that no other has had, each step its name in STEP,
// and no step a second attempt. Repair makes a revision by an annotation.
type step struct{ deployment, revision, name string }

func revisionOf(pod *corev1.Pod) string {
	return variable(pod, "VERSION") + " " + pod.Annotations["podsteward.io/rollout"]
}

func stepOf(pod *corev1.Pod, deployment, name string) step {
	return step{deployment, revisionOf(pod), name}
}

func workloadLabel(pod *corev1.Pod) string {
	if pod.Labels[statefulSetLabel] != "" {
		return statefulSetLabel
	}
	return deploymentLabel
}

func hookStep(pod *corev1.Pod) step {
	return stepOf(pod, pod.Labels[workloadLabel(pod)], variable(pod, "STEP"))
}

func (o *Observer) judgeHooks(pod *corev1.Pod) {
	switch owner := controller(pod); {
	case owner.Kind == "HookRun":
		o.counts["hook steps"]++
		if _, ran := o.steps[hookStep(pod)]; ran {
			o.violate("step", "pod "+pod.Name+" runs a step of revision "+hookStep(pod).revision+" for the second time")
		}
		for _, other := range o.atWork(pod, workloadLabel(pod)) {
			o.violate("step", "pod "+pod.Name+" was created before "+other.Name+" had ended")
		}
		o.steps[hookStep(pod)], o.begun[owner.UID] = false, variable(pod, "VERSION")
	case isMember(pod):
		o.judgeMember(pod)
	case o.objects[owner.UID] != nil && o.objects[owner.UID].GetAnnotations()["podsteward.io/hooks"] != "":
		o.counts["pods that waited for a pre hook"]++
		if pre := stepOf(pod, controller(o.objects[owner.UID]).Name, "pre"); !o.steps[pre] && o.cleared[owner.Name] != variable(pod, "VERSION") {
			o.violate("hold", "pod "+pod.Name+" was created before the pre hook of revision "+pre.revision+" had passed")
		}
	}
}

// noteRun follows a run from one ReplicaSet to the next. A repair's restart does not interrupt it, so its pre step
// counts for the same VERSION under a new annotation.
func (o *Observer) noteRun(run *hookRun) {
	if version, passed := o.passedPre[run.UID]; passed {
		o.cleared[run.Status.ReplicaSet] = version
	}
}

func (o *Observer) noteStep(pod *corev1.Pod) {
	switch end := exit(pod); {
	case end == nil, controller(pod).Kind != "HookRun":
	case end.ExitCode == 0:
		o.steps[hookStep(pod)] = true
		if hookStep(pod).name == "pre" {
			o.passedPre[controller(pod).UID] = variable(pod, "VERSION")
		}
	case pod.DeletionTimestamp == nil:
		o.failed[hookStep(pod)] = true
		o.counts["hook steps failed"] = len(o.failed)
	}
}
