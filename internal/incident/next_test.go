package incident

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

var start = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// A world steps a ledger as the controller does, and has one receiver that takes all.
type world struct {
	t      *testing.T
	ledger *Ledger
	view   View
	policy Policy
	now    time.Time
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, ledger: NewLedger(), now: start, policy: Policy{ResolveAfter: time.Minute}}
	w.view = View{Reports: map[string]Report{}, Pending: func(string) bool { return false }}
	w.ledger.Subscribe([]string{"r"})
	return w
}

// pass returns what is told in some time, as "after status summary". It looks only when the plan asks for that.
func (w *world) pass(d time.Duration) (told []string) {
	from, end := w.now, w.now.Add(d)
	for !w.now.IsZero() && !w.now.After(end) {
		plan := w.ledger.Next(w.view, w.policy, w.now)
		for _, s := range plan.Open {
			w.ledger.Add(s.Incident, w.now)
			plan.Next = w.now.Add(time.Second)
		}
		waiting := w.ledger.Waiting("r")
		for _, n := range waiting {
			told = append(told, fmt.Sprint(w.now.Sub(from), " ", n.Status, " ", n.Incident.Summary()))
		}
		w.ledger.Record("r", waiting, Attempt{Done: len(waiting)}, w.now)
		w.now = plan.Next
	}
	w.now = end
	return told
}

// newLeader keeps only what is stored.
func (w *world) newLeader() {
	encoded, err := w.ledger.Encode()
	require.NoError(w.t, err)
	w.ledger, err = DecodeLedger(encoded, fmt.Sprintf(`{"r": {"through": %d}}`, w.ledger.Receivers["r"].Through))
	require.NoError(w.t, err)
	w.ledger.Subscribe([]string{"r"})
}

// root takes namespace/Kind/name for its object and for those that it affects.
func rootOn(cause, path string, affects ...string) Sighting {
	namespace, object, _ := strings.Cut(path, "/")
	s := sighting(Root, cause, namespace, object, Details{Message: "it is broken", Certainty: "Likely"})
	for _, path := range affects {
		namespace, object, _ := strings.Cut(path, "/")
		s.Affects = append(s.Affects, v1.AffectedWorkload{Namespace: namespace, Object: object, Pods: 10})
	}
	s.Aftermath = true
	return s
}

// report sets a namespace, in which the workloads of the roots have one health.
func (w *world) report(namespace string, health Health, roots ...Sighting) {
	r := Report{Sightings: roots, Unwell: map[string]Health{}}
	for _, s := range roots {
		for _, a := range s.Affects {
			r.Unwell[a.Object] = health
		}
	}
	w.view.Reports[namespace] = r
}

const (
	db     = "data/StatefulSet/db"
	dbDown = "ScaledToZero on StatefulSet/db in data"
	web    = "shop/Deployment/web"
)

func TestThreeHundredPodsThatFailForOneDatabaseAreToldOnceAndResolvedOnce(t *testing.T) {
	w := newWorld(t)
	each := func(do func(namespace, app string)) {
		for i := range 30 {
			do(fmt.Sprint("team-", i), fmt.Sprint("team-", i, "/Deployment/app"))
		}
	}
	each(func(namespace, app string) { w.report(namespace, Failing, rootOn("ScaledToZero", db, app)) })
	require.Equal(t, []string{"2s firing " + dbDown}, w.pass(time.Hour))
	open := w.ledger.Incidents()[0]
	require.Equal(t, "StatefulSet/db", open.Workload)
	require.Regexp(t, `^300 pods of 30 workloads: Deployment/app in team-0, .* and 25 more$`, open.Whom())
	require.Equal(t, "/roots/ScaledToZero/data/StatefulSet/db?namespace=", open.Page())

	// The database is back. Until its next restart, each app seems to crash by itself.
	each(func(namespace, app string) { w.report(namespace, Failing, rootOn("ApplicationCrash", app, app)) })
	require.Empty(t, w.pass(time.Minute))
	w.newLeader()
	each(func(namespace, app string) {
		w.report(namespace, InDoubt, rootOn("ApplicationCrash", app, app))
		require.Empty(t, w.pass(4*time.Second))
		if namespace != "team-29" {
			w.report(namespace, Well)
		}
	})
	require.Empty(t, w.pass(26*time.Second))
	w.report("team-29", Well)
	require.Equal(t, []string{"30s resolved " + dbDown}, w.pass(time.Hour))
	require.Empty(t, w.ledger.Notices)
}

