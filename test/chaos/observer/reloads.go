package observer

import (
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/test/backstage"
)

// The Deployments of ReloadNamespace have opted in, and use only ReloadKey of its ConfigMap. Nobody else changes them.
const (
	ReloadNamespace = "chaos-reload"
	ReloadKey       = "used"
)

type reloads struct {
	value string
	// unspent has, for each Deployment, the changes that it has not been restarted for.
	unspent map[string]int
	// pods has the value that there was when each was first seen to run.
	pods map[types.UID]string
}

func (o *Observer) seeReloads(resource string, change backstage.Change) error {
	before, beforeErr := decode(resource, change.Before)
	after, afterErr := decode(resource, change.After)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.judgeReload(before, after)
	return errors.Join(beforeErr, afterErr)
}

func (o *Observer) judgeReload(before, after metav1.Object) {
	r := &o.reloads
	switch object := after.(type) {
	case nil:
		if before != nil {
			delete(r.pods, before.GetUID())
		}
	case *corev1.ConfigMap:
		if value, has := object.Data[ReloadKey]; has && value != r.value {
			r.value = value
			for name := range r.unspent {
				r.unspent[name]++
			}
		}
	case *corev1.Pod:
		if _, seen := r.pods[object.UID]; !seen && object.Status.Phase == corev1.PodRunning {
			r.pods[object.UID] = r.value
		}
	case *appsv1.Deployment:
		was, existed := before.(*appsv1.Deployment)
		if !existed {
			r.unspent[object.Name] = 0
		} else if was.Spec.Template.String() != object.Spec.Template.String() {
			o.counts["reloads"]++
			// A change that comes just before a restart may be answered by another, but never by two.
			if r.unspent[object.Name] == 0 {
				o.violate("reload", "Deployment "+object.Name+" was restarted without a change")
			}
			r.unspent[object.Name] = min(1, max(0, r.unspent[object.Name]-1))
		}
	}
}

// ReloadsUnsettled returns "" once each Deployment has one pod, which started with the content as it is now.
func (o *Observer) ReloadsUnsettled() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	current := 0
	for _, value := range o.reloads.pods {
		if value == o.reloads.value {
			current++
		}
	}
	if wanted := len(o.reloads.unspent); current != wanted || len(o.reloads.pods) != wanted {
		return fmt.Sprintf("%d of the %d pods of %d reloaded Deployments have the content as it is now", current, len(o.reloads.pods), wanted)
	}
	return ""
}
