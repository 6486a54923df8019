package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/ledger"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/doctor"
)

// installation is the name of the operator's webhook configurations and Lease, and that of its usual namespace.
const installation = "podsteward"

// Operator is as much as the user may read of how it is doing. The zero value says nothing.
type Operator struct {
	Namespace string
	// Absent means that it is not installed, and Unregistered that no replica has ever run.
	Absent, Unregistered bool
	// Lease is nil if it cannot be read.
	Lease *coordinationv1.LeaseSpec
	// Incidents are the open ones that bear on the namespace that was asked about.
	Incidents []incident.Incident
	Receivers map[string]incident.Progress
}

func readOperator(ctx context.Context, from client.Reader, namespace string) Operator {
	var webhooks admissionv1.ValidatingWebhookConfiguration
	err := from.Get(ctx, client.ObjectKey{Name: installation}, &webhooks)
	o := Operator{Namespace: installation, Absent: apierrors.IsNotFound(err), Unregistered: err == nil && len(webhooks.Webhooks) == 0}
	if len(webhooks.Webhooks) > 0 && webhooks.Webhooks[0].ClientConfig.Service != nil {
		o.Namespace = webhooks.Webhooks[0].ClientConfig.Service.Namespace
	} else if released := webhooks.Annotations["meta.helm.sh/release-namespace"]; released != "" {
		o.Namespace = released
	}
	if o.Absent {
		return o
	}
	var lease coordinationv1.Lease
	if err = from.Get(ctx, client.ObjectKey{Namespace: o.Namespace, Name: installation}, &lease); err == nil {
		o.Lease = &lease.Spec
	}
	o.Unregistered = o.Unregistered && apierrors.IsNotFound(err)
	if l, err := ledger.ReadIncidents(ctx, from, o.Namespace); err == nil {
		o.Receivers = l.Receivers
		o.Incidents = slices.DeleteFunc(l.Incidents(), func(i incident.Incident) bool { return !i.BearsOn(namespace) })
	}
	return o
}

// outage says why the operator is not working, or is empty. inUse means that there are objects which need it.
func (o Operator) outage(now time.Time, inUse bool) string {
	switch {
	case o.Absent && inUse:
		return "it is not installed, though its resources are"
	case o.Unregistered:
		return "no replica has started yet"
	}
	return doctor.Leaderless(o.Lease, now)
}

func (o Operator) problems(now time.Time, inUse bool) (problems []Problem) {
	own := Problem{Namespace: o.Namespace, Subject: "Deployment/" + installation}
	if outage := o.outage(now, inUse); outage != "" {
		own.Severity, own.Type, own.Reason = Critical, "Operator", "OperatorDown"
		own.Message, own.Next = outage+", so statuses are stale, and nothing is injected, repaired or told", "kubectl get deployments,pods -n "+o.Namespace
		if o.Absent {
			own.Namespace, own.Next = "", "kubectl get podsteward -A"
		}
		return []Problem{own}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Receivers)) {
		if p := o.Receivers[name]; p.Error != "" {
			own.Severity, own.Type, own.Reason, own.Subject = Degraded, "Operator", "ReceiverFailing", "Receiver/"+text.Printable(name)
			own.Message = fmt.Sprintf("%s; no notice has reached it for %s", p.Error, duration.HumanDuration(max(now.Sub(p.FailingSince), 0)))
			if p.Dropped > 0 {
				own.Message += ", and " + text.Count(p.Dropped, "notice") + " will not"
			}
			own.Next = "kubectl logs -n " + o.Namespace + " -l app.kubernetes.io/name=" + installation
			problems = append(problems, own)
		}
	}
	return problems
}
