package convert

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Dependents are the kinds of a cluster that may count on a DeploymentConfig.
var Dependents = []schema.GroupKind{
	{Kind: "Service"}, {Group: "networking.k8s.io", Kind: "NetworkPolicy"}, {Group: "policy", Kind: "PodDisruptionBudget"},
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"},
}

// checkLeftovers looks at an object that passes through for what counts on one of the old tools.
func (c *conversion) checkLeftovers() {
	c.checkNamesake()
	c.checkBlackboxConfig()
	if c.source.Kind == "KuberhealthyState" {
		c.note("a check keeps its verdict in its own status, so this is no longer needed")
		return
	}
	var object struct{ Spec any }
	if err := json.Unmarshal(c.source.JSON, &object); err == nil {
		c.walk("spec", object.Spec, false)
	}
}

// walk finds selectors in an object of any kind by the names of their fields.
func (c *conversion) walk(path string, value any, inSelector bool) {
	switch node := value.(type) {
	case []any:
		for i, item := range node {
			c.walk(path+"["+strconv.Itoa(i)+"]", item, inSelector)
		}
	case map[string]any:
		if node["kind"] == "DeploymentConfig" {
			c.lose(path, "it names a DeploymentConfig; change that to kind Deployment in apps/v1")
		}
		name, byValue := node[configLabel].(string)
		switch selects := inSelector && (byValue || node["key"] == configLabel); {
		case selects && c.labelled[name]:
			c.note("%s selects on the label %s, which goes on working only because the pod template has it too", path, configLabel)
		case selects:
			c.lose(path, "it selects on the label "+configLabel+", which a Deployment does not add; put that in the pod template, or select on other labels")
		}
		if inSelector && selectsRevision(node) {
			c.lose(path, "it selects on the value of "+hookRevisionLabel+", which no longer names a revision; "+selectByDeployment)
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			c.walk(path+"."+key, node[key], inSelector || isSelector(key))
		}
	}
}

func isSelector(field string) bool {
	return strings.HasSuffix(strings.ToLower(field), "selector") || field == "matchLabels" || field == "matchExpressions"
}
