package root

import (
	"cmp"
	"maps"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// detectors are tried in order on an app that has a trouble, and the first root wins. They follow the life of a pod,
// since a pod that is stopped at one step says nothing of the next. Among those for a container that runs, what a log
// proves comes before what is only suspect.
func detectors() []func(*app) *Root {
	return []func(*app) *Root{
		staleRevision,
		pausedRollout,
		nodeFault,
		eviction,
		finalizer,
		admission,
		schedulerDown,
		queue,
		claims,
		scheduling,
		mistakenUnit,
		attachment,
		memory,
		podNetwork,
		image,
		missingReference,
		jobSidecar,
		unexpanded,
		strayWhitespace,
		missingSubPath,
		unsplitCommand,
		portInUse,
		staleCredentials,
		rbac,
		credentials,
		database,
		certificate,
		files,
		unpublishedPeers,
		startingDependency,
		dns,
		failedCall,
		probes,
		brokenDependency,
		hiddenAddress,
		staleContent,
		badRevision,
		rejectedSetting,
		strayResolver,
		strayPort,
		killedOutright,
		unexplained,
	}
}

// searches look for what fails in a namespace though no pod is stuck.
func searches() []func(*world, string) []*Root {
	return []func(*world, string) []*Root{
		failingWhileReady,
		failingChecks,
		brokenServices,
		brokenIngresses,
		pendingLoadBalancers,
		repeatedEvictions,
		heldJobs,
		blockedDrains,
		blindAutoscalers,
		terminatingNamespace,
		unreadyResources,
	}
}

// maxFollowed bounds the requests and the time for one question. Further workloads are their own roots.
const maxFollowed = 500

// Find returns the roots, the most important first.
func Find(source Source, q Question) []*Root {
	w := newWorld(source, q)
	if q.Everywhere && len(q.Search) > 1 {
		listAtOnce[corev1.Service](w)
		listAtOnce[networkingv1.Ingress](w)
		listAtOnce[corev1.Node](w)
		listAtOnce[v1.PodPreset](w)
		listAtOnce[v1.SyntheticCheck](w)
		listAtOnce[networkingv1.NetworkPolicy](w)
		listAtOnce[autoscalingv2.HorizontalPodAutoscaler](w)
	}
	var found []*Root
	stuck := w.appsOf(q.Stuck)
	w.prefetch(stuck[:min(len(stuck), maxFollowed)])
	for i, a := range stuck {
		if i < maxFollowed {
			found = append(found, blame(a))
		} else {
			found = append(found, a.hurt(symptomOf(a)))
		}
	}
	if q.Eager || (q.StuckFor == 0 && q.Selects != nil) {
		young := w.appsOf(q.Young)
		for _, a := range young[:min(len(young), maxFollowed)] {
			found = append(found, a.hurt(first(a, nodeFault, schedulerDown, portInUse, credentials, database, dns, failedCall, hiddenAddress, strayResolver, strayPort)))
		}
	}
	for _, c := range q.Checks {
		found = append(found, w.checkFaults(c)...)
	}
	for _, namespace := range q.Search {
		found = append(found, w.search(namespace)...)
	}
	if q.Everywhere {
		found = append(found, unavailableAPIs(w)...)
	}
	if len(q.Search) > 0 && q.Selects == nil {
		found = append(append(found, idleNodesDown(w)...), controllersDown(w))
	}
	return w.rank(found)
}

func (w *world) search(namespace string) []*Root {
	var found []*Root
	if w.Selects != nil {
		found = slices.Concat(failingWhileReady(w, namespace), brokenServices(w, namespace), brokenIngresses(w, namespace))
	} else {
		for _, search := range searches() {
			found = append(found, search(w, namespace)...)
		}
	}
	// A large cluster's apps do not fit in memory all at once.
	delete(w.spaces, namespace)
	maps.DeleteFunc(w.objects, func(key objectKey, _ fetched) bool { return key.namespace == namespace })
	maps.DeleteFunc(w.lists, func(key objectKey, _ []scheme.Object) bool {
		return key.namespace == namespace && !w.listedAtOnce.Has(key.kind)
	})
	return found
}

// appsOf returns the app of each group of troubles.
func (w *world) appsOf(troubles []*triage.Trouble) []*app {
	var apps []*app
	known, read := map[triage.GroupKey]*app{}, map[*space]bool{}
	for _, group := range triage.Groups(troubles) {
		s := w.in(group[0].Namespace)
		if !read[s] {
			for _, a := range s.troubled {
				known[a.troubles.Key()] = cmp.Or(known[a.troubles.Key()], a)
			}
			read[s] = true
		}
		a := known[group.Key()]
		if a == nil {
			a = w.troubledApp(s, group)
		}
		apps = append(apps, a)
	}
	return apps
}

// blame returns the root of an app's trouble, with the app among those that it affects. It returns nil if the trouble
// has passed, and for an app that is being followed already, which ends a cycle.
func blame(a *app) *Root {
	if a.visited {
		return a.root
	}
	a.visited = true
	r := symptomOf(a)
	// A hook's failure was diagnosed when it happened.
	if !a.trouble().OfHook {
		r = first(a, detectors()...)
	}
	a.fault = r.with()
	if r != dismissed && len(r.Affects) == 0 {
		r = byPreset(a, byContent(a, withConfigChanges(a, withRevision(a, r))))
	}
	a.root = a.hurt(r)
	return a.root
}

func first(a *app, detectors ...func(*app) *Root) *Root {
	return firstRoot(detectors, func(detect func(*app) *Root) *Root { return detect(a) })
}
