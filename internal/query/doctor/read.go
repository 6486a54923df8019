package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
)

// Reader reads with the user's own rights.
type Reader struct {
	Client client.Client
	// Core is the REST client of the core group.
	Core  rest.Interface
	Clock clock.PassiveClock
	// Version is the command's own.
	Version string
}

// Read finds the namespace if none is given. The only error is for a cluster that does not answer.
func (r Reader) Read(ctx context.Context, namespace string) (*Installation, error) {
	kubernetes, err := r.kubernetes(ctx)
	if err != nil {
		return nil, err
	}
	i := &Installation{home: known(r.home(ctx)), version: r.Version, kubernetes: kubernetes}
	i.Namespace = cmp.Or(namespace, i.home.value, name)
	own := client.ObjectKey{Namespace: i.Namespace, Name: name}
	i.missingKinds, i.deployment = known(r.missingKinds()), known(get[appsv1.Deployment](ctx, r.Client, own))
	// A slow self-test must not age the Lease.
	i.lease, i.now = known(get[coordinationv1.Lease](ctx, r.Client, own)), r.Clock.Now()
	if i.deployment.value == nil {
		return i, nil
	}
	i.pods, i.webhooks, i.rights, i.missingPolicies = known(r.pods(ctx, i)), known(r.webhooks(ctx)), known(r.rights(ctx, i)), known(r.missingPolicies(ctx, i))
	i.service, _ = get[corev1.Service](ctx, r.Client, own) // The self-test gives the verdict without it.
	for i.needsWebhooks() && i.tests.err == nil && !i.testedEnough() {
		test, err := dryrun.SelfTest(ctx, r.Core, i.Namespace)
		if err != nil {
			i.tests.err = fmt.Errorf("the self-test is a dry run of a PodTemplate, which was refused: %w", err)
		}
		i.tests.value = append(i.tests.value, test)
	}
	return i, nil
}

func known[T any](value T, err error) fact[T] { return fact[T]{value, err} }

// get returns nil for an object that does not exist.
func get[T any, Pointer interface {
	*T
	client.Object
}](ctx context.Context, from client.Reader, key client.ObjectKey) (*T, error) {
	object := new(T)
	if err := from.Get(ctx, key, Pointer(object)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

func (r Reader) kubernetes(ctx context.Context) (string, error) {
	var info version.Info
	raw, err := r.Core.Get().AbsPath("/version").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(raw, &info)
	}
	return info.GitVersion, err
}

// home asks a binding, which is there however podsteward was installed, and whether or not it has ever run.
func (r Reader) home(ctx context.Context) (string, error) {
	binding, err := get[rbacv1.ClusterRoleBinding](ctx, r.Client, client.ObjectKey{Name: "podsteward-operator"})
	if binding == nil || len(binding.Subjects) == 0 {
		return "", err
	}
	return binding.Subjects[0].Namespace, nil
}

func (r Reader) missingKinds() (missing []string, err error) {
	for _, list := range sets.List(sets.KeySet(r.Client.Scheme().KnownTypes(v1.GroupVersion))) {
		kind, isList := strings.CutSuffix(list, "List")
		if !isList {
			continue
		}
		if _, err := r.Client.RESTMapper().RESTMapping(v1.GroupVersion.WithKind(kind).GroupKind(), v1.GroupVersion.Version); meta.IsNoMatchError(err) {
			missing = append(missing, kind)
		} else if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

func (r Reader) pods(ctx context.Context, i *Installation) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := r.Client.List(ctx, &pods, client.InNamespace(i.Namespace), client.MatchingLabels(i.deployment.value.Spec.Selector.MatchLabels))
	return pods.Items, err
}

func (r Reader) webhooks(ctx context.Context) (webhooks, error) {
	w, key := webhooks{entries: map[string]admissionv1.WebhookClientConfig{}}, client.ObjectKey{Name: name}
	mutating, mutatingErr := get[admissionv1.MutatingWebhookConfiguration](ctx, r.Client, key)
	validating, err := get[admissionv1.ValidatingWebhookConfiguration](ctx, r.Client, key)
	if mutating == nil {
		w.missing, mutating = append(w.missing, "MutatingWebhookConfiguration"), &admissionv1.MutatingWebhookConfiguration{}
	}
	if validating == nil {
		w.missing, validating = append(w.missing, "ValidatingWebhookConfiguration"), &admissionv1.ValidatingWebhookConfiguration{}
	}
	for _, entry := range mutating.Webhooks {
		w.entries[entry.Name] = entry.ClientConfig
	}
	for _, entry := range validating.Webhooks {
		w.entries[entry.Name] = entry.ClientConfig
	}
	return w, cmp.Or(mutatingErr, err)
}

// rights asks the API server, so it does not matter which role gives one.
func (r Reader) rights(ctx context.Context, i *Installation) (found rights, err error) {
	needed, err := i.neededRights()
	if err != nil {
		return found, err
	}
	reviews := make([]authorizationv1.SubjectAccessReview, len(needed))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for at := range needed {
		reviews[at].Spec = authorizationv1.SubjectAccessReviewSpec{
			ResourceAttributes: &needed[at].ResourceAttributes,
			User:               "system:serviceaccount:" + i.Namespace + ":" + i.deployment.value.Spec.Template.Spec.ServiceAccountName,
			Groups:             []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + i.Namespace},
		}
		group.Go(func() error { return r.Client.Create(ctx, &reviews[at]) })
	}
	err = group.Wait()
	for at, review := range reviews {
		if review.Status.Allowed {
			found.granted = append(found.granted, needed[at])
		} else {
			found.denied = append(found.denied, needed[at])
		}
	}
	return found, err
}

func (r Reader) missingPolicies(ctx context.Context, i *Installation) (missing []string, err error) {
	needed := []string{"podsteward-operator", "podsteward-authors"}
	if i.runs("hooks") {
		needed = append(needed, "podsteward-hookruns", "podsteward-approvals")
	}
	for _, policyName := range needed {
		policy, policyErr := get[admissionv1.ValidatingAdmissionPolicy](ctx, r.Client, client.ObjectKey{Name: policyName})
		binding, err := get[admissionv1.ValidatingAdmissionPolicyBinding](ctx, r.Client, client.ObjectKey{Name: policyName})
		if err := cmp.Or(policyErr, err); err != nil {
			return nil, err
		}
		if policy == nil || binding == nil || !slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) {
			missing = append(missing, policyName)
		}
	}
	return missing, nil
}
