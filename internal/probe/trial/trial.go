// Package trial has the probes that try a workload out. They need a client, which the resident runner is to do without.
package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/probe"
	"github.com/podsteward/podsteward/internal/query/why"
)

// A trial is one run of a probe that creates a workload. The probe's pod owns that, so it cannot be left behind.
type trial struct {
	check.Task
	client client.Client
	clock  clock.PassiveClock
	meta   metav1.ObjectMeta
}

const (
	trialLabel = "podsteward.io/probe"
	pollEvery  = 500 * time.Millisecond
	// stuckFor is how long a fault of the workload's pods is waited out.
	stuckFor = 15 * time.Second
)

// Run returns what is wrong.
func Run(ctx context.Context, t check.Task, clock clock.PassiveClock, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	try := (*trial).deployment
	if t.DaemonSet != nil {
		try = (*trial).daemonSet
	}
	owner, ownerErr := checkclient.OwnerReference()
	namespace, namespaceErr := checkclient.Namespace()
	config, err := rest.InClusterConfig()
	if err := errors.Join(ownerErr, namespaceErr, err); err != nil {
		return err
	}
	config.QPS = -1
	cluster, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return err
	}
	// A Service's name must start with a letter.
	err = try(&trial{Task: t, client: cluster, clock: clock, meta: metav1.ObjectMeta{
		Namespace: namespace, Name: "probe-" + owner.Name, Labels: map[string]string{trialLabel: owner.Name}, OwnerReferences: []metav1.OwnerReference{owner},
	}}, ctx)
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ") {
		err = fmt.Errorf("%w\nset probe.serviceAccountName to an account that is bound to ClusterRole podsteward-probe in this namespace", err)
	}
	return err
}

// server is a pod that answers with a word.
func (t *trial) server(word string) corev1.PodTemplateSpec {
	template := t.PodTemplate(t.meta.Labels, "probe", "serve", word)
	template.Spec.Containers[0].ReadinessProbe = &corev1.Probe{
		PeriodSeconds: 1, FailureThreshold: 10, ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.FromInt32(probe.ServePort)}},
	}
	return *template
}

// await polls until a step reports nothing. It gives up early if the workload's pods are stuck, and says why.
func (t *trial) await(ctx context.Context, goal string, step func(context.Context) error) error {
	var last error
	nextLook := t.clock.Now().Add(stuckFor)
	err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		err := step(ctx)
		if ctx.Err() == nil || last == nil {
			last = err
		}
		if err == nil || apierrors.IsForbidden(err) {
			return true, err
		}
		if t.clock.Now().Before(nextLook) {
			return false, nil
		}
		nextLook = t.clock.Now().Add(5 * time.Second)
		return false, t.diagnose(ctx, false)
	})
	if wait.Interrupted(err) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		err = t.diagnose(ctx, true)
	} else if err == nil || apierrors.IsForbidden(err) {
		return err
	}
	return errors.Join(fmt.Errorf("%s: %w", goal, last), err)
}

// diagnose returns the faults of the workload's pods. At the end, the slow ones count too.
func (t *trial) diagnose(ctx context.Context, atEnd bool) error {
	answer, _ := why.Ask(ctx, why.Question{Scope: evidence.Scope{Reader: t.client, Namespace: t.meta.Namespace, Selector: labels.SelectorFromSet(t.meta.Labels)}, Clock: t.clock, ItemsOnly: true, StuckFor: new(stuckFor)})
	var faults []error
	for _, trouble := range append(answer.Items, answer.Young...) {
		if due := !trouble.Slow && !trouble.Due(stuckFor).After(answer.Now); due || atEnd {
			where := ""
			if trouble.Node != "" {
				where = " on node " + trouble.Node
			}
			faults = append(faults, fmt.Errorf("%s%s: %s", trouble.Cause, where, trouble.Message))
		}
	}
	return errors.Join(faults...)
}

// remove deletes objects, and waits until their pods have gone.
func (t *trial) remove(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := t.client.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
			return err
		}
	}
	return t.await(ctx, "the pods did not go away", func(ctx context.Context) error {
		var pods corev1.PodList
		if err := t.client.List(ctx, &pods, client.InNamespace(t.meta.Namespace), client.MatchingLabels(t.meta.Labels), client.Limit(1)); err != nil || len(pods.Items) == 0 {
			return err
		}
		return fmt.Errorf("%s is still on node %s", pods.Items[0].Name, pods.Items[0].Spec.NodeName)
	})
}
