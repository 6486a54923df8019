package convert

import "testing"

func TestOnlyANearMissIsCalledAMisspelling(t *testing.T) {
	for head, e := range map[string]example{
		"servicecatalog.k8s.io/v1beta1, kind: ServiceBinding": {notes: []string{"the ServiceBinding of servicecatalog.k8s.io is another kind"}},
		"example.com/v1, kind: PodPreset":                     {notes: []string{"the PodPreset of example.com is another kind"}},
		"example.com/v1, kind: HealthCheck":                   {},
		"settings.k8s.io/v1alpha1, kind: Podpreset":           {losses: []string{"not quite PodPreset of settings.k8s.io"}},
		"servicebindings.io/v1, kind: ServiceBinding":         {losses: []string{"not quite ServiceBinding of servicebinding.io"}},
		"apps/v1, kind: DeploymentConfig":                     {losses: []string{"not quite DeploymentConfig of apps.openshift.io"}},
	} {
		t.Run(head, func(t *testing.T) { e.check(t, "{apiVersion: "+head+", metadata: {name: a}}", Options{}) })
	}
}
