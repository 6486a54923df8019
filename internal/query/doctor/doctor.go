// Package doctor says whether an installation works, and how to fix what does not. It changes nothing.
//
// read.go gathers the facts, and the other files judge them.
package doctor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

// name is that of most of an installation's objects, and of its usual namespace.
const name = "podsteward"

// Result is how a check has ended.
type Result string

// The results. A warning is for what works now, and Unknown for what could not be found out.
const (
	OK      Result = "OK"
	Warning Result = "Warning"
	Failed  Result = "Failed"
	Unknown Result = "Unknown"
)

// Finding is one item of podsteward doctor. Its JSON is a public format.
type Finding struct {
	Check   string `json:"check"`
	Result  Result `json:"result"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// A fact is a value, or why it could not be read. What does not exist is the zero value.
type fact[T any] struct {
	value T
	err   error
}

// Installation is all that the checks judge.
type Installation struct {
	Namespace string

	// home is the namespace that the operator is bound in, or "" if it is not installed.
	home fact[string]
	now  time.Time
	// version is the command's own.
	version    string
	kubernetes string
	// missingKinds are the CRDs that are not served.
	missingKinds fact[[]string]
	deployment   fact[*appsv1.Deployment]
	pods         fact[[]corev1.Pod]
	lease        fact[*coordinationv1.Lease]
	webhooks     fact[webhooks]
	tests        fact[[]admission.SelfTest]
	rights       fact[rights]
	// service is nil if it could not be read.
	service *corev1.Service
	// missingPolicies lack either themselves or their binding.
	missingPolicies fact[[]string]
}

// webhooks are both configurations.
type webhooks struct {
	// missing has the kinds of those that do not exist.
	missing []string
	entries map[string]admissionv1.WebhookClientConfig
}

// restore is the fix for whatever the chart makes.
const restore = "run helm upgrade again, or apply install.yaml again; and find out what has changed it"

// Examine runs the checks. Each depends on those before it, so the first that fails is the one to fix.
func (i *Installation) Examine() []Finding {
	if i.deployment.err == nil && i.deployment.value == nil {
		return []Finding{i.explainAbsence()}
	}
	var findings []Finding
	for _, check := range []struct {
		name  string
		needs []error
		judge func() Finding
	}{
		{"Kubernetes", nil, i.checkKubernetes},
		{"CRDs", []error{i.missingKinds.err}, i.checkKinds},
		{"Rights", []error{i.deployment.err, i.rights.err}, i.checkRights},
		{"Policies", []error{i.deployment.err, i.missingPolicies.err}, i.checkPolicies},
		{"Replicas", []error{i.deployment.err}, i.checkReplicas},
		{"Leader", []error{i.lease.err}, i.checkLeader},
		{"Certificate", []error{i.deployment.err, i.webhooks.err}, i.checkCertificate},
		{"Webhooks", []error{i.deployment.err, i.pods.err, i.webhooks.err, i.tests.err}, i.checkWebhooks},
		{"Version", []error{i.deployment.err}, i.checkVersions},
	} {
		var f Finding
		if err := cmp.Or(check.needs...); err != nil {
			f = Finding{Result: Unknown, Message: err.Error()}
		} else {
			f = check.judge()
		}
		f.Check = check.name
		findings = append(findings, f)
	}
	return findings
}

func (i *Installation) explainAbsence() Finding {
	f := Finding{Check: "Replicas", Result: Failed, Message: "there is no Deployment " + name + " in namespace " + i.Namespace}
	switch home := i.home.value; {
	case i.home.err != nil:
		f.Result, f.Message, f.Fix = Unknown, f.Message+", and it may be in another: "+i.home.err.Error(), "name its namespace with -n"
	case home == "":
		f.Fix = "install the chart, or name its namespace with -n"
	case home != i.Namespace:
		f.Fix = "it is installed in " + home + ", so leave out -n"
	default:
		f.Fix = restore
	}
	return f
}

// flag returns the value that the operator is given for one, or "".
func (i *Installation) flag(flag string) (value string) {
	for _, container := range i.deployment.value.Spec.Template.Spec.Containers {
		for _, arg := range container.Args {
			if given, found := strings.CutPrefix(arg, "--"+flag+"="); found {
				value = given
			}
		}
	}
	return value
}

// runs reports whether jobs are switched on. They go by the names of their flags.
func (i *Installation) runs(jobs ...string) bool {
	return !slices.ContainsFunc(jobs, func(job string) bool { return i.flag(job) == "false" })
}

func (i *Installation) chartVersion() string {
	return i.deployment.value.Labels["app.kubernetes.io/version"]
}

func (i *Installation) whyCommand() string {
	return "podsteward why deploy/" + name + " -n " + i.Namespace
}

func (i *Installation) logsCommand() string {
	return "kubectl logs -n " + i.Namespace + " -l app.kubernetes.io/name=" + name
}