func TestARootThatIsSpreadingWaitsForOneMoreSearch(t *testing.T) {
	w := newWorld(t)
	spreading := Report{Stuck: map[string]bool{"Deployment/web": true}, Spreading: true}
	w.view.Reports["shop"] = spreading
	require.Empty(t, w.pass(4*time.Second))
	spreading.Sightings = []Sighting{rootOn("ScaledToZero", db, web)}
	w.view.Reports["shop"] = spreading
	require.Equal(t, []string{"7s firing " + dbDown}, w.pass(time.Minute), "the wait for its own search counts")
}

func TestACrashLoopDoesNotFlap(t *testing.T) {
	w := newWorld(t)
	crash, killed := rootOn("ApplicationCrash", web, web), rootOn("LivenessProbeFailed", web, web)
	w.report("shop", Failing, crash)
	require.Len(t, w.pass(time.Minute), 1)
	for range 10 {
		for _, turn := range []struct {
			health Health
			roots  []Sighting
			lasts  time.Duration
		}{{InDoubt, []Sighting{crash}, 4 * time.Minute}, {Failing, []Sighting{killed}, 5 * time.Minute}, {Well, nil, 50 * time.Second}, {Failing, []Sighting{crash}, time.Second}} {
			w.report("shop", turn.health, turn.roots...)
			require.Empty(t, w.pass(turn.lasts))
		}
	}
}

func TestARootThatOutlastsTheRecoveryTakesOver(t *testing.T) {
	for name, test := range map[string]struct {
		aftermath bool
		want      []string
	}{
		"a crash gets one more restart": {true, []string{"6m0s firing Other on Deployment/web in shop", "7m1s superseded " + dbDown}},
		"what is certain does not wait": {false, []string{"2s firing Other on Deployment/web in shop", "1m3s superseded " + dbDown}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.report("shop", Failing, rootOn("ScaledToZero", db, web))
			w.pass(time.Minute)
			other := rootOn("Other", web, web)
			other.Aftermath = test.aftermath
			w.report("shop", Failing, other)
			require.Equal(t, test.want, w.pass(time.Hour))
		})
	}
}

func TestTheLossOfItsNodeDoesNotEndAPodsIncident(t *testing.T) {
	w := newWorld(t)
	image, node := rootOn("ImageMissing", web, web), rootOn("KubeletDown", "/Node/a", web)
	node.Aftermath = false
	w.report("shop", Failing, image)
	w.pass(time.Minute)
	w.report("shop", Failing, node)
	require.Equal(t, []string{"2s firing KubeletDown on Node/a"}, w.pass(time.Hour))
	w.report("shop", Failing, image)
	require.Equal(t, []string{"1m0s superseded KubeletDown on Node/a"}, w.pass(time.Hour))
}

func TestAWorkloadThatHasRecoveredIsToldOfItsNextTroubleAtOnce(t *testing.T) {
	w := newWorld(t)
	const api = "shop/Deployment/api"
	w.report("shop", Failing, rootOn("ScaledToZero", db, web, api))
	w.pass(time.Minute)
	w.report("shop", Failing, rootOn("ScaledToZero", db, api))
	require.Empty(t, w.pass(time.Hour))
	w.report("shop", Failing, rootOn("ScaledToZero", db, api), rootOn("ApplicationCrash", web, web))
	require.Equal(t, []string{"2s firing ApplicationCrash on Deployment/web in shop"}, w.pass(time.Hour))
}

func TestANewLeaderEndsNothingBeforeItHasLooked(t *testing.T) {
	w := newWorld(t)
	w.report("shop", Failing, rootOn("ScaledToZero", db, web))
	w.pass(time.Minute)
	w.newLeader()
	w.report("shop", Well)
	w.view.Pending = func(namespace string) bool { return namespace == "shop" }
	require.Empty(t, w.pass(time.Hour))
	w.view.Pending = func(string) bool { return false }
	require.Equal(t, []string{"0s resolved " + dbDown}, w.pass(time.Hour))
}

