package condition

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/text"
)

func TestOnlyAChangeOfStatusMovesTheTime(t *testing.T) {
	var conditions []metav1.Condition
	first, later := time.Unix(1000, 0), time.Unix(2000, 0)
	Set(&conditions, 1, first, metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: "A"})
	Set(&conditions, 2, later, metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: "B", Message: "\x1b[2J"})
	require.Equal(t, []metav1.Condition{{
		Type: "Ready", Status: metav1.ConditionFalse, Reason: "B", Message: `\x1b[2J`, ObservedGeneration: 2, LastTransitionTime: metav1.NewTime(first),
	}}, conditions)

	Set(&conditions, 2, later, metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Message: strings.Repeat("a", 5000)})
	require.Equal(t, later, conditions[0].LastTransitionTime.Time)
	require.Len(t, conditions[0].Message, text.MaxMessage)
}
