package cloudsql

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Ports are those that one proxy listens on. Zero is none, or not yet chosen.
type Ports struct {
	HTTP, Admin int32
	// Instances has one for each instance, in order.
	Instances []int32
}

// All returns the ports that are not zero.
func (p Ports) All() []int32 {
	return slices.DeleteFunc(append([]int32{p.HTTP, p.Admin}, p.Instances...), func(port int32) bool { return port == 0 })
}

// Generated reports whether the proxy's container is ours to make, as opposed to written by the user.
func Generated(spec *v1.CloudSQL) bool { return spec != nil && settingsOf(spec).Container == nil }

// Explicit returns the ports that the user chose.
func Explicit(spec *v1.CloudSQL) Ports {
	if !Generated(spec) {
		return Ports{}
	}
	settings := settingsOf(spec)
	ports := Ports{
		HTTP:  ptr.Deref(ptr.Deref(settings.Telemetry, v1.ProxyTelemetry{}).HTTPPort, 0),
		Admin: ptr.Deref(ptr.Deref(settings.AdminServer, v1.ProxyAdminServer{}).Port, 0),
	}
	for _, instance := range spec.Instances {
		ports.Instances = append(ports.Instances, ptr.Deref(instance.Port, 0))
	}
	return ports
}

// Allocate chooses the ports that the user did not. The same inputs always give the same ports. If the pod has the
// proxy already, its ports stay, whatever has been added to the pod since: the application has been given them.
func Allocate(spec *v1.CloudSQL, existing *corev1.Container, taken sets.Set[int32]) Ports {
	ports := Explicit(spec)
	if !Generated(spec) {
		return ports
	}
	taken = taken.Clone().Insert(ports.All()...)
	var before Ports
	var connections []string
	if existing != nil {
		before, connections = readProxy(existing)
	}
	chosen := sets.New(ports.All()...)
	taken.Insert(before.All()...)
	choose := func(port *int32, previous, from int32) {
		if *port != 0 {
			return
		}
		*port = previous
		if previous == 0 || chosen.Has(previous) {
			for *port = from; taken.Has(*port); {
				*port++
			}
		}
		taken.Insert(*port)
		chosen.Insert(*port)
	}

	choose(&ports.HTTP, before.HTTP, 9801)
	choose(&ports.Admin, before.Admin, 9091)
	for i, instance := range spec.Instances {
		var previous int32
		if i < len(connections) && connections[i] == instance.ConnectionString {
			previous = before.Instances[i]
		}
		if instance.UnixSocketPath == "" {
			choose(&ports.Instances[i], previous, 5000)
		}
	}
	return ports
}

// readProxy recovers the ports of a proxy's container, and its instances' connection strings.
func readProxy(c *corev1.Container) (ports Ports, connections []string) {
	number := func(text string) int32 {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return 0
		}
		return int32(port)
	}
	for _, v := range c.Env {
		switch v.Name {
		case envPrefix + httpPortVariable:
			ports.HTTP = number(v.Value)
		case envPrefix + adminPortVariable:
			ports.Admin = number(v.Value)
		}
	}
	for _, arg := range c.Args {
		connection, options, _ := strings.Cut(arg, "?")
		query, _ := url.ParseQuery(options)
		connections, ports.Instances = append(connections, connection), append(ports.Instances, number(query.Get("port")))
	}
	return ports, connections
}

// UsedBy returns the TCP ports that a container is known to listen on. Many declare none, but their probes name one.
func UsedBy(c *corev1.Container) []int32 {
	var used []int32
	for _, port := range c.Ports {
		if cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP {
			used = append(used, port.ContainerPort)
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		switch {
		case probe == nil:
		case probe.HTTPGet != nil:
			used = append(used, probe.HTTPGet.Port.IntVal)
		case probe.TCPSocket != nil:
			used = append(used, probe.TCPSocket.Port.IntVal)
		case probe.GRPC != nil:
			used = append(used, probe.GRPC.Port)
		}
	}
	if strings.HasPrefix(c.Name, namePrefix) {
		ports, _ := readProxy(c)
		used = append(used, ports.All()...)
	}
	return used
}
