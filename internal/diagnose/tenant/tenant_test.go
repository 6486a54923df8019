package tenant

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func crash(namespace, pod string) *triage.Trouble {
	return &triage.Trouble{
		Finding: &diagnose.Finding{Namespace: namespace, Pod: pod, Cause: diagnose.ApplicationCrash, Message: "it exits", Advice: "read its log"},
		Subject: &kubepod.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pod},
			Symptoms:   &kubepod.Symptoms{Spec: &corev1.PodSpec{}, Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{RestartCount: 1}}}},
		},
	}
}

// rootOn has the words in each of its texts.
func rootOn(namespace, words, fix string, explains ...*triage.Trouble) *root.Root {
	r := &root.Root{
		Cause: root.ResourceNotReady, Detail: "kind", On: root.Object{Kind: "Store", Namespace: namespace, Name: "s"}, Namespace: namespace, Object: "Store/s",
		Field: words, Message: words, Fix: fix, Evidence: []string{words}, Changed: "1m ago", Change: root.Change{At: now, By: words},
		Certainty: root.Likely, Explains: explains,
	}
	for _, t := range explains {
		r.Affects = append(r.Affects, root.Affected{Namespace: t.Namespace, Object: "Pod/" + t.Pod, Pods: 1})
	}
	return r
}

func watch() *triage.Watch { return triage.Compile([]v1.PodWatch{{}})[0] }

func TestANamespaceLearnsOnlyTheCauseAndObjectOfWhatTakesAnother(t *testing.T) {
	web, theirs := crash("shop", "web"), crash("data", "private")
	// A root corrects the advice for this cause.
	web.Cause = diagnose.MissingSecret
	for name, c := range map[string]struct {
		found, within *root.Root
		withheld      bool
	}{
		"its own":                            {rootOn("shop", "plain", "mend", web), rootOn("shop", "plain", "mend", web), false},
		"its own, and it hurts others too":   {rootOn("shop", "private", "mend", theirs, web), rootOn("shop", "plain", "mend", web), false},
		"its own, with a fix from elsewhere": {rootOn("shop", "private", "use private", web), rootOn("shop", "plain", "mend", web), true},
		"its own, by way of another":         {rootOn("shop", "private", "mend", theirs, web), nil, true},
		"the cluster's":                      {rootOn("", "private", "mend", web), rootOn("", "plain", "mend", web), false},
		"the cluster's, by way of another":   {rootOn("", "private", "mend private", theirs, web), rootOn("shop", "plain", "mend", web), true},
		"another's":                          {rootOn("data", "private", "mend private", theirs, web), nil, true},
		"another's, even if it is guessed":   {rootOn("data", "private", "private", web), rootOn("data", "private", "private", web), true},
	} {
		t.Run(name, func(t *testing.T) {
			var within []*root.Root
			if c.within != nil {
				within = append(within, c.within)
			}
			due := triage.Group{web}
			e := Disclose("shop", []*root.Root{rootOn("data", "private", "private", theirs), c.found}, within).Explain(due)
			status := e.Status(watch(), due, now)
			note, _ := e.Note(e.Correct(due))
			published, err := json.Marshal(status)
			require.NoError(t, err)
			require.NotContains(t, string(published)+note, "private")
			require.Contains(t, note, "Root: ResourceNotReady on Store/s")

			want := v1.Root{
				Cause: "ResourceNotReady", Namespace: c.found.Namespace, Object: "Store/s", Certainty: "Likely",
				Affects: []v1.AffectedWorkload{{Namespace: "shop", Object: "Pod/web", Pods: 1}},
			}
			if c.withheld {
				want.Fix = status.Roots[0].Fix
				require.Contains(t, want.Fix, "podsteward why -n shop")
				require.Contains(t, status.Pods[0].Advice, "the root is ResourceNotReady on Store/s")
			} else {
				want.Detail, want.Field, want.Message, want.Fix = "kind", "plain", "plain", "mend"
				want.Evidence, want.Changed = []string{"plain"}, "2026-03-01T12:00:00Z, by plain"
				require.Equal(t, "plain; mend", status.Pods[0].Advice)
			}
			require.Equal(t, []v1.Root{want}, status.Roots)
			require.Equal(t, "read its log", web.Advice, "the report's own trouble was changed")
		})
	}
}

