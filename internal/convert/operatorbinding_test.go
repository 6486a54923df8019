package convert

import "testing"

func TestTheOperatorsBindingsAreConvertedWhereThatIsFaithful(t *testing.T) {
	const (
		app    = "application: {group: apps, version: v1, resource: statefulsets, name: web}, "
		secret = `services: [{group: "", version: v1, kind: Secret, name: db}], `
	)
	unconverted := func(spec, field string) example {
		return example{spec: spec, want: paths{"[0].kind": "ServiceBinding"}, losses: []string{field + ": this binding of the Service Binding Operator is not converted"}}
	}
	checkExamples(t, "binding.operators.coreos.com/v1alpha1", "ServiceBinding", Options{}, map[string]example{
		"one Secret as files": {spec: app + secret, want: paths{
			"[0].kind": "PodPreset", "[0].spec.owner": `{"kind":"StatefulSet","name":"web"}`, "[0].spec.bindings": `[{"name":"a","secretName":"db"}]`,
		}},
		"a name of its own, and a Secret by resource": {
			spec: app + "name: orders, services: [{version: v1, resource: secrets, name: db}]", want: paths{"[0].spec.bindings[0].name": "orders"},
		},
		"variables under their own names": {
			spec: app + secret + "bindAsFiles: false, namingStrategy: none", want: paths{"[0].spec.envFrom[*].secretRef.name": "db", "[0].spec.bindings": ""},
		},
		"custom workloads by label": {
			spec:  secret + "application: {group: example.com, version: v1, kind: App, labelSelector: {matchLabels: {a: b}}}",
			want:  paths{"[0].spec.owner": `{"apiGroup":"example.com","kind":"App","selector":{"matchLabels":{"a":"b"}}}`},
			notes: []string{"must be allowed to get App.example.com"},
		},
		"no application":    {spec: secret, err: "spec.application needs a kind"},
		"no service":        unconverted(app, "spec.services"),
		"two services":      unconverted(app+"services: [{kind: Secret, name: a}, {kind: Secret, name: b}]", "spec.services"),
		"a custom service":  unconverted(app+"services: [{group: example.com, kind: Secret, name: a}]", "spec.services[0]"),
		"another namespace": unconverted(app+"services: [{kind: Secret, name: a, namespace: other}]", "spec.services[0].namespace"),
		"mappings":          unconverted(app+secret+"mappings: [{name: a, value: b}]", "spec.mappings"),
		"detection":         unconverted(app+secret+"detectBindingResources: true", "spec.detectBindingResources"),
		"renamed files":     unconverted(app+secret+"namingStrategy: lowercase", "spec.namingStrategy"),
		"renamed variables": unconverted(app+secret+"bindAsFiles: false", "spec.namingStrategy"),
		"a mount path":      unconverted(app+secret+"mountPath: /db", "spec.mountPath"),
		"a path of its own": unconverted(secret+"application: {kind: Deployment, name: a, bindingPath: {secretPath: spec.secret}}", "spec.application.bindingPath"),
		"a custom resource": unconverted(secret+"application: {group: example.com, resource: apps, name: a}", "spec.application.resource"),
	})
}
