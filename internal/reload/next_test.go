package reload

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

const crashLoop = "CrashLoopBackOff"

func TestWhichChangesRestart(t *testing.T) {
	const (
		optional = `env: [{valueFrom: {configMapKeyRef: {name: a, key: maybe, optional: true}}}]`
		auto     = `reloader.stakater.com/auto: "true"`
		search   = `reloader.stakater.com/search: "true"`
		match    = " reloader.stakater.com/match=true"
		ignore   = " reloader.stakater.com/ignore=true"
	)
	for name, c := range map[string]struct {
		annotations, container, before, after string
		restarts                              bool
	}{
		"a key that is used":            {optedIn, usesKeyK, "k=1", "k=2", true},
		"one that is not":               {optedIn, usesKeyK, "k=1 other=1", "k=1 other=2", false},
		"any key, where all are used":   {optedIn, usesAll, "k=1", "k=1 other=", true},
		"a value that moves to its key": {optedIn, usesAll, "k=ab", "ka=b", true},
		"metadata":                      {optedIn, usesAll, "k=1", "k=1 example.com/note=x", false},
		"an optional key comes":         {optedIn, optional, "", "maybe=", true},
		"and goes":                      {optedIn, optional, "maybe=1", "", true},
		"an object that is not used":    {optedIn, "", "k=1", "k=2", false},
		"unless it is listed":           {`podsteward.io/reload: "secret/b, ConfigMap/a"`, "", "k=1", "k=2", true},
		"an unused key of a listed one": {`podsteward.io/reload: cm/a`, usesKeyK, "k=1", "k=1 other=2", false},
		"one that the list leaves out":  {`podsteward.io/reload: configmap/b`, usesAll, "k=1", "k=2", false},
		"Reloader's auto, for any key":  {auto, usesKeyK, "k=1", "k=1 other=2", true},
		"but only if it is used":        {auto, "", "k=1", "k=2", false},
		"auto for the other kind":       {"secret." + auto, usesAll, "k=1", "k=2", false},
		"auto for its kind":             {"configmap." + auto, usesAll, "k=1", "k=2", true},
		"Reloader's names":              {`configmap.reloader.stakater.com/reload: "b, a"`, "", "k=1", "k=2", true},
		"as patterns":                   {`configmap.reloader.stakater.com/reload: "[a-c]"`, "", "k=1", "k=2", true},
		"which match whole names":       {`configmap.reloader.stakater.com/reload: "a.+"`, usesAll, "k=1", "k=2", false},
		"a search with a match":         {search, usesAll, "k=1" + match, "k=2" + match, true},
		"a search without":              {search, usesAll, "k=1", "k=2", false},
		"an object that is ignored":     {auto, usesAll, "k=1" + ignore, "k=2" + ignore, false},
		"one that is excluded":          {auto + ", configmaps.exclude.reloader.stakater.com/reload: a", usesAll, "k=1", "k=2", false},
		"ours goes before Reloader's":   {auto + ", " + optedIn, usesKeyK, "k=1", "k=1 other=2", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("ConfigMap a", c.before)
			a := w.add(c.annotations, c.container)
			a.is(v1.ReasonPodsCurrent, "")
			w.write("ConfigMap a", c.after)
			w.after(quiet)
			require.Equal(t, c.restarts, a.Restart != nil)
		})
	}
}

func TestABurstCausesOneRestart(t *testing.T) {
	w := newWorld(t)
	a := w.add(optedIn, usesKeyK)
	for i := range 5 {
		w.write("ConfigMap a", fmt.Sprint("k=x", i))
		w.after(quiet - time.Second)
		a.is(v1.ReasonContentChanging, "before the key k of ConfigMap a changed")
	}
	require.Equal(t, w.now.Add(time.Second), w.next)
	w.after(time.Second)
	a.is(v1.ReasonRestarting, "")
	revision := a.Restart.Revision
	a.addPod(0, "")
	w.after(time.Hour)
	require.Equal(t, revision, a.Restart.Revision)
	require.Equal(t, a.Pods[:1], a.Restart.Pods)

	a.Pods = a.Pods[1:]
	w.after(0)
	a.is(v1.ReasonPodsCurrent, "")
	require.Equal(t, []v1.ReloadSource{{Kind: "ConfigMap", Name: "a", Entry: "k", Digest: a.Status.Sources[0].Digest}}, a.Status.Sources)
	require.Zero(t, w.next, "nothing is left to wait for")
}

func TestContentThatNeverRestsIsStillReloaded(t *testing.T) {
	w := newWorld(t)
	a, start := w.add(optedIn, usesAll), w.now
	for i := 0; a.Restart == nil; i++ {
		w.write("ConfigMap a", fmt.Sprint("k=x", i))
		a.addPod(0, "")
		w.after(4 * time.Second)
		require.LessOrEqual(t, len(a.Status.Sources[0].Earlier), v1.MaxEarlierContents)
	}
	require.Equal(t, maxBurst, w.now.Sub(start))
}

