package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// A server has some objects, and answers each request with the error that it has for the second, if any.
type server struct {
	objects  []client.Object
	fails    func(second int) error
	requests int
	clock    *clocktesting.FakeClock
}

// add adds a Deployment that takes eight seconds to be believed.
func (s *server) add(name string, metadata func(*metav1.ObjectMeta)) {
	sc := newScene(0)
	sc.withoutProbe()
	d, set, pod := sc.deployment, &sc.sets[1], &sc.pods[0]
	d.ObjectMeta, set.ObjectMeta, pod.ObjectMeta = named(name), named(name+"-2"), named(name+"-2-a")
	set.OwnerReferences, pod.OwnerReferences = controlledBy(workload.Deployment, d), controlledBy(workload.ReplicaSet, set)
	metadata(&d.ObjectMeta)
	s.objects = append(s.objects, d, set, pod)
}

func asIs(*metav1.ObjectMeta) {}

func (s *server) wait(t *testing.T, choice Choice, timeout time.Duration) (Answer, error) {
	s.clock = clocktesting.NewFakeClock(began)
	answer := func(do func() error) error {
		s.requests++
		if s.fails == nil {
			return do()
		}
		return cmp.Or(s.fails(s.seconds()), do())
	}
	reader := fake.NewClientBuilder().WithScheme(known).WithObjects(s.objects...).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
			return answer(func() error { return c.Get(ctx, key, into, options...) })
		},
		List: func(ctx context.Context, c client.WithWatch, into client.ObjectList, options ...client.ListOption) error {
			if _, ofRuns := into.(*v1.HookRunList); ofRuns {
				return &meta.NoKindMatchError{GroupKind: hook.RunKind.GroupKind()}
			}
			return answer(func() error { return c.List(ctx, into, options...) })
		},
	}).Build()
	return For(t.Context(), Question{
		Choice: choice, Reader: reader, Clock: s.clock, Timeout: timeout, Show: func([]Item, error) {},
		Diagnose: func(ctx context.Context, in Inquiry) (Diagnosis, error) {
			for _, object := range s.objects {
				if _, isPod := object.(*corev1.Pod); isPod && !in.Deep {
					require.Len(t, owners.NewReader(nil, in.Reader).Of(ctx, &metav1.ObjectMeta{Namespace: "shop", OwnerReferences: object.GetOwnerReferences()}), 2)
				}
			}
			return Diagnosis{}, nil
		},
	})
}

func (s *server) seconds() int { return int(s.clock.Since(began).Seconds()) }

var web = Choice{Targets: []Target{{workload.Deployment, "shop", "web"}, {workload.Deployment, "shop", "web"}}}

func TestAnOutageIsSatOutAndARefusalIsNot(t *testing.T) {
	away, forbidden := errors.New("connection refused"), apierrors.NewForbidden(schema.GroupResource{}, "web", errors.New("no"))
	unserved := apierrors.NewGenericServerResponse(404, "get", schema.GroupResource{}, "web", "", 0, true)
	restart := func(start, end int) func(int) error {
		return func(second int) error {
			switch {
			case second < start, second >= end+15:
				return nil
			case second < end:
				return away
			}
			return []error{forbidden, unserved, apierrors.NewServiceUnavailable("starting")}[(second-end)/5]
		}
	}
	since := func(start int, err error) func(int) error {
		return func(second int) error { return map[bool]error{true: err}[second >= start] }
	}
	for name, c := range map[string]struct {
		fails func(int) error
		want  string
	}{
		"a long restart":                 {restart(2, 200), "Succeeded at 215"},
		"a restart as the wait begins":   {restart(0, 10), "Succeeded at 33"},
		"a server that never comes back": {since(2, away), "TimedOut at 600"},
		"a server that never was":        {since(0, away), "connection refused at 30"},
		"no right to read":               {since(0, forbidden), "forbidden: no at 3"},
		"a right that is taken away":     {since(2, forbidden), "forbidden: no at 32"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &server{fails: c.fails}
			s.add("web", asIs)
			answer, err := s.wait(t, web, 10*time.Minute)
			outcome := string(answer.Result)
			if err != nil {
				outcome = err.Error()
			}
			require.Equal(t, c.want, fmt.Sprint(outcome, " at ", s.seconds()))
		})
	}
}

func TestATimeoutSaysWhatIsLeft(t *testing.T) {
	s := &server{}
	s.add("web", asIs)
	answer, err := s.wait(t, web, 5*time.Second)
	require.NoError(t, err)
	require.Equal(t, TimedOut, answer.Result)
	require.Len(t, answer.Items, 1)
	require.Equal(t, "1 of 1 new pod ready; making sure that they stay up", answer.Items[0].Message)
}

func TestHooksWithoutTheirKindsGetAWarning(t *testing.T) {
	s := &server{}
	s.add("web", func(m *metav1.ObjectMeta) { m.Annotations = map[string]string{v1.HooksAnnotation: "h"} })
	answer, err := s.wait(t, web, 0)
	require.NoError(t, err)
	require.Equal(t, Succeeded, answer.Result)
	require.Equal(t, []string{"Deployment/web names a RolloutHook, but podsteward is not installed in this cluster, so no hooks run"}, answer.Warnings)
}

func TestRequestsDoNotGrowWithTheWorkloads(t *testing.T) {
	s := &server{}
	for i := range 40 {
		s.add(fmt.Sprint("web", i), asIs)
	}
	for _, object := range s.objects[:3*10] {
		if pod, isPod := object.(*corev1.Pod); isPod {
			down(pod)
		}
	}
	answer, err := s.wait(t, Choice{Namespace: "shop", Selector: labels.SelectorFromSet(app)}, 19*time.Second)
	require.NoError(t, err)
	require.Len(t, In(Succeeded, answer.Items), 30)
	const looks, listsPerLook = 20, 3
	require.Equal(t, len(Kinds)+looks*listsPerLook, s.requests)
}

func TestAReleaseHasOnlyItsOwnWorkloads(t *testing.T) {
	ofRelease := func(name string) func(*metav1.ObjectMeta) {
		return func(m *metav1.ObjectMeta) {
			m.Labels, m.Annotations = map[string]string{managedByLabel: "Helm"}, map[string]string{releaseAnnotation: name}
		}
	}
	s := &server{}
	s.add("web", ofRelease("shop"))
	s.add("blog", ofRelease("blog"))
	s.add("plain", asIs)
	nightly := &batchv1.Job{ObjectMeta: named("nightly-1")}
	nightly.OwnerReferences = controlledBy(workload.CronJob, new(named("nightly")))
	ofRelease("shop")(&nightly.ObjectMeta)
	s.objects = append(s.objects, nightly)

	answer, err := s.wait(t, Choice{Namespace: "shop", Release: "shop"}, time.Minute)
	require.NoError(t, err)
	require.Len(t, answer.Items, 1)
	require.Equal(t, "Deployment/web", answer.Items[0].Object)
	_, err = s.wait(t, Choice{Namespace: "other", Release: "shop"}, time.Minute)
	require.ErrorContains(t, err, `in namespace other belongs to the Helm release "shop"`)
}
