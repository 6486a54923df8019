package save

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/kube/mask"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	// The most pods whose logs are saved.
	maxTroubledPods = 200
	maxHealthyPods  = 300
	// Each log on a node that is down takes some seconds to fail.
	logsTimeout = 2 * time.Minute
)

// A podGroup is the pods of one controller that are in trouble, or those that are not.
type podGroup struct {
	controller types.UID
	troubled   bool
}

// A loggedPod has the containers that have a log of their present run, and of their previous one.
type loggedPod struct {
	namespace, name   string
	current, previous []string
	known             mask.Known
	// rank is the number of pods of its group that came before it.
	rank int
}

// podChoice picks the pods whose logs are saved: all that are in trouble, and the first running one of each controller.
type podChoice struct {
	troubled, healthy []loggedPod
	count             map[podGroup]int
}

func (c *podChoice) add(pod *corev1.Pod) {
	logged := loggedPod{namespace: pod.Namespace, name: pod.Name, known: mask.KnownTo(&pod.Spec)}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		restarted := status.LastTerminationState.Terminated != nil
		if restarted || status.State.Running != nil || status.State.Terminated != nil {
			logged.current = append(logged.current, status.Name)
		}
		if restarted {
			logged.previous = append(logged.previous, status.Name)
		}
	}
	group := podGroup{pod.UID, !kubepod.Untroubled(pod)}
	if controller := metav1.GetControllerOf(pod); controller != nil && controller.Kind != "Node" {
		group.controller = controller.UID
	}
	logged.rank = c.count[group]
	switch {
	case len(logged.current) == 0:
		return
	case group.troubled:
		c.troubled = append(c.troubled, logged)
	case logged.rank == 0 && pod.Status.Phase == corev1.PodRunning:
		c.healthy = append(c.healthy, logged)
	default:
		return
	}
	c.count[group]++
}

// chosen gives each controller one troubled pod before any gets a second.
func (c *podChoice) chosen() (pods []loggedPod, leftOut int) {
	slices.SortStableFunc(c.troubled, func(a, b loggedPod) int { return a.rank - b.rank })
	pods = slices.Concat(c.troubled[:min(len(c.troubled), maxTroubledPods)], c.healthy[:min(len(c.healthy), maxHealthyPods)])
	return pods, len(c.troubled) + len(c.healthy) - len(pods)
}

// logFailures are the logs that could not be read.
type logFailures struct {
	mu        sync.Mutex
	forbidden sets.Set[string]
	count     int
	first     error
}

func (f *logFailures) add(pod loggedPod, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if apierrors.IsForbidden(err) {
		f.forbidden.Insert(pod.namespace)
	} else if err != nil {
		f.count, f.first = f.count+1, cmp.Or(f.first, fmt.Errorf("pod %s/%s: %w", pod.namespace, pod.name, err))
	}
}

func (f *logFailures) isForbidden(namespace string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.forbidden.Has(namespace)
}

func (s *saver) saveLogs(ctx context.Context) error {
	pods, leftOut := s.pods.chosen()
	if leftOut > 0 {
		s.warn("the logs of %s were left out; name a namespace to save more of its logs", text.Count(leftOut, "pod"))
	}
	limited, cancel := context.WithTimeout(ctx, logsTimeout)
	defer cancel()
	failures := &logFailures{forbidden: sets.New[string]()}
	err := inParallel(limited, pods, func(ctx context.Context, pod loggedPod) error {
		return errors.Join(s.saveLog(ctx, pod, false, failures), s.saveLog(ctx, pod, true, failures))
	})
	if failures.forbidden.Len() > 0 {
		s.warn("you may not get pods/log in %s, so the dump lacks those logs", text.Some(sets.List(failures.forbidden), 5))
	}
	if failures.count > 0 {
		s.warn("%s could not be read, such as that of %v", text.Count(failures.count, "log"), failures.first)
	}
	return cmp.Or(err, ctx.Err())
}

func (s *saver) saveLog(ctx context.Context, pod loggedPod, previous bool, failures *logFailures) error {
	containers, file := pod.current, "logs.txt"
	if previous {
		containers, file = pod.previous, "logs.previous.txt"
	}
	var sections []string
	for _, container := range containers {
		if failures.isForbidden(pod.namespace) {
			break
		}
		lines, err := s.Logs(ctx, pod.namespace, pod.name, container, previous, dump.LogLines)
		failures.add(pod, err)
		if len(lines) > 0 {
			sections = append(sections, dump.LogSection(pod.namespace, pod.name, container, mask.Text(pod.known.Hide(strings.Join(lines, "\n")))+"\n"))
		}
	}
	if len(sections) == 0 {
		return nil
	}
	// A pod may have the name of a list's file. Its real name is in the sections.
	folder := strings.ReplaceAll(pod.name, ".json", "_json")
	return s.write(path.Join(pod.namespace, folder, file), []byte(strings.Join(sections, "")), 0, len(sections))
}
