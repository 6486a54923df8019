package doctor

import (
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// oldestKubernetes is the first with ValidatingAdmissionPolicies and match conditions.
var oldestKubernetes = version.MajorMinor(1, 30)

func (i *Installation) checkKubernetes() Finding {
	running, err := version.ParseGeneric(i.kubernetes)
	switch {
	case err != nil:
		return Finding{Result: Unknown, Message: err.Error()}
	case running.LessThan(oldestKubernetes):
		return Finding{Result: Failed, Message: i.kubernetes + " is too old", Fix: "upgrade the cluster to " + oldestKubernetes.String() + " or later"}
	}
	return Finding{Result: OK, Message: i.kubernetes}
}

func (i *Installation) checkKinds() Finding {
	if missing := i.missingKinds.value; len(missing) > 0 {
		return Finding{Result: Failed, Message: "the cluster does not serve " + strings.Join(missing, ", "), Fix: "upgrade the chart to this command's version, or run the same upgrade again"}
	}
	return Finding{Result: OK, Message: "all kinds are served"}
}

func (i *Installation) checkPolicies() Finding {
	if missing := i.missingPolicies.value; len(missing) > 0 {
		return Finding{Result: Failed, Message: "nothing enforces the admission policy " + strings.Join(missing, ", nor "), Fix: restore}
	}
	return Finding{Result: OK, Message: "the operator and the authors of its resources are limited by admission policies"}
}

func (i *Installation) checkReplicas() Finding {
	d := i.deployment.value
	wanted, ready := ptr.Deref(d.Spec.Replicas, 1), d.Status.ReadyReplicas
	f := Finding{Result: OK, Message: fmt.Sprintf("%d of %d are ready", ready, wanted)}
	why := i.whyCommand()
	switch {
	case wanted == 0:
		return Finding{Result: Failed, Message: "the Deployment is scaled to zero", Fix: "kubectl scale deploy/" + name + " -n " + i.Namespace + " --replicas=2, and see that the chart's value replicas is not 0"}
	case ready == 0:
		f.Result, f.Fix = Failed, why
	case ready < wanted:
		f.Result, f.Fix = Warning, why
	case d.Status.UpdatedReplicas < d.Status.Replicas:
		f.Result, f.Message, f.Fix = Warning, f.Message+", but a rollout has not finished", why
	}
	return f
}

// The next leader takes a Lease when it has run out, or at once if it was released. These allow for clocks that differ.
const (
	leaseExpired  = 30 * time.Second
	leaseReleased = 10 * time.Second
)

func lasts(lease *coordinationv1.LeaseSpec) time.Duration {
	return time.Duration(ptr.Deref(lease.LeaseDurationSeconds, 0)) * time.Second
}

// Leaderless says for how long no replica has led, or is empty.
func Leaderless(lease *coordinationv1.LeaseSpec, now time.Time) string {
	if lease == nil || lease.RenewTime == nil {
		return ""
	}
	if age := now.Sub(lease.RenewTime.Time); age > lasts(lease)+leaseExpired || (age > leaseReleased && ptr.Deref(lease.HolderIdentity, "") == "") {
		return "no replica has led for " + duration.HumanDuration(age)
	}
	return ""
}

func (i *Installation) checkLeader() Finding {
	if i.lease.value == nil || i.lease.value.Spec.RenewTime == nil {
		return Finding{Result: Failed, Message: "no replica has ever led", Fix: i.logsCommand()}
	}
	lease := &i.lease.value.Spec
	if outage := Leaderless(lease, i.now); outage != "" {
		return Finding{Result: Failed, Message: outage + ", by this computer's clock", Fix: i.logsCommand()}
	}
	holder, _, _ := strings.Cut(ptr.Deref(lease.HolderIdentity, ""), "_")
	if age := i.now.Sub(lease.RenewTime.Time); holder == "" || age > lasts(lease) {
		return Finding{Result: Warning, Message: "the last leader has stopped, and the next is yet to take over", Fix: "try again in a minute"}
	}
	return Finding{Result: OK, Message: holder + " leads"}
}

// versions are those that the replicas have given, or else the chart's.
func (i *Installation) versions() []string {
	versions := sets.New[string]()
	for _, test := range i.tests.value {
		if test.Answer != nil {
			versions.Insert(test.Answer.Version)
		}
	}
	if len(versions) == 0 {
		versions.Insert(i.chartVersion())
	}
	return sets.List(versions)
}

// sameVersion passes over the v that go install puts first.
func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

func (i *Installation) checkVersions() Finding {
	versions, chart := i.versions(), i.chartVersion()
	switch {
	case len(versions) > 1:
		return Finding{Result: Warning, Message: "the replicas run " + text.Some(versions, 3), Fix: "podsteward wait deploy/" + name + " -n " + i.Namespace}
	case !sameVersion(versions[0], chart):
		return Finding{Result: Warning, Message: "the operator is " + versions[0] + ", and its chart " + chart, Fix: "set image.tag and image.digest to the chart's version"}
	case !sameVersion(versions[0], i.version):
		return Finding{Result: Warning, Message: "the operator is " + versions[0] + ", and this command " + i.version, Fix: "use a command of the operator's version, whose rights and CRDs it knows"}
	}
	return Finding{Result: OK, Message: "the operator, its chart and this command are " + chart}
}
