package owner

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTraceFollowsEveryReferenceAndEndsOnCycles(t *testing.T) {
	ref := func(name string, controller bool) metav1.OwnerReference {
		return metav1.OwnerReference{Kind: "K", Name: name, Controller: &controller}
	}
	owners := map[string][]metav1.OwnerReference{
		"set": {ref("top", true)}, "top": {ref("set", true)}, "bystander": {ref("its-controller", true)},
	}
	ancestors := Trace([]metav1.OwnerReference{ref("set", true), ref("bystander", false)}, func(r metav1.OwnerReference) (*metav1.ObjectMeta, error) {
		return &metav1.ObjectMeta{OwnerReferences: owners[r.Name]}, nil
	})
	require.Equal(t, "[K/set K/bystander K/top K/its-controller]", fmt.Sprint(ancestors))
	require.Equal(t, "K/top", ancestors.WorkloadName(&metav1.ObjectMeta{}))

	endless := Trace([]metav1.OwnerReference{ref("a", true)}, func(r metav1.OwnerReference) (*metav1.ObjectMeta, error) {
		return &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{ref(r.Name+"a", true)}}, nil
	})
	require.Len(t, endless, MaxAncestors)
}
