package compat

import (
	"regexp"
	"strings"
	"testing"
)

// An alert also has the labels that its expression groups by.
var grouping = regexp.MustCompile(`\bby \(([^)]*)\)`)

func TestAlertsKeepTheirNamesAndLabels(t *testing.T) {
	type prometheusRule struct {
		Spec struct {
			Groups []struct {
				Rules []struct {
					Alert, Expr string
					Labels      map[string]string
				}
			}
		}
	}
	var offered []string
	for _, rules := range ofKind[prometheusRule](t, render(t, chartOf(tested(t)), "--set=monitoring.alerts=true"), "PrometheusRule") {
		for _, group := range rules.Spec.Groups {
			for _, rule := range group.Rules {
				for name, value := range rule.Labels {
					offered = append(offered, rule.Alert+": "+name+"="+value)
				}
				if by := grouping.FindStringSubmatch(rule.Expr); by != nil {
					for name := range strings.SplitSeq(by[1], ",") {
						offered = append(offered, rule.Alert+": "+strings.TrimSpace(name))
					}
				}
			}
		}
	}
	requireOffered(t, "alerts.txt", offered)
}
