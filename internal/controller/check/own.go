package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
)

// Own creates the checks that the chart switches on. Helm cannot: it would need their CRD before it has installed it.
// Each belongs to a ServiceAccount of the chart's, and so goes when it is switched off or the chart is uninstalled.
type Own struct {
	client    client.Client
	live      client.Reader
	namespace string
	specs     map[string]v1.SyntheticCheckSpec
}

// NewOwn takes NAME=SPEC for each check, with the spec in JSON.
func NewOwn(c client.Client, live client.Reader, namespace string, checks []string) (*Own, error) {
	own := &Own{client: c, live: live, namespace: namespace, specs: map[string]v1.SyntheticCheckSpec{}}
	for _, text := range checks {
		name, encoded, _ := strings.Cut(text, "=")
		var spec v1.SyntheticCheckSpec
		if err := yaml.UnmarshalStrict([]byte(encoded), &spec); err != nil {
			return nil, fmt.Errorf("the check %s: %w", name, err)
		}
		own.specs[name] = spec
	}
	return own, nil
}

// Start tries until each check has been written.
func (o *Own) Start(ctx context.Context) error {
	_ = wait.PollUntilContextCancel(ctx, 5*time.Second, true, func(ctx context.Context) (bool, error) {
		for name, spec := range o.specs {
			if err := o.write(ctx, name, spec); err != nil {
				ctrl.Log.Error(err, "Could not write one of the chart's checks", "check", name)
			} else {
				delete(o.specs, name)
			}
		}
		return len(o.specs) == 0, nil
	})
	return nil
}

func (o *Own) write(ctx context.Context, name string, spec v1.SyntheticCheckSpec) error {
	var account corev1.ServiceAccount
	if err := o.live.Get(ctx, client.ObjectKey{Namespace: o.namespace, Name: "podsteward-check-" + name}, &account); err != nil {
		return err
	}
	c := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace, Name: name}}
	_, err := ctrl.CreateOrUpdate(ctx, o.client, c, func() error {
		if c.UID != "" && !slices.ContainsFunc(c.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.Name == account.Name }) {
			return errors.New("a check of somebody else's has its name")
		}
		spec.Silence = cmp.Or(spec.Silence, c.Spec.Silence)
		c.Spec, c.OwnerReferences = spec, []metav1.OwnerReference{owner.Ref(corev1.SchemeGroupVersion.WithKind("ServiceAccount"), &account)}
		return nil
	})
	return err
}
