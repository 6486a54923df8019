package registration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyAnEditOfTheSelectorsThatComesBackIsLeft(t *testing.T) {
	entries := func(bundle string, exempt ...string) []admissionv1.MutatingWebhook {
		return []admissionv1.MutatingWebhook{planner{bundle: []byte(bundle), exempt: exempt}.podEntry("a", &metav1.LabelSelector{})}
	}
	planned := entries("ca", "ours")
	from := func(stored []admissionv1.MutatingWebhook) difference {
		return differ(stored, planned, withoutMutatingSelectors)
	}
	narrowed, distrusting := from(entries("ca", "ours", "theirs")), from(entries("other", "ours"))
	for name, c := range map[string]struct {
		last    lastWrite
		found   difference
		version string
		want    verdict
	}{
		"nothing differs":              {lastWrite{narrowed.id, "1", "2"}, from(entries("ca", "ours")), "2", leave},
		"the first edit":               {lastWrite{}, narrowed, "1", overwrite},
		"the cache lags":               {lastWrite{narrowed.id, "1", "2"}, narrowed, "1", leave},
		"a controller has redone it":   {lastWrite{narrowed.id, "1", "2"}, narrowed, "3", giveWay},
		"admission has redone it":      {lastWrite{narrowed.id, "1", "1"}, narrowed, "1", giveWay},
		"another edit":                 {lastWrite{narrowed.id, "1", "2"}, from(entries("ca")), "3", overwrite},
		"the plan has changed":         {lastWrite{narrowed.id, "1", "1"}, differ(entries("ca", "ours", "theirs"), entries("ca"), withoutMutatingSelectors), "1", overwrite},
		"an edit of more than those":   {lastWrite{distrusting.id, "1", "2"}, distrusting, "3", overwrite},
		"the entries are always taken": {lastWrite{from(nil).id, "1", "2"}, from(nil), "3", overwrite},
	} {
		assert.Equal(t, c.want, c.last.judge(c.found, c.version), name)
	}
}
