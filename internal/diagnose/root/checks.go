package root

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// failingChecks finds what the SyntheticChecks of a namespace fail on.
func failingChecks(w *world, namespace string) []*Root {
	var found []*Root
	for _, c := range all[v1.SyntheticCheck](w, namespace) {
		if s := check.Summarize(c, w.Now); s.Troubled() && !s.Stale {
			found = append(found, w.checkFaults(c)...)
		}
	}
	return found
}

// checkFaults follows the calls of a probe as it would an app's, and returns a root for each that the objects explain.
func (w *world) checkFaults(c *v1.SyntheticCheck) []*Root {
	run := check.Unexplained(c)
	if run == nil || c.Spec.Probe == nil || check.IsOver(c, run, w.Now) {
		return nil
	}
	var found []*Root
	for i, t := range run.FailedTargets {
		a, address := w.probeOf(c), logline.Address{Host: t.Host, Port: t.Port, Explicit: true}
		r := a.probeFault(address, t, c.Spec.Probe.DNS != nil)
		if r != nil && r.On == a.object() {
			r.Field = addressField(c.Spec.Probe)
		}
		if i < len(run.Errors) {
			r = r.with(a.object().String() + ": " + run.Errors[i])
		}
		found = append(found, r.hurting(a.object(), 0))
	}
	return found
}

// probeOf returns an app that stands for the pod of a probe, which may be long gone.
func (w *world) probeOf(c *v1.SyntheticCheck) *app {
	metadata := metav1.ObjectMeta{Namespace: c.Namespace, Labels: map[string]string{v1.RunLabel: v1.RunCheck}}
	if !check.IsResident(c) {
		metadata.Labels["app"], metadata.Labels[v1.CheckLabel] = "kuberhealthy-check", c.Name
	}
	maps.Copy(metadata.Labels, c.Spec.Probe.Labels)
	return &app{
		w: w, space: w.in(c.Namespace), namespace: c.Namespace, pods: []*kubepod.Pod{{ObjectMeta: metadata}},
		whole: &corev1.Pod{ObjectMeta: metadata}, check: Object{v1.GroupVersion.String(), check.Kind.Kind, c.Namespace, c.Name},
	}
}

func addressField(p *v1.Probe) string {
	switch {
	case p.HTTP != nil:
		return "spec.probe.http.url"
	case p.GRPC != nil:
		return "spec.probe.grpc.address"
	case p.TCP != nil:
		return "spec.probe.tcp.address"
	case p.TLS != nil:
		return "spec.probe.tls.address"
	case p.DNS != nil:
		return "spec.probe.dns.name"
	}
	return ""
}

func (a *app) probeFault(address logline.Address, failed v1.FailedTarget, onlyResolves bool) *Root {
	t := a.resolve(address)
	switch {
	case t.missing && !failed.Answered:
		return a.noSuchService(address, t)
	case t.service == nil && onlyResolves:
		return a.dnsBlocked()
	case t.service == nil:
		return a.behindIngress(address)
	case onlyResolves && t.service.Spec.ClusterIP == corev1.ClusterIPNone:
		return cmp.Or(a.w.serviceFault(t.service, 0, false), a.dnsBlocked())
	case onlyResolves:
		return a.dnsBlocked()
	case failed.Answered:
		return a.w.wrongAnswer(t.service, address.Port, failed.Pod)
	}
	if backend := a.w.in(t.namespace).byPod[failed.Pod]; backend != nil && backend.failing() {
		return blame(backend)
	}
	return cmp.Or(a.noSuchPort(address, t.service), a.w.serviceFault(t.service, address.Port, true), a.blocked(t.service, address.Port), a.dnsBlocked())
}

// wrongAnswer is for a Service that took the call. A proxy does so even if there is nothing behind it.
func (w *world) wrongAnswer(s *corev1.Service, port int32, pod string) *Root {
	backends := w.backends(s)
	if own := w.in(s.Namespace).byPod[pod]; own != nil {
		backends = []*app{own}
	}
	if !slices.ContainsFunc(backends, (*app).ready) {
		return w.serviceFault(s, port, false)
	}
	return firstRoot(filter(backends, (*app).ready), func(a *app) *Root {
		// That the call fails is known, so a dependency that is broken needs no log to confirm it.
		r := cmp.Or(first(a, restarting, logged), firstRoot(a.dependencies(), func(d dependency) *Root {
			return a.dependencyFault(d, false).atMost(Likely).with(fmt.Sprintf("%s names %s", a.describe(d.by), d.Address))
		}))
		return a.hurt(r)
	})
}

// behindIngress is for a host that an Ingress of the namespace serves.
func (a *app) behindIngress(address logline.Address) *Root {
	return firstRoot(all[networkingv1.Ingress](a.w, a.namespace), func(ingress *networkingv1.Ingress) *Root {
		serving := ingress.DeepCopy()
		serving.Spec.DefaultBackend, serving.Spec.Rules = nil, filter(ingress.Spec.Rules, func(rule networkingv1.IngressRule) bool { return rule.Host == address.Host })
		backends, on := backendsOf(serving), Object{"networking.k8s.io/v1", "Ingress", ingress.Namespace, ingress.Name}
		r := firstRoot(backends, func(b *networkingv1.IngressServiceBackend) *Root {
			if s := a.w.named(a.namespace, b.Name).service; s != nil {
				return cmp.Or(a.w.serviceFault(s, b.Port.Number, false), a.w.ingressBackend(on, b))
			}
			return a.w.ingressBackend(on, b)
		}).with(fmt.Sprintf("%s serves %s", on.phrase(), address.Host))
		// The probe's path may lead to another of them.
		if slices.ContainsFunc(backends, func(b *networkingv1.IngressServiceBackend) bool { return b.Name != backends[0].Name }) {
			return r.atMost(Possible)
		}
		return r
	})
}
