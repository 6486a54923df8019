package observer

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	statefulSetLabel = "podsteward.io/statefulset"
	// members is the one StatefulSet with hooks. A VERSION of it that starts with crashes does, and no other.
	members, crashes = "members", "crashes"
)

// A release is what is known of one VERSION of the members.
type release struct {
	approved, ended, reverted bool
	// failedPre can only come of a fault, such as the loss of the step's node.
	failedPre bool
	// gone is set once the pods of another have served alone after its revert.
	gone bool
}

func (o *Observer) releaseOf(version string) *release {
	if o.releases[version] == nil {
		o.releases[version] = &release{}
	}
	return o.releases[version]
}

func isMember(pod *corev1.Pod) bool {
	return controller(pod).Kind == "StatefulSet" && controller(pod).Name == members
}

func (o *Observer) noteApproval(set *appsv1.StatefulSet) {
	if id := set.Labels["podsteward.io/approval"]; id != "" {
		o.approvers[id] = set.Annotations["podsteward.io/approver"]
	}
}

func (o *Observer) judgeMembersRun(run *hookRun) {
	version, begun := o.begun[run.UID]
	if run.Spec.StatefulSet != members || !begun {
		return
	}
	r := o.releaseOf(version)
	if _, passed := o.passedPre[run.UID]; !passed && !r.failedPre && run.Status.Phase == "Failed" {
		r.failedPre = true
		o.counts["pre hooks of members lost"]++
	}
	for _, try := range run.approvals() {
		if try.ApprovedBy == "" || r.approved {
			continue
		}
		r.approved = o.approvers[try.ApprovalID] == try.ApprovedBy
		if o.counts["approvals recorded"]++; !r.approved {
			o.violate("approval", "run "+run.Name+" records an approval that "+try.ApprovedBy+" did not give")
		}
	}
	r.ended = run.Status.Phase == "Succeeded" || run.Status.Phase == "Failed"
	if run.Status.Reverted && !r.reverted {
		r.reverted = true
		if o.counts["stuck rollouts reverted"]++; !strings.HasPrefix(version, crashes) {
			o.violate("revert", "run "+run.Name+" was reverted, though its pods have no fault of their own")
		}
	}
}

// judgeMember takes one that has just been created.
func (o *Observer) judgeMember(pod *corev1.Pod) {
	o.counts["members created"]++
	switch version := variable(pod, "VERSION"); {
	case !o.steps[stepOf(pod, members, "pre")]:
		o.violate("hold", "pod "+pod.Name+" was created before the pre hook of revision "+version+" had passed")
	case !o.releaseOf(version).approved:
		o.violate("approval", "pod "+pod.Name+" was created before revision "+version+" was approved")
	case o.releaseOf(version).gone:
		o.violate("revert", "pod "+pod.Name+" was created at revision "+version+" after its revert")
	}
}

// AwaitsApproval reports whether a run of the members does.
func (o *Observer) AwaitsApproval() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.ContainsFunc(all[*hookRun](o), func(run *hookRun) bool {
		return slices.ContainsFunc(run.approvals(), func(try attempt) bool { return try.EndTime == nil })
	})
}

// MembersSettled reports whether the run of a VERSION has ended, and all members are ready and do not crash.
func (o *Observer) MembersSettled(version string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	r, well := o.releaseOf(version), int32(0)
	for _, pod := range all[*corev1.Pod](o) {
		if isMember(pod) && ready(pod) && !strings.HasPrefix(variable(pod, "VERSION"), crashes) {
			well++
		}
	}
	settled := r.ended && well == *named[*appsv1.StatefulSet](o, members).Spec.Replicas
	r.gone = r.gone || (settled && r.reverted)
	return settled
}

// MembersOverdue says that a VERSION has had all the time that a revert could take.
func (o *Observer) MembersOverdue(version string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if strings.HasPrefix(version, crashes) {
		o.violate("revert", "the members are not all back from revision "+version)
	}
}

// Waited takes the exit status and the output of podsteward wait for a VERSION. A webhook that has refused its pods for
// long is a reason to fail too.
func (o *Observer) Waited(version string, status int, output string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.counts["verdicts of wait"]++
	bad := strings.HasPrefix(version, crashes) || o.releaseOf(version).failedPre
	if right := (bad && status == 1) || (!bad && status == 0) || (status == 1 && strings.Contains(output, "failed calling webhook")); !right {
		o.violate("verdict", fmt.Sprintf("wait exited with %d for revision %s: %s", status, version, output))
	}
}
