package ownership

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

var (
	deployment = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}
	configMap  = schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	node       = schema.GroupVersionKind{Version: "v1", Kind: "Node"}
)

// object has its name for a UID.
func object(kind schema.GroupVersionKind, namespace, name string, owners ...metav1.OwnerReference) *Object {
	return &Object{Kind: kind, Namespace: namespace, Name: name, UID: types.UID(name), Owners: owners}
}

func ref(apiVersion, kind, name, uid string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: name, UID: types.UID(uid)}
}

func graph(objects ...*Object) *Graph {
	kinds := Kinds{Known: func(kind schema.GroupVersionKind) bool { return kind.Group != "silent.example" }}
	kinds.Add(deployment, true)
	kinds.Add(configMap, true)
	kinds.Add(node, false)
	return NewGraph(kinds, objects, func(_ Kind, _, name string) (*Object, error) {
		if name == "forbidden" {
			return nil, errors.New("forbidden")
		}
		return nil, owner.ErrGone
	})
}

var web = ref("apps/v1", "Deployment", "web", "web")

func TestWhatTheCollectorMakesOfAReference(t *testing.T) {
	g := graph(object(deployment, "shop", "web"), object(deployment, "other", "far"))
	for name, c := range map[string]struct {
		ref     metav1.OwnerReference
		fault   Fault
		fate    Fate
		fixable bool
	}{
		"right":                {web, "", Kept, false},
		"in lower case":        {ref("apps/v1", "deployment", "web", "web"), "", Kept, false},
		"gone":                 {ref("apps/v1", "Deployment", "old", "old"), OwnerGone, Deleted, false},
		"created again":        {ref("apps/v1", "Deployment", "web", "earlier"), WrongUID, Deleted, false},
		"another kind":         {ref("v1", "ConfigMap", "web", "web"), WrongKind, Deleted, true},
		"another name":         {ref("apps/v1", "Deployment", "www", "web"), WrongName, Deleted, true},
		"another namespace":    {ref("apps/v1", "Deployment", "far", "far"), OtherNamespace, Deleted, false},
		"a removed version":    {ref("extensions/v1beta1", "Deployment", "web", "web"), UnservedVersion, NeverCollected, true},
		"no such kind":         {ref("example.com/v1", "Thing", "a", "a"), UnknownKind, NeverCollected, false},
		"a group that is down": {ref("silent.example/v1", "Thing", "a", "a"), "", UnknownFate, false},
		"not to be read":       {ref("v1", "ConfigMap", "forbidden", "a"), "", UnknownFate, false},
	} {
		child := object(configMap, "shop", "child", c.ref)
		links := g.Links(child)
		require.Equal(t, c.fault, links[0].Fault, name)
		require.Equal(t, c.fate, links.Fate(), name)
		if fix := links[0].Fix(child); assert.Equal(t, c.fixable, fix != nil, name) && c.fixable {
			require.Equal(t, web, *fix, name)
		}
	}
	require.Equal(t, WrongScope, g.Links(object(node, "", "child", web))[0].Fault)
	require.Equal(t, "the garbage collector would delete this object", Deleted.Consequence("would"))
}

func TestWhatADeletionTakesWithIt(t *testing.T) {
	blocking, unserved := web, ref("example.com/v1", "Thing", "a", "a")
	blocking.BlockOwnerDeletion = new(true)
	g := graph(
		object(deployment, "shop", "web"), object(deployment, "shop", "api"),
		object(configMap, "shop", "own", web), object(configMap, "shop", "below", ref("v1", "ConfigMap", "own", "own")),
		object(configMap, "shop", "shared", web, ref("apps/v1", "Deployment", "api", "api")), object(configMap, "shop", "stuck", blocking, unserved))
	for policy, want := range map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationBackground: "[Deployment/web ConfigMap/own ConfigMap/below] [] 2",
		metav1.DeletePropagationForeground: "[ConfigMap/own ConfigMap/below] [Deployment/web] 2",
		metav1.DeletePropagationOrphan:     "[Deployment/web] [] 3",
	} {
		outcome := g.Delete(g.Objects[0], policy)
		require.Equal(t, want, fmt.Sprint(outcome.Deleted, outcome.Blocked, len(outcome.Survivors)), policy)
	}
}

func TestARepairIsRefusedIfItCouldGetTheObjectCollected(t *testing.T) {
	top, child := object(deployment, "shop", "web"), object(configMap, "shop", "child", ref("extensions/v1beta1", "Deployment", "web", "web"))
	refs, _, err := graph(top).Repair(child, false)
	require.NoError(t, err)
	require.Equal(t, []metav1.OwnerReference{web}, refs)

	top.Terminating = true
	_, _, err = graph(top).Repair(child, false)
	require.ErrorContains(t, err, "Deployment/web is being deleted")

	child.Owners = append(child.Owners, ref("apps/v1", "Deployment", "old", "old"))
	_, _, err = graph().Repair(child, true)
	require.ErrorContains(t, err, "without a sure owner")
}
