package state

import (
	"reflect"
	"sync"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// podsByName go by namespace, and then by name.
type podsByName map[string]map[string]*kubepod.Pod

func (p podsByName) put(pod *kubepod.Pod) {
	if p[pod.Namespace] == nil {
		p[pod.Namespace] = map[string]*kubepod.Pod{}
	}
	p[pod.Namespace][pod.Name] = pod
}

// podStore is an informer.Store. It is written by one goroutine, which tells the subscribers once a change can be read.
type podStore struct {
	synced chan struct{}

	mu sync.RWMutex
	// pods is nil until the first list is complete.
	pods        podsByName
	subscribers []func(*kubepod.Pod)
}

func newPodStore() *podStore { return &podStore{synced: make(chan struct{})} }

func (s *podStore) subscribe(changed func(*kubepod.Pod)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscribers = append(s.subscribers, changed)
}

func (s *podStore) Put(pod *kubepod.Pod) {
	s.mu.Lock()
	before := s.pods[pod.Namespace][pod.Name]
	s.pods.put(pod)
	s.mu.Unlock()
	s.notify(before, pod)
}

func (s *podStore) Delete(pod *kubepod.Pod) {
	s.mu.Lock()
	delete(s.pods[pod.Namespace], pod.Name)
	if len(s.pods[pod.Namespace]) == 0 {
		delete(s.pods, pod.Namespace)
	}
	s.mu.Unlock()
	s.notify(pod, nil)
}

func (s *podStore) Replace(pods []*kubepod.Pod) {
	after := podsByName{}
	for _, pod := range pods {
		after.put(pod)
	}
	s.mu.Lock()
	before := s.pods
	s.pods = after
	s.mu.Unlock()
	if before == nil {
		close(s.synced)
		return
	}
	for _, pod := range pods {
		s.notify(before[pod.Namespace][pod.Name], pod)
		delete(before[pod.Namespace], pod.Name)
	}
	for _, gone := range before {
		for _, pod := range gone {
			s.notify(pod, nil)
		}
	}
}

// notify takes nil for the state in which a pod is not there.
func (s *podStore) notify(before, after *kubepod.Pod) {
	if before != nil && after != nil && sameButForVersion(*before, after) {
		return
	}
	s.mu.RLock()
	subscribers := s.subscribers
	s.mu.RUnlock()
	for _, changed := range subscribers {
		for _, pod := range []*kubepod.Pod{before, after} {
			if pod != nil {
				changed(pod)
			}
		}
	}
}

func sameButForVersion(before kubepod.Pod, after *kubepod.Pod) bool {
	before.ResourceVersion = after.ResourceVersion
	return reflect.DeepEqual(&before, after)
}
