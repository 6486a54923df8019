package why

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// checkTarget makes sure that a misspelt name does not pass for something healthy.
func (in *inquiry) checkTarget(ctx context.Context) error {
	if in.Name == "" || (in.namesPod() && in.Pods > 0) {
		return nil
	}
	if !in.saved() && in.namesPod() {
		return fmt.Errorf("pod %q was not found in namespace %s", in.Name, in.Namespace)
	}
	if !in.saved() {
		in.in(in.Namespace)
		err := in.Reader.Get(ctx, client.ObjectKey{Namespace: in.Namespace, Name: in.Name}, owners.Metadata(in.Kind))
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("%w in namespace %s", err, in.Namespace)
		}
		return in.without(err, "get "+in.Kind.Kind+"/"+in.Name, "it may not exist")
	}
	for name := range in.namespaces {
		if in.Reader.Get(ctx, client.ObjectKey{Namespace: name, Name: in.Name}, owners.Metadata(in.Kind)) == nil || in.scene(ctx, name).Mentions(ctx, in.Kind.Kind, in.Name) {
			return nil
		}
	}
	return fmt.Errorf("the files have nothing of %s/%s", in.Kind.Kind, in.Name)
}

// explainSilence makes sure that having found nothing is good news.
func (in *inquiry) explainSilence(ctx context.Context) error {
	switch {
	case len(in.Items)+len(in.Young) > 0, in.namesPod():
	case in.Kind == workload.Job:
		for name := range in.namespaces {
			job, _ := triage.ReadSuspect(ctx, in.Reader, in.Kind, client.ObjectKey{Namespace: name, Name: in.Name})
			if t := job.Failure(name); t != nil {
				in.Items = append(in.Items, t)
			}
		}
	case in.Name != "" && !in.saved() && !workload.IsBuiltIn(in.Kind.GroupKind()):
		if !in.scene(ctx, in.Namespace).Mentions(ctx, in.Kind.Kind, in.Name) {
			return fmt.Errorf("%s/%s owns no pods; choose pods with -l, -n or -A", in.Kind.Kind, in.Name)
		}
	case in.Pods == 0 && in.Namespace != "":
		if err := in.Reader.Get(ctx, client.ObjectKey{Name: in.Namespace}, namespaces.Metadata()); apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}
