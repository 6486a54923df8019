package incident

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const maxChosen = 10

// reserved has our own labels, and those that Prometheus adds.
var reserved = []string{
	"alertname", "alertstate", "id", "type", "cause", "severity", "namespace", "incident_namespace", "object", "workload", "cluster",
	"instance", "job", "pod", "container", "endpoint", "service",
}

var notInName = regexp.MustCompile(`^\d|\W`)

// labelName turns the key of a Kubernetes label into the name of a Prometheus one.
func labelName(key string) string { return notInName.ReplaceAllString(key, "_") }

// CheckKeys says what is wrong with the keys of the labels that an admin has chosen.
func CheckKeys(keys []string) error {
	if len(keys) > maxChosen {
		return fmt.Errorf("there are %d, and the limit is %d", len(keys), maxChosen)
	}
	taken := slices.Clone(reserved)
	for _, key := range keys {
		if problems := validation.IsQualifiedName(key); len(problems) > 0 {
			return fmt.Errorf("%q is not the key of a label: %s", key, strings.Join(problems, "; "))
		}
		if slices.Contains(taken, labelName(key)) {
			return fmt.Errorf("%q would be called %s, which another label is", key, labelName(key))
		}
		taken = append(taken, labelName(key))
	}
	return nil
}

// Choose takes each key from the first set that has it.
func Choose(keys []string, sets ...map[string]string) map[string]string {
	chosen := map[string]string{}
	for _, key := range keys {
		for _, set := range sets {
			if value := cmp.Or(chosen[labelName(key)], set[key]); value != "" {
				chosen[labelName(key)] = value
			}
		}
	}
	return chosen
}

// RoutingLabels returns all that have a value.
func (i *Incident) RoutingLabels() map[string]string {
	labels := map[string]string{
		"id": i.ID, "type": string(i.Type), "cause": i.Cause, "severity": string(i.Severity), "namespace": i.Namespace, "object": i.Object, "workload": i.Workload,
	}
	maps.Copy(labels, i.Labels)
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	return labels
}
