package root

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/internal/diagnose/logline"
)

// A target is what an address stands for, as seen from an app.
type target struct {
	// service is nil if there is none. name and namespace are then those that it would have.
	service         *corev1.Service
	name, namespace string
	// missing means that the name is one of the cluster's, and that no Service has it.
	missing bool
}

// resolve follows the search path of a pod's resolver.
func (a *app) resolve(address logline.Address) target {
	if address.Host == "" || address.IsLoopback() {
		return target{}
	}
	if address.IsIP() {
		return a.w.resolveIP(a.namespace, address.Host)
	}
	host, _, qualified := strings.Cut(strings.TrimSuffix(address.Host, ".")+".", ".svc.")
	parts := strings.Split(strings.TrimSuffix(host, "."), ".")
	last := len(parts) - 1
	switch {
	case last == 0:
		return a.w.named(a.namespace, parts[0])
	case qualified, last <= 2 && (parts[last] == a.namespace || slices.Contains(a.w.source.Namespaces(), parts[last])):
		return a.w.named(parts[last], parts[last-1])
	case last == 1:
		// A pod of a headless Service, or a Service in a namespace that is not known. Anything else is outside.
		for _, t := range []target{a.w.named(a.namespace, parts[1]), a.w.named(parts[1], parts[0])} {
			if t.service != nil {
				return t
			}
		}
	}
	return target{}
}

func (w *world) named(namespace, name string) target {
	t := target{name: name, namespace: namespace}
	t.service = find(all[corev1.Service](w, namespace), func(s *corev1.Service) bool { return s.Name == name })
	t.missing = t.service == nil && listed[corev1.Service](w, namespace)
	if t.service == nil && !t.missing && w.Saved && listed[corev1.Namespace](w, "") {
		_, presence := get[corev1.Namespace](w, "", namespace)
		t.missing = presence == Absent
	}
	return t
}

func (w *world) resolveIP(namespace, ip string) target {
	has := func(s *corev1.Service) bool { return s.Spec.ClusterIP == ip || slices.Contains(s.Spec.ClusterIPs, ip) }
	service := find(all[corev1.Service](w, namespace), has)
	if address, err := netip.ParseAddr(ip); service == nil && err == nil && address.IsPrivate() {
		service = find(all[corev1.Service](w, ""), has)
	}
	if service == nil {
		return target{}
	}
	return target{service: service, name: service.Name, namespace: service.Namespace}
}

// A naming is an app's setting that has an address.
type naming struct {
	a *app
	dependency
}

// whoNames returns the setting that has an address: the app's own, or else a neighbour's, since a caller passes on the
// errors of those that it calls. Its app is nil if there is none.
func (a *app) whoNames(address logline.Address) naming {
	// A probe passes on nobody's errors.
	if a.check.Name != "" {
		return naming{}
	}
	service := a.resolve(address).service
	same := func(owner *app, d dependency) bool {
		if service != nil {
			return owner.resolve(d.Address).service == service && d.Port == address.Port
		}
		// A resolver may have added a suffix from its search path.
		return d.Host == address.Host || (d.Host != "" && strings.HasPrefix(address.Host, d.Host+".") && strings.HasSuffix(address.Host, ".cluster.local"))
	}
	for _, owner := range append([]*app{a}, a.space.apps()...) {
		if d := find(owner.dependencies(), func(d dependency) bool { return same(owner, d) }); d.Host != "" {
			return naming{owner, d}
		}
	}
	return naming{}
}

// namedBy says which setting has one of the addresses, or returns "".
func (a *app) namedBy(addresses []logline.Address) string {
	for _, address := range addresses {
		if n := a.whoNames(address); n.a == a {
			return fmt.Sprintf("%s has the address %s", a.describe(n.by), n.Address)
		}
	}
	return ""
}

// addressWrong returns a root on the setting that has an address, or on the app if none is known to.
func (a *app) addressWrong(detail string, address logline.Address, but, fix string) *Root {
	r := &Root{Cause: AddressWrong, Detail: detail, On: a.object(), Certainty: Likely, Fix: fix, Message: fmt.Sprintf("%s calls %s, but %s", a.object().phrase(), address, but)}
	n := a.whoNames(address)
	if n.a == nil || (n.a != a && address.IsLoopback()) {
		return r
	}
	return a.addressWrongIn(n, detail, but, fix)
}

func (a *app) addressWrongIn(n naming, detail, but, fix string) *Root {
	r, by := &Root{Cause: AddressWrong, Detail: detail, Certainty: Likely, Fix: fix}, n.by
	if detail == "port" {
		by = n.a.portSetting(n.dependency)
	}
	r.On, r.Field = n.a.place(by)
	r.Message, r.part = fmt.Sprintf("%s has the address %s, but %s", n.a.describe(by), n.Address, but), by.name
	if n.a != a {
		return n.a.hurt(r)
	}
	return r
}

