package check

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

const (
	// TargetsPath is below the URL for reports. It gives the targets of the check that ?check= names.
	TargetsPath = "/targets"
	// MaxTargets is the most that one services probe calls.
	MaxTargets = 2000
)

// Target is a port of a Service, or one endpoint behind it.
type Target struct {
	Service string `json:"service"`
	Port    int32  `json:"port"`
	// Address is empty for a port that has no ready endpoint.
	Address  string `json:"address,omitempty"`
	Endpoint bool   `json:"endpoint,omitempty"`
	Pod      string `json:"pod,omitempty"`
	Node     string `json:"node,omitempty"`
	HTTP     bool   `json:"http,omitempty"`
}

func (t Target) String() string {
	name := fmt.Sprintf("Service %s port %d", t.Service, t.Port)
	if t.Endpoint {
		name += ", endpoint " + t.Address
	}
	if t.Pod != "" {
		name += " (pod " + t.Pod + " on node " + t.Node + ")"
	}
	return name
}

// Failed returns where the search for a root starts.
func (t Target) Failed(answered bool) v1.FailedTarget {
	return v1.FailedTarget{Host: t.Service, Port: t.Port, Pod: t.Pod, Answered: answered}
}

// Targets returns those of some Services. An endpoint that is not ready gets no traffic, and so is none. Nothing can
// be asked of a UDP port.
func Targets(services []corev1.Service, all []discoveryv1.EndpointSlice) []Target {
	byService := map[string][]*discoveryv1.EndpointSlice{}
	for i := range all {
		name := all[i].Labels[discoveryv1.LabelServiceName]
		byService[name] = append(byService[name], &all[i])
	}
	targets := []Target{}
	for _, service := range services {
		for _, port := range service.Spec.Ports {
			if service.DeletionTimestamp == nil && cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP {
				targets = append(targets, targetsOf(&service, port, byService[service.Name])...)
			}
		}
	}
	return targets
}

func targetsOf(service *corev1.Service, port corev1.ServicePort, own []*discoveryv1.EndpointSlice) []Target {
	join := func(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }
	protocol, _, _ := strings.Cut(ptr.Deref(port.AppProtocol, port.Name), "-")
	front := Target{Service: service.Name, Port: port.Port, HTTP: strings.EqualFold(protocol, "http")}
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		front.Address = join(service.Spec.ExternalName, port.Port)
		return []Target{front}
	}
	var endpoints []Target
	for _, slice := range own {
		at := slices.IndexFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool { return ptr.Deref(p.Name, "") == port.Name && p.Port != nil })
		for _, e := range slice.Endpoints {
			if at < 0 || len(e.Addresses) == 0 || !ptr.Deref(e.Conditions.Ready, true) || ptr.Deref(e.Conditions.Terminating, false) {
				continue
			}
			endpoint := front
			endpoint.Endpoint, endpoint.Address = true, join(e.Addresses[0], *slice.Ports[at].Port)
			if e.TargetRef != nil && e.TargetRef.Kind == "Pod" {
				endpoint.Pod, endpoint.Node = e.TargetRef.Name, ptr.Deref(e.NodeName, "unknown")
			}
			endpoints = append(endpoints, endpoint)
		}
	}
	// One may be in two slices for a moment.
	slices.SortFunc(endpoints, func(a, b Target) int { return cmp.Compare(a.Address, b.Address) })
	endpoints = slices.Compact(endpoints)
	switch {
	case len(endpoints) == 0:
		return []Target{front}
	case service.Spec.ClusterIP == corev1.ClusterIPNone:
		return endpoints
	}
	front.Address = join(service.Spec.ClusterIP, port.Port)
	return append(endpoints, front)
}
