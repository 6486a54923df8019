package incident

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChosenLabels(t *testing.T) {
	keys := []string{"team", "example.com/cost-centre", "tier"}
	require.NoError(t, CheckKeys(keys))
	require.Equal(t, map[string]string{"team": "cart", "example_com_cost_centre": "7"},
		Choose(keys, nil, map[string]string{"team": "cart", "tier": "", "other": "x"}, map[string]string{"team": "shop", "example.com/cost-centre": "7"}))
	require.ErrorContains(t, CheckKeys([]string{"severity"}), "another label")
	require.ErrorContains(t, CheckKeys([]string{"a.b", "a-b"}), "a_b")
	require.ErrorContains(t, CheckKeys([]string{"two words"}), "not the key of a label")
}
