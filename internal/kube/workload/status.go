package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// Status is how an object of any kind is doing, from the fields that most kinds have in common.
type Status struct {
	Metadata struct{ UID types.UID }
	Spec     struct{ Replicas *int32 }
	Status   struct {
		Phase                      string
		ReadyReplicas, NumberReady int32
		DesiredNumberScheduled     *int32
		Conditions                 []struct{ Type, Status string }
		ContainerStatuses          []struct{ State corev1.ContainerState }
	}
}

// StatusOf reads an object of any kind.
func StatusOf(object *unstructured.Unstructured) (s Status) {
	encoded, _ := json.Marshal(object.Object) // It came from JSON.
	// A kind may use one of the names for something else. The other fields are still read.
	_ = json.Unmarshal(encoded, &s)
	return s
}

func (s Status) condition(kind string) string {
	for _, c := range s.Status.Conditions {
		if c.Type == kind {
			return c.Status
		}
	}
	return ""
}

// Ending returns how the object's work has ended, or "" unless it says that it has. A phase counts before a condition.
func (s Status) Ending() string {
	switch phase := s.Status.Phase; {
	case slices.Contains([]string{"Succeeded", "Complete", "Completed", "Failed", "Error", "Cancelled", "Canceled", "Aborted"}, phase):
		return phase
	case phase != "":
		return ""
	case s.condition("Complete") == "True", s.condition("Succeeded") == "True":
		return "Complete"
	case s.condition("Failed") == "True", s.condition("Succeeded") == "False":
		return "Failed"
	}
	return ""
}

// Unwell reports whether the object has failed, or lacks something that it should have by now or soon.
func (s Status) Unwell() bool {
	if ending := s.Ending(); ending != "" {
		return ending == "Failed" || ending == "Error"
	}
	if want := cmp.Or(s.Status.DesiredNumberScheduled, s.Spec.Replicas); want != nil {
		return max(s.Status.ReadyReplicas, s.Status.NumberReady) < *want
	}
	return s.condition("Ready") == "False" || s.Status.Phase == string(corev1.PodPending)
}

// String is a few words, or none.
func (s Status) String() string {
	for _, c := range s.Status.ContainerStatuses {
		if c.State.Waiting != nil && c.State.Waiting.Reason != "" && s.Ending() == "" {
			return c.State.Waiting.Reason
		}
	}
	ready := map[string]string{"True": "Ready", "False": "not ready"}[s.condition("Ready")]
	switch want := cmp.Or(s.Status.DesiredNumberScheduled, s.Spec.Replicas); {
	case s.Ending() != "":
		return s.Ending()
	case want != nil:
		return fmt.Sprintf("%d/%d ready", max(s.Status.ReadyReplicas, s.Status.NumberReady), *want)
	case s.Status.Phase != "" && ready == "not ready":
		return s.Status.Phase + ", " + ready
	}
	return cmp.Or(s.Status.Phase, ready)
}

// Current reports whether an object has reached its spec, as Helm and Flux judge that.
func Current(kind schema.GroupVersionKind, object runtime.Object) (bool, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return false, err
	}
	loose := &unstructured.Unstructured{Object: content}
	loose.SetGroupVersionKind(kind)
	result, err := kstatus.Compute(loose)
	return err == nil && result.Status == kstatus.CurrentStatus, err
}