func TestTheSameFailureOnceMoreKeepsItsWords(t *testing.T) {
	long := strings.Repeat("the pool gave up and so on ", 30)
	for _, c := range []struct {
		before, now string
		kept        bool
	}{
		{"2026-03-01T11:59:58.1Z dial tcp 10.0.0.7:51234: refused", "2026-03-01T12:04:03.25Z dial tcp 10.0.0.9:40001: refused", true},
		{"Sat Feb 28 23:59:59 UTC 2026 FATAL no licence", "Sun Mar 1 00:05:00 UTC 2026 FATAL no licence", true},
		{"request 0b9f1c2e-aaaa-4bcd-8eee-0123456789ab of a3f9c1 failed", "request 77aa1c2e-12ab-4bcd-9fff-abcdefabcdef of bacfed failed", true},
		{text.Abridge("9 "+long, 400), text.Abridge("1000000 "+long, 400), true},
		{"12:00:01 dial tcp: refused", "12:00:02 dial tcp: timed out", false},
	} {
		find := func(words string, trouble *triage.Trouble) Roots {
			r := rootOn("shop", "plain", "mend", trouble)
			r.Message, r.Evidence = words, []string{words}
			return Disclose("shop", []*root.Root{r}, []*root.Root{r})
		}
		before, again := find(c.before, crash("shop", "web")).Stored(), find(c.now, crash("shop", "web"))
		fresh := again.Stored()
		again.Settle(before)
		require.Equal(t, map[bool][]v1.Root{true: before, false: fresh}[c.kept], again.Stored(), c.now)

		// The numbers about a pod that has never run are those of objects.
		unstarted := crash("shop", "web")
		unstarted.Subject.Symptoms = &kubepod.Symptoms{Spec: &corev1.PodSpec{}}
		again = find(c.now, unstarted)
		again.Settle(before)
		require.Equal(t, fresh, again.Stored())
	}
}

func TestAStatusAndAnEventAreBounded(t *testing.T) {
	var due triage.Group
	for i := range 30 {
		due = append(due, crash("shop", fmt.Sprint("web-", i)))
	}
	due[0].Message, due[0].Advice = strings.Repeat("m", text.MaxMessage), strings.Repeat("a", text.MaxMessage)
	var found []*root.Root
	for i := range 12 {
		r := rootOn("shop", strings.Repeat("w", 600), strings.Repeat("f", 490)+fmt.Sprint(" then ", i), due...)
		r.Evidence, r.Object = make([]string, 40), strings.Repeat("o", 5000)
		found = append(found, r)
	}
	e := Disclose("shop", found, found).Explain(due)
	roots := e.Status(watch(), due, now).Roots
	require.Equal(t, []int{v1.MaxRoots, v1.MaxRootAffects, v1.MaxRootEvidence, maxObject}, []int{len(roots), len(roots[0].Affects), len(roots[0].Evidence), len(roots[0].Object)})
	note, _ := e.Note(due)
	require.LessOrEqual(t, len(note), text.MaxMessage)
	require.Regexp(t, `^ApplicationCrash: Pod web-0 .* Root: ResourceNotReady on .* Fix: f.* then 0$`, note)
}

func TestAPodWatchHasOnlyTheRootsOfItsOwnPods(t *testing.T) {
	web, api := crash("shop", "web"), crash("shop", "api")
	found := []*root.Root{rootOn("shop", "web", "a", web), rootOn("", "api", "b", api)}
	e := Disclose("shop", found, found).Explain(triage.Group{web, api})
	renamed := crash("shop", "api")
	renamed.Cause = "ByItsOwnRule"
	roots := e.Status(watch(), triage.Group{renamed}, now).Roots
	require.Len(t, roots, 1)
	require.Equal(t, "api", roots[0].Message)
}

func TestAPresetIsToldOnlyOfHarmThatItDoesHere(t *testing.T) {
	due := triage.Group{crash("shop", "web")}
	byPreset := func(namespace string, certainty root.Certainty) []Broken {
		r := rootOn(namespace, "plain", "mend", due...)
		r.Cause, r.Certainty = root.PresetBreaksPod, certainty
		return Disclose("shop", []*root.Root{r}, []*root.Root{r}).Explain(due).Broken(due)
	}
	require.Equal(t, []Broken{{types.NamespacedName{Name: "s"}, "shop", "Pod/web", diagnose.ApplicationCrash}}, byPreset("", root.Likely))
	require.Empty(t, byPreset("data", root.Likely))
	require.Empty(t, byPreset("shop", root.Possible))
}