// noSuchService is for a name in the cluster that no Service has.
func (a *app) noSuchService(address logline.Address, t target) *Root {
	on, but := core("Service", t.namespace, t.name), fmt.Sprintf("namespace %s has no Service %s", t.namespace, t.name)
	orphan := find(a.w.templates(t.namespace), func(w *template) bool { return w.Name == t.name })
	governed := find(all[appsv1.StatefulSet](a.w, t.namespace), func(s *appsv1.StatefulSet) bool { return s.Spec.ServiceName == t.name })
	services := all[corev1.Service](a.w, t.namespace)
	// A workload that has a Service of another name does not lack one.
	served := orphan != nil && slices.ContainsFunc(services, func(s *corev1.Service) bool {
		return len(s.Spec.Selector) > 0 && labels.SelectorFromSet(s.Spec.Selector).Matches(labels.Set(orphan.pod.Labels))
	})
	if r := a.w.quotaInTheWay(on, oneService()); r != nil && (orphan != nil || governed != nil) {
		return r
	}
	if (orphan != nil && !served) || governed != nil {
		return &Root{
			Cause: ServiceMissing, On: on, Certainty: Likely, Fix: "create the Service, with a selector for that workload's pods",
			Message: fmt.Sprintf("%s calls %s, but %s, though it has the workload for it", a.object().phrase(), address, but),
		}
	}
	if twin := find(all[corev1.Service](a.w, ""), func(s *corev1.Service) bool { return s.Name == t.name }); twin != nil {
		return a.addressWrong("host", address, but+"; it is in namespace "+twin.Namespace, fmt.Sprintf("use %s.%s.svc", twin.Name, twin.Namespace))
	}
	onPort := filter(services, func(s *corev1.Service) bool {
		return hasPort(s, address.Port) && s.Spec.ClusterIP != corev1.ClusterIPNone
	})
	if meant := nearest(t.name, namesOf(services)); meant != "" {
		return a.addressWrong("host", address, but, "use the Service "+meant)
	} else if len(onPort) == 1 {
		return a.addressWrong("host", address, but, fmt.Sprintf("use the Service %s, the only one with port %d, if that is the one meant", onPort[0].Name, address.Port))
	}
	return a.addressWrong("host", address, but, "correct the address, or deploy what it stands for")
}

func hasPort(s *corev1.Service, port int32) bool {
	return slices.ContainsFunc(s.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
}

// noSuchPort returns nil if a Service passes on calls to the address's port. A headless one passes on all.
func (a *app) noSuchPort(address logline.Address, s *corev1.Service) *Root {
	if address.Port == 0 || hasPort(s, address.Port) || len(s.Spec.Ports) == 0 || s.Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	backend := find(a.w.backends(s), (*app).ready)
	theirs := backend != nil && slices.Contains(numbersOf(backend.declaredPorts()), address.Port)
	if s.Spec.ClusterIP == corev1.ClusterIPNone && (backend == nil || theirs || len(backend.declaredPorts()) == 0) {
		return nil
	}
	var ports []int32
	for _, p := range s.Spec.Ports {
		ports = append(ports, p.Port)
	}
	but := fmt.Sprintf("Service %s has only port %s", s.Name, some(ports))
	// If all callers agree with the pods, it is the Service that has changed.
	calls := func(right bool) int {
		return len(filter(a.space.apps(), func(caller *app) bool {
			return slices.ContainsFunc(caller.dependencies(), func(d dependency) bool { return caller.resolve(d.Address).service == s && hasPort(s, d.Port) == right })
		}))
	}
	if theirs && calls(true) == 0 && (calls(false) > 1 || portFault(s, s.Spec.Ports[0], backend, true) != nil) {
		return &Root{
			Cause: ServicePortWrong, On: serviceObject(s), Field: "spec.ports", Certainty: Likely,
			Message: fmt.Sprintf("%s, while its callers and its pods use %d", but, address.Port), Fix: fmt.Sprintf("give the Service port %d, with the same targetPort", address.Port),
		}
	}
	return a.addressWrong("port", address, but, fmt.Sprint("use port ", ports[0]))
}

// intended returns the Service for which a variable is named, as CART_SERVICE_ADDR is for cartservice, unless its
// value leads to one that the name fits too. It returns nil if there is none.
func (a *app) intended(d dependency) *corev1.Service {
	// A short name, such as DB, says too little.
	const shortest = 8
	squash := strings.NewReplacer("_", "", "-", "").Replace
	match := hostVariable.FindStringSubmatch(d.by.name)
	if !d.by.isVariable || match == nil {
		return nil
	}
	stem := strings.ToLower(squash(match[1]))
	fits := filter(all[corev1.Service](a.w, a.namespace), func(s *corev1.Service) bool {
		return strings.HasSuffix(squash(s.Name), stem) && !slices.Contains(a.services(), s)
	})
	if actual := a.resolve(d.Address).service; len(stem) < shortest || len(fits) == 0 || (actual != nil && strings.Contains(squash(actual.Name), stem)) {
		return nil
	}
	return slices.MinFunc(fits, func(x, y *corev1.Service) int { return len(x.Name) - len(y.Name) })
}

// misdirected returns nil unless a variable leads elsewhere than to the Service that it is named for.
func (a *app) misdirected(d dependency) *Root {
	meant := a.intended(d)
	if meant == nil {
		return nil
	}
	return a.addressWrongIn(naming{a, d}, "host", "its name stands for Service "+meant.Name, "use the Service "+meant.Name)
}