func TestContentThatComesBackSparesThePodsThatKeptIt(t *testing.T) {
	w := newWorld(t)
	kept, mixed := w.add(optedIn, usesKeyK), w.add(optedIn, usesKeyK)
	w.write("ConfigMap a", "k=2")
	w.after(time.Minute)
	between := kept.addPod(-10*time.Second, "")
	mixed.Pods = []*kubepod.Pod{kubepod.Slim(&corev1.Pod{ObjectMeta: mixed.Pods[0].ObjectMeta, Status: corev1.PodStatus{
		ContainerStatuses: []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(w.now)}}}},
	}})}
	w.write("ConfigMap a", "k=1")
	w.after(quiet)
	require.Equal(t, []*kubepod.Pod{between}, kept.Restart.Pods)
	mixed.is(v1.ReasonRestarting, "")
}

func TestAPodThatIsDeployedWithTheChangeIsNotRestarted(t *testing.T) {
	for phase, stale := range map[corev1.PodPhase]int32{corev1.PodPending: 1, corev1.PodRunning: 2} {
		w := newWorld(t)
		a := w.add(optedIn, usesAll)
		a.addPod(0, "").Phase = phase
		w.write("ConfigMap a", "k=2")
		require.Equal(t, stale, a.Status.StalePods, phase)
	}
}

func TestWhatIsRemovedCausesAReport(t *testing.T) {
	w := newWorld(t)
	a, listed := w.add(optedIn, usesKeyK), w.add(`podsteward.io/reload: cm/a`, "")
	delete(w.sources, sourceOf("ConfigMap a"))
	w.after(0)
	w.after(quiet)
	a.is(v1.ReasonRestartRefused, "could not start without ConfigMap a, which does not exist")
	listed.is(v1.ReasonPodsCurrent, "")

	w.write("ConfigMap a", "other=1")
	w.after(quiet)
	a.is(v1.ReasonRestartRefused, "without the key k of ConfigMap a")
	w.write("ConfigMap a", "k=1 other=1")
	a.is(v1.ReasonPodsCurrent, "")
	listed.is(v1.ReasonPodsCurrent, "")
}

func TestTheFirstCasualtyHaltsTheOthersUntilTheContentIsCorrected(t *testing.T) {
	w := newWorld(t)
	w.write("ConfigMap b", "k=1")
	first, second, unrelated := w.add(optedIn, usesKeyK), w.add(optedIn, usesAll), w.add(optedIn, `envFrom: [{configMapRef: {name: b}}]`)
	w.write("ConfigMap b", "k=2")
	for _, bad := range []string{"k=bad", "k=worse"} {
		w.write("ConfigMap a", bad)
		w.after(quiet)
		first.is(v1.ReasonRestarting, "")
		casualty := first.addPod(0, crashLoop)
		w.after(time.Second)
		first.is(v1.ReasonContentBreaksPods, "Deployment/app-0 was well until the key k of ConfigMap a changed, and its new pod pod crashed")
		require.Equal(t, "ConfigMap/a data.k Likely", first.Status.Root.Object+" "+first.Status.Root.Field+" "+first.Status.Root.Certainty)
		unrelated.is(v1.ReasonRestarting, "")

		// A crash loop is ready now and then.
		casualty.Health = kubepod.Health{Ready: true}
		w.after(10 * time.Second)
		second.is(v1.ReasonReloadHalted, "Deployment/app-0 was well until")
		casualty.Health = kubepod.Health{Error: crashLoop}
	}
	w.write("ConfigMap a", "k=good")
	w.after(quiet)
	require.Len(t, first.Restart.Pods, 3)
	second.is(v1.ReasonRestarting, "")
}

func TestAHaltEndsWhenTheRolloutThatCameWithTheChangeIsUndone(t *testing.T) {
	w := newWorld(t)
	deployed, other := w.add(optedIn, usesAll), w.add(optedIn, usesAll)
	w.write("ConfigMap a", "k=2")
	deployed.addPod(0, crashLoop)
	w.after(quiet)
	deployed.is(v1.ReasonContentBreaksPods, "a new template may be at fault")
	other.is(v1.ReasonReloadHalted, "")

	deployed.Pods = deployed.Pods[:1]
	w.after(time.Second)
	other.is(v1.ReasonRestarting, "")

	// If a reload's own pod fails, nothing but the content can be at fault.
	deployed.addPod(0, crashLoop)
	w.after(time.Second)
	deployed.Pods = deployed.Pods[:1]
	w.after(time.Hour)
	other.is(v1.ReasonReloadHalted, "")
}

