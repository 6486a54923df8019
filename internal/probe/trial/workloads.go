package trial

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/probe"
)

func (t *trial) deployment(ctx context.Context) error {
	deployment := &appsv1.Deployment{ObjectMeta: t.meta, Spec: appsv1.DeploymentSpec{
		Replicas: &t.Deployment.Replicas, Selector: &metav1.LabelSelector{MatchLabels: t.meta.Labels}, Template: t.server("first"),
	}}
	service := &corev1.Service{ObjectMeta: t.meta, Spec: corev1.ServiceSpec{Selector: t.meta.Labels, Ports: []corev1.ServicePort{{Port: probe.ServePort}}}}
	for _, object := range []client.Object{deployment.DeepCopy(), service} {
		if err := t.client.Create(ctx, object); err != nil {
			return err
		}
	}
	if err := t.awaitServing(ctx, "the Deployment did not become available", service, "first"); err != nil {
		return err
	}
	before := client.StrategicMergeFrom(deployment.DeepCopy())
	deployment.Spec.Template = t.server("second")
	if err := t.client.Patch(ctx, deployment, before); err != nil {
		return err
	}
	if err := t.awaitServing(ctx, "the rolling update did not complete", service, "second"); err != nil {
		return err
	}
	return t.remove(ctx, service, deployment)
}

func (t *trial) awaitServing(ctx context.Context, goal string, service *corev1.Service, word string) error {
	err := t.await(ctx, goal, func(ctx context.Context) error {
		var d appsv1.Deployment
		if err := t.client.Get(ctx, client.ObjectKeyFromObject(service), &d); err != nil {
			return err
		}
		if current, err := workload.Current(workload.Deployment, &d); current || err != nil {
			return err
		}
		return fmt.Errorf("of %d pods, %d are up to date and %d available", t.Deployment.Replicas, d.Status.UpdatedReplicas, d.Status.AvailableReplicas)
	})
	if err != nil {
		return err
	}
	return t.await(ctx, "the Service did not reach the pods", func(ctx context.Context) error {
		page := &v1.HTTPProbe{URL: "http://" + net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(probe.ServePort)), Body: word}
		_, err := (&probe.Prober{Clock: t.clock}).Get(ctx, page, time.Second)
		return err
	})
}

func (t *trial) daemonSet(ctx context.Context) error {
	set := &appsv1.DaemonSet{ObjectMeta: t.meta, Spec: appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: t.meta.Labels}, Template: t.server("up")}}
	if len(t.Tolerations) == 0 {
		set.Spec.Template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	if err := t.client.Create(ctx, set); err != nil {
		return err
	}
	err := t.await(ctx, "a pod did not start on every node", func(ctx context.Context) error {
		if err := t.client.Get(ctx, client.ObjectKeyFromObject(set), set); err != nil {
			return err
		}
		if current, err := workload.Current(workload.DaemonSet, set); (current && set.Status.DesiredNumberScheduled > 0) || err != nil {
			return err
		}
		return fmt.Errorf("%d of %d are ready", set.Status.NumberReady, set.Status.DesiredNumberScheduled)
	})
	if err != nil {
		return err
	}
	return t.remove(ctx, set)
}