func TestLabelsStayButForOneEscalation(t *testing.T) {
	w := newWorld(t)
	secret := rootOn("SecretMissing", "shop/Secret/key", web)
	w.report("shop", Failing, secret)
	w.pass(time.Minute)
	before := w.ledger.Incidents()[0].RoutingLabels()
	require.Equal(t, map[string]string{
		"id": secret.ID, "type": "Root", "cause": "SecretMissing", "severity": "warning", "namespace": "shop", "object": "Secret/key", "workload": "Deployment/web",
	}, before)

	worse := rootOn("SecretMissing", "shop/Secret/key", "shop/Deployment/api", web)
	worse.Severity, worse.Message = Critical, "new words"
	w.report("shop", Failing, worse)
	require.Equal(t, []string{"0s escalated SecretMissing on Secret/key in shop"}, w.pass(time.Minute))
	require.Equal(t, "new words", w.ledger.Incidents()[0].Message)
	w.report("shop", Failing, secret)
	require.Empty(t, w.pass(time.Minute))
	before["severity"] = "critical"
	require.Equal(t, before, w.ledger.Incidents()[0].RoutingLabels())
}

func TestAnUnchangedWorldIsNotStoredAgain(t *testing.T) {
	w := newWorld(t)
	crash := rootOn("ApplicationCrash", web, web)
	w.report("shop", Failing, crash)
	w.pass(time.Minute)
	require.True(t, w.ledger.Unsaved())
	w.ledger.Saved()
	crash.Message = "it is broken, at another time of day"
	for _, health := range []Health{InDoubt, Failing} {
		w.report("shop", health, crash)
		w.pass(time.Hour)
	}
	require.False(t, w.ledger.Unsaved())
}

func TestASilencedCheckIsNotTold(t *testing.T) {
	w := newWorld(t)
	const summary = "CheckFailing on SyntheticCheck/api in shop"
	w.view.Sightings = []Sighting{sighting(Check, CheckFailing, "shop", "SyntheticCheck/api", Details{})}
	for _, turn := range []struct {
		silenced bool
		want     []string
	}{{true, nil}, {false, []string{"2s firing " + summary}}, {true, []string{"0s silenced " + summary}}} {
		w.view.Sightings[0].Silenced = turn.silenced
		require.Equal(t, turn.want, w.pass(time.Hour))
	}
	w.view.Sightings = nil
	require.Empty(t, w.pass(time.Hour))
}

func TestLinesOfLogsAreLeftOutUnlessAskedFor(t *testing.T) {
	for asked, want := range map[bool]Details{
		false: {Message: "it fails"},
		true:  {Message: "it fails; its log says: card 4111", Evidence: []string{"logs: card 4111"}},
	} {
		w := newWorld(t)
		crash := rootOn("ApplicationCrash", web, web)
		crash.Details, w.policy.LogLines = Details{Message: "it fails; its log says: card 4111", Evidence: []string{"logs: card 4111"}}, asked
		w.report("shop", Failing, crash)
		w.pass(time.Minute)
		require.Equal(t, want, w.ledger.Incidents()[0].Details)
	}
}

func TestOneNamespaceCannotTakeAllTheRoom(t *testing.T) {
	w := newWorld(t)
	var flood []Sighting
	for i := range 1500 {
		flood = append(flood, rootOn("ApplicationCrash", fmt.Sprint("noisy/Pod/p", i), fmt.Sprint("noisy/Pod/p", i)))
	}
	flood[1499].Severity = Critical
	w.report("noisy", Failing, flood...)
	require.Len(t, w.pass(time.Minute), maxOpenInNamespace+1)
	require.Contains(t, w.ledger.Open, flood[1499].ID)
	require.Contains(t, w.ledger.Open[idOf(TooManyIncidents, "noisy", "Namespace/noisy")].Message, "1400 more")
	w.report("shop", Failing, rootOn("ScaledToZero", db, web))
	require.Equal(t, []string{"2s firing " + dbDown}, w.pass(time.Minute))
}

func TestAHaltAndItsCasualtiesAreOneIncident(t *testing.T) {
	w := newWorld(t)
	w.view.Sightings = []Sighting{sighting(Preset, "PresetBreaksPod", "shop", "PodPreset/p", Details{Message: "it has halted"})}
	w.report("shop", Failing, rootOn("PresetBreaksPod", "shop/PodPreset/p", web))
	require.Len(t, w.pass(time.Minute), 1)
	open := slices.Collect(maps.Values(w.ledger.Open))[0]
	require.Equal(t, []string{"it has halted", "10 pods of Deployment/web"}, []string{open.Message, open.Whom()})
}
