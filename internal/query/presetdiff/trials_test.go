package presetdiff

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestTheChangeIsBlamedOnlyIfTodaysPodIsAccepted(t *testing.T) {
	forbidden, broken := apierrors.NewForbidden(schema.GroupResource{Resource: "pods"}, "a", errors.New("quota")), apierrors.NewInternalError(errors.New("webhook"))
	for name, c := range map[string]struct {
		proposed, today error
		want            Result
		reason          string
	}{
		"accepted":                    {today: forbidden, want: Accepted},
		"refused":                     {proposed: forbidden, want: Refused, reason: "quota"},
		"refused today as well":       {proposed: forbidden, today: forbidden, want: Unchecked, reason: "with or without the change"},
		"refused by a live preset":    {proposed: apierrors.NewBadRequest(`admission webhook "presets.podsteward.io" denied the request`), want: Unchecked, reason: "live presets"},
		"a webhook is down":           {proposed: broken, want: Unchecked, reason: "the dry run failed"},
		"no answer":                   {proposed: errors.New("timeout"), want: Unchecked, reason: "timeout"},
		"today's could not be tested": {proposed: forbidden, today: broken, want: Unchecked, reason: "today's pod"},
	} {
		got := blame(c.proposed, func() error { return c.today })
		require.Equal(t, c.want, got.Result, name)
		require.Contains(t, got.Reason, c.reason, name)
	}
}

func TestEveryGroupAndNamespaceIsTriedBeforeAnyIsTriedTwice(t *testing.T) {
	in := func(namespace, name string) *subject {
		return &subject{Workload: Workload{Namespace: namespace, Name: name}}
	}
	refused := in("a", "refused")
	refused.outcome.Refusal = "a conflict"
	var order []string
	for _, one := range inTurn([][]*subject{{in("a", "1"), in("a", "4"), in("a", "5"), in("b", "2")}, {refused, in("a", "3")}}) {
		order = append(order, one.Name)
	}
	require.Equal(t, []string{"1", "2", "3", "4", "5"}, order)
	require.Equal(t, Admission{Result: Refused, By: ByPresets, Reason: "a conflict"}, refused.Admission)
}
