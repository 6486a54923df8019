package reload

import (
	"fmt"
	"slices"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
)

// Workload is one that has opted in.
type Workload struct {
	// Reload is as it is stored. Next changes its status.
	*v1.Reload
	Request *Request
	// Pods has the active ones, and Uses what any of them refers to.
	Pods []*kubepod.Pod
	Uses []kubepod.Use
	// Obstacle is why repair does not restart it, if repair has said.
	Obstacle Obstacle

	// Restart is set by Next if repair is to restart it now.
	Restart *Restart

	parts []Part
	// Of the sources that it asks for, unread may not be read, and unfound neither exist nor are referred to.
	unread, unfound []string
	stale           []*kubepod.Pod
}

// Obstacle is repair's last word on a restart.
type Obstacle struct {
	Message string
	// Refused means that waiting will not help.
	Refused bool
}

func (w *Workload) String() string { return w.Spec.Kind + "/" + w.Spec.Name }

// Plan adds what must be read before Next. Names gives those of a kind that the namespace has.
func (w *Workload) Plan(needs Needs, names func(kind string) []string) {
	w.parts = w.Request.parts(w.Uses, names)
	if len(w.parts) > v1.MaxReloadSources {
		w.Request.Err = fmt.Errorf("it asks for %d objects and keys, and at most %d are watched; list fewer in %s", len(w.parts), v1.MaxReloadSources, v1.ReloadAnnotation)
	}
	// The history outlasts a mistake in the annotations, and the gap between a pod and its replacement.
	if w.Request.Err != nil || len(w.Pods) == 0 {
		w.parts = nil
		for _, s := range w.Status.Sources {
			w.parts = append(w.parts, partOf(s))
		}
	}
	for _, p := range w.parts {
		needs.add(p)
	}
	needs.AddRequired(w.Uses)
}

// track brings the history up to date. What is new to it starts as what all pods have, so opting in restarts nothing.
func (w *Workload) track(contents Summaries, hasher string, timer *requeue.Timer) {
	stored, changed := map[Part]v1.ReloadSource{}, false
	for _, s := range w.Status.Sources {
		stored[partOf(s)] = s
	}
	w.Status.Sources = slices.Grow(w.Status.Sources[:0], len(w.parts))
	for _, p := range w.parts {
		s, known := stored[p]
		content := contents[p.Source]
		unfound := content != nil && !content.exists && !slices.ContainsFunc(w.Uses, func(use kubepod.Use) bool { return use.Source == p.Source })
		if unfound && len(w.Pods) > 0 && slices.Contains(w.Request.listed, p.Source) {
			w.unfound = append(w.unfound, p.Source.String())
		}
		switch {
		case content == nil:
			w.unread = append(w.unread, p.Source.String())
			// Its digest could never be compared again.
			if !known || w.Status.Hasher != hasher {
				continue
			}
		case w.Request.reloader.passesOver(p.Source, content):
			continue
		case !known:
			s = v1.ReloadSource{Kind: p.Kind, Name: p.Name, Entry: p.Key, Digest: content.digest(p.Key)}
		case w.Status.Hasher != hasher:
			rehash(&s, content.digest(p.Key))
		case unfound:
			// The pods do not say whether they can do without it.
		case s.Digest != content.digest(p.Key):
			change(&s, content.digest(p.Key), w.Pods, timer.Now)
			changed = true
		}
		if forget(&s, w.Pods, timer.Now); len(s.Earlier) > 0 {
			timer.RequeueAt(s.Earlier[len(s.Earlier)-1].Through.Add(cacheLag))
		}
		w.Status.Sources = append(w.Status.Sources, s)
	}
	w.Status.Hasher = hasher
	w.stale = slices.DeleteFunc(slices.Clone(w.Pods), func(pod *kubepod.Pod) bool { return len(StaleIn(&w.Status, pod.CreationTimestamp)) == 0 })
	if changed {
		w.beginTrial()
	}
}

// changed returns the sources whose change has yet to prove good.
func (w *Workload) changed() (sources []v1.ReloadSource) {
	for _, s := range w.Status.Sources {
		if s.ChangeTime != nil {
			sources = append(sources, s)
		}
	}
	return sources
}

func lastChange(sources []v1.ReloadSource) (last time.Time) {
	for _, s := range sources {
		if s.ChangeTime != nil && s.ChangeTime.After(last) {
			last = s.ChangeTime.Time
		}
	}
	return last
}

func describe(sources []v1.ReloadSource) []string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = partOf(s).String()
	}
	return names
}
