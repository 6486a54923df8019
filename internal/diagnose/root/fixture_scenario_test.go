package root_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/query/why"
)

var rounds = flag.Int("rounds", 1, "how often each scenario is asked again in another order, and with parts missing")

// A scenario breaks a healthy cluster, and says what must be found. What it leaves empty is not checked, but for want.
type scenario struct {
	given func(*cluster)
	// want has every root in order, as "Cause detail on namespace/Kind/name", joined by "; ".
	want string

	// These are of the first root, which must be more than Possible unless certainty says so.
	certainty               root.Certainty
	field, changed, affects string
	// These are words that it must have.
	message, fix, evidence string
	// never is in no root.
	never string

	// These are of the first item.
	item   diagnose.Cause
	advice string
	// warning is words of one that a cluster gives.
	warning string
	// onlySaved is for what only a dump can be like.
	onlySaved bool
}

type scenarios map[string]scenario

// run asks each scenario of a dump and of a cluster. Then it checks what holds for every input: the order of the
// objects does not matter, and neither does it panic if parts of them are missing.
func (all scenarios) run(t *testing.T) {
	t.Helper()
	t.Parallel()
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := healthy(t)
			s.given(c)
			objects := c.build()
			saved := c.ask(objects, false)
			s.check(t, saved)
			if !s.onlySaved && !t.Failed() {
				live := c.ask(objects, true)
				s.check(t, live)
				assert.Contains(t, strings.Join(live.Warnings, "\n"), s.warning)
			}
			for round := range *rounds {
				random := rand.New(rand.NewPCG(uint64(round), uint64(len(name)))) //nolint:gosec // A failure must repeat.
				random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
				require.Equal(t, c.encode(saved.Roots), c.encode(c.ask(objects, false).Roots), "in another order") //nolint:testifylint // To the byte.
				require.NotPanics(t, func() { c.ask(c.pruned(objects, random), round%2 == 1) }, "with parts missing, in round %d", round)
			}
		})
	}
}

func (s scenario) check(t *testing.T, answer why.Answer) {
	t.Helper()
	var titles []string
	for _, r := range answer.Roots {
		titles = append(titles, strings.TrimSpace(string(r.Cause)+" "+r.Detail)+" on "+path.Join(r.Namespace, r.Object))
		alone := *r
		alone.Affects = nil
		encoded, err := json.Marshal(alone)
		require.NoError(t, err)
		assert.Less(t, len(encoded), 4<<10, "the size of a root")
		assert.NotEmpty(t, r.Message)
		assert.NotEmpty(t, r.Fix)
	}
	encoded, err := json.Marshal(answer.Roots)
	require.NoError(t, err)
	require.Equal(t, s.want, strings.Join(titles, "; "), "%s", encoded)
	if s.never != "" {
		assert.NotContains(t, string(encoded), s.never)
	}
	if s.item != "" || s.advice != "" {
		require.NotEmpty(t, answer.Items)
		equalIfGiven(t, s.item, answer.Items[0].Cause)
		assert.Contains(t, answer.Items[0].Advice, s.advice)
	}
	if s.want == "" {
		return
	}
	first := answer.Roots[0]
	var affects []string
	for _, a := range first.Affects {
		affects = append(affects, path.Join(a.Namespace, a.Object))
	}
	if s.certainty == "" {
		assert.NotEqual(t, root.Possible, first.Certainty)
	}
	equalIfGiven(t, s.certainty, first.Certainty)
	equalIfGiven(t, s.field, first.Field)
	equalIfGiven(t, s.changed, first.Changed)
	equalIfGiven(t, s.affects, strings.Join(affects, " "))
	assert.Contains(t, first.Message, s.message)
	assert.Contains(t, first.Fix, s.fix)
	assert.Contains(t, strings.Join(first.Evidence, "\n"), s.evidence)
}

func equalIfGiven[T ~string](t *testing.T, want, got T) {
	t.Helper()
	if want != "" {
		assert.Equal(t, want, got)
	}
}

func (c *cluster) saved(objects []object) *dump.Dump {
	var parsed []manifest.Object
	for _, o := range objects {
		var err error
		parsed, err = manifest.Append(parsed, manifest.Position{}, o.json)
		require.NoError(c.t, err)
	}
	return dump.New(parsed, known)
}

func (c *cluster) lines(_ context.Context, namespace, pod, container string, previous bool, _ int) ([]string, error) {
	return c.logs[root.Log{Namespace: namespace, Pod: pod, Container: container, Previous: previous}], nil
}

func (c *cluster) ask(objects []object, live bool) why.Answer {
	saved, q := c.saved(objects), c.question
	q.Reader, q.SavedAt, q.Clock = saved, &now, clocktesting.NewFakePassiveClock(now)
	if live {
		q.Reader, q.SavedAt = server{saved, c.unreadable}, nil
	}
	q.CustomKinds = func() ([]ownership.Kind, error) { return saved.SavedKinds(), nil }
	q.Logs = c.lines
	answer, err := why.Ask(c.t.Context(), q)
	require.NoError(c.t, err)
	return answer
}

// A server answers as an API server does: what it lacks is not found, and some kinds are forbidden.
type server struct {
	saved     *dump.Dump
	forbidden []string
}

func (s server) authorize(object runtime.Object) error {
	kind, err := apiutil.GVKForObject(object, known)
	if name := strings.TrimSuffix(kind.Kind, "List"); slices.Contains(s.forbidden, name) {
		return apierrors.NewForbidden(schema.GroupResource{Group: kind.Group, Resource: name}, "", errors.New("no role allows it"))
	}
	return err
}

func (s server) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if err := s.authorize(into); err != nil {
		return err
	}
	err := s.saved.Get(ctx, key, into, options...)
	if errors.Is(err, dump.ErrNotSaved) {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	return err
}

func (s server) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	if err := s.authorize(into); err != nil {
		return err
	}
	return s.saved.List(ctx, into, options...)
}

// pruned drops some objects, and some fields of the others at any depth.
func (c *cluster) pruned(objects []object, random *rand.Rand) []object {
	odds := 4 + random.IntN(30)
	var prune func(value any, keep ...string)
	prune = func(value any, keep ...string) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				prune(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				switch {
				case slices.Contains(keep, key):
				case random.IntN(odds) == 0:
					delete(v, key)
				default:
					prune(v[key])
				}
			}
		}
	}
	var left []object
	for _, o := range objects {
		var fields map[string]any
		require.NoError(c.t, json.Unmarshal(o.json, &fields))
		prune(fields, "apiVersion", "kind", "metadata")
		prune(fields["metadata"], "name", "namespace")
		if kind, _, _ := parse(o.ref); kind.Kind == "Namespace" || random.IntN(odds) > 0 {
			left = append(left, object{o.ref, []byte(c.encode(fields))})
		}
	}
	return left
}