func TestAnnotationsThatCanHaveNoEffectAreNamed(t *testing.T) {
	a := newWorld(t).add(`podsteward.io/reload: configmap/typo`, usesAll)
	require.Equal(t, v1.ReasonSourceMissing, a.watching().Reason)
	a.is(v1.ReasonPodsCurrent, "but podsteward.io/reload lists ConfigMap typo, which does not exist")

	require.ErrorContains(t, Parse(nil, map[string]string{v1.ReloadAnnotation: "true"}, false).Err, "is on its pod template")
	require.Nil(t, Parse(nil, map[string]string{v1.ReloadAnnotation: "false"}, false))
}

func TestWhatHaltsAReload(t *testing.T) {
	for name, c := range map[string]struct {
		old, fresh kubepod.Health
		phase      corev1.PodPhase
		halts      bool
	}{
		"a crash":                    {old: kubepod.Health{Ready: true}, fresh: kubepod.Health{Error: "Error"}, halts: true},
		"unready for long":           {old: kubepod.Health{Ready: true}, phase: corev1.PodRunning, halts: true},
		"no room":                    {old: kubepod.Health{Ready: true}, phase: corev1.PodPending},
		"an image":                   {old: kubepod.Health{Ready: true}, fresh: kubepod.Health{Error: "ImagePullBackOff"}},
		"an app that crashed before": {old: kubepod.Health{Error: crashLoop}, fresh: kubepod.Health{Error: crashLoop}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a := w.add(optedIn, usesAll)
			a.Pods[0].Health = c.old
			w.write("ConfigMap a", "k=2")
			w.after(quiet)
			fresh := a.addPod(0, "")
			fresh.Health, fresh.Phase, fresh.Health.UnreadySince = c.fresh, c.phase, w.now
			w.after(20 * time.Second)
			require.Equal(t, c.halts, a.Status.Root != nil)

			fresh.Health = kubepod.Health{Ready: true}
			w.after(provenAfter)
			a.is(v1.ReasonRestarting, "")
		})
	}
}

func TestARestartKeepsToItsWindowAndItsPause(t *testing.T) {
	w := newWorld(t)
	a := w.add(optedIn+`, podsteward.io/reload-window: "13:00-14:00"`, usesAll)
	paused := w.add(`reloader.stakater.com/auto: "true", deployment.reloader.stakater.com/pause-period: 1h`, usesAll)
	w.write("ConfigMap a", "k=2")
	w.after(30 * time.Minute)
	a.is(v1.ReasonOutsideWindow, "opens at 2026-03-02T13:00:00Z")
	paused.is(v1.ReasonContentChanging, "")
	w.after(w.next.Sub(w.now))
	a.is(v1.ReasonRestarting, "")
	paused.is(v1.ReasonRestarting, "")
	w.after(w.next.Sub(w.now))
	a.is(v1.ReasonOutsideWindow, "opens at 2026-03-03T13:00:00Z")
}

func TestAMistakeInTheAnnotationsLosesNoChange(t *testing.T) {
	w := newWorld(t)
	a := w.add(optedIn, usesAll)
	a.annotations[v1.ReloadAnnotation] = "yes"
	w.write("ConfigMap a", "k=2")
	w.after(quiet)
	require.Contains(t, a.watching().Message, `must be "true", or a list such as configmap/a,secret/b; it has "yes"`)
	a.is(v1.ReasonRestartRefused, "annotations")
	a.annotations[v1.ReloadAnnotation] = " True "
	w.after(0)
	a.is(v1.ReasonRestarting, "")
}

func TestSecretsThatMayNotBeReadAreNamed(t *testing.T) {
	w := newWorld(t)
	w.secretsHidden = true
	a := w.add(optedIn, `envFrom: [{secretRef: {name: login}}, {configMapRef: {name: a}}]`)
	require.Equal(t, v1.ReasonUnreadable, a.watching().Reason)
	require.Contains(t, a.watching().Message, "may not read Secret login")

	w.secretsHidden = false
	w.write("Secret login", "password=hunter2")
	require.Equal(t, metav1.ConditionTrue, a.watching().Status)
	a.is(v1.ReasonPodsCurrent, "")
	stored, err := json.Marshal(a.Reload)
	require.NoError(t, err)
	require.NotContains(t, string(stored), "hunter2")
}

func TestAnotherKeyChangesEveryDigestAndRestartsNothing(t *testing.T) {
	w := newWorld(t)
	stale := w.add(optedIn, usesAll)
	w.write("ConfigMap a", "k=2")
	current := w.add(optedIn, usesAll)
	before := current.Status.Sources[0].Digest
	w.hasher = Hasher("two")
	w.after(quiet)
	require.NotEqual(t, before, current.Status.Sources[0].Digest)
	current.is(v1.ReasonPodsCurrent, "")
	stale.is(v1.ReasonRestarting, "")

	digestIn := func(namespace string) string {
		return w.hasher.Summarize(namespace, sourceOf("Secret a"), w.sources[sourceOf("ConfigMap a")], []string{"k"}).digest("k")
	}
	require.NotEqual(t, digestIn("shop"), digestIn("guess"))
}
