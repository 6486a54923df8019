package preset

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// container is a container and the list that it is in.
type container struct {
	*corev1.Container
	init bool
}

func (c container) field() string {
	if c.init {
		return entryField("spec.initContainers", c.Name)
	}
	return entryField("spec.containers", c.Name)
}

func containerList(pod *corev1.Pod, init bool) *[]corev1.Container {
	if init {
		return &pod.Spec.InitContainers
	}
	return &pod.Spec.Containers
}

func allContainers(pod *corev1.Pod) iter.Seq[container] {
	return func(yield func(container) bool) {
		for _, init := range [...]bool{true, false} {
			list := *containerList(pod, init)
			for i := range list {
				if !yield(container{&list[i], init}) {
					return
				}
			}
		}
	}
}

func findContainer(pod *corev1.Pod, name string) (container, bool) {
	for c := range allContainers(pod) {
		if c.Name == name {
			return c, true
		}
	}
	return container{}, false
}

// addedContainer is a container that a preset adds, as it will be in the pod.
type addedContainer struct {
	container
	first bool
	// source is where the preset defines it.
	source *field.Path
}

// addedContainers returns shallow copies.
func addedContainers(content *v1.Injection) []addedContainer {
	var added []addedContainer
	for i, c := range content.InitContainers {
		added = append(added, addedContainer{
			container: container{&c, true}, first: content.InitContainerPosition == v1.InitContainersFirst, source: specPath.Child("initContainers").Index(i),
		})
	}
	for i, sidecar := range content.Sidecars {
		native := cmp.Or(sidecar.SidecarMode, content.SidecarMode) != v1.SidecarRegular
		position := cmp.Or(sidecar.SidecarPosition, content.SidecarPosition)
		if native {
			sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		added = append(added, addedContainer{
			container: container{&sidecar.Container, native},
			// Init containers may need a native sidecar, and kubectl takes the first regular container for the main one.
			first:  position == v1.SidecarFirst || (position == "" && native),
			source: specPath.Child("sidecars").Index(i),
		})
	}
	return added
}

// borrowedVolumes returns the volumes that the content mounts and does not define.
func borrowedVolumes(content *v1.Injection) []string { return missingVolumes(content, content.Volumes) }

// missingVolumes returns the names of the volumes that the content uses and that are not among those given.
func missingVolumes(content *v1.Injection, volumes []corev1.Volume) []string {
	names := sets.New[string]()
	for _, mount := range content.VolumeMounts {
		names.Insert(mount.Name)
	}
	for _, c := range addedContainers(content) {
		for _, mount := range c.VolumeMounts {
			names.Insert(mount.Name)
		}
		for _, device := range c.VolumeDevices {
			names.Insert(device.Name)
		}
	}
	for _, volume := range volumes {
		names.Delete(volume.Name)
	}
	return sets.List(names)
}

func (m *merger) addContainers() {
	for _, want := range addedContainers(m.content) {
		field, found := want.field(), absent
		have, exists := findContainer(m.draft, want.Name)
		if exists {
			field, found = have.field(), m.examineContainer(have, want.container)
		}
		write := m.settle(field, found)
		if write || found == same {
			m.injected = append(m.injected, want.Name)
		}
		if !write {
			continue
		}
		m.requireHostPorts(want.container)
		m.writtenContainers = append(m.writtenContainers, want.Name)
		if exists {
			*have.Container = *want.Container
		} else {
			m.leavePortNames(m.insert(want))
		}
	}
}

// requireHostPorts makes it a conflict to want a host port that another container has, rather than have the pod refused.
func (m *merger) requireHostPorts(want container) {
	keepsRunning := func(c container) bool { return !c.init || kubepod.IsSidecar(c.Container) }
	for _, port := range want.Ports {
		clashes := func(other corev1.ContainerPort) bool {
			return port.HostPort != 0 && other.HostPort == port.HostPort && other.HostIP == port.HostIP &&
				cmp.Or(other.Protocol, corev1.ProtocolTCP) == cmp.Or(port.Protocol, corev1.ProtocolTCP)
		}
		for c := range allContainers(m.draft) {
			if c.Name != want.Name && keepsRunning(c) && keepsRunning(want) && slices.ContainsFunc(c.Ports, clashes) {
				m.blockOnPort(c, fmt.Sprint("hostPort=", port.HostPort))
			}
		}
	}
}

func (m *merger) blockOnPort(c container, port string) {
	m.block(Conflict{With: m.pass.claims[c.field()], Field: entryField(c.field()+".ports", port)})
}

func (m *merger) examineContainer(have, want container) finding {
	_, claimed := m.pass.claims[have.field()]
	switch {
	case have.init != want.init:
		// Moving it could leave the pod without a main container.
		return untouchable
	case m.stamped && m.pass.injected.Has(have.Name) && !claimed:
		// We put it there. Other webhooks may have changed it since, and that is their right.
		return same
	case sameContainer(have.Container, m.pass.asAdmitted(have, want)):
		return same
	default:
		return different
	}
}

// insert puts a container at its end of the list. At the front, it goes after those of earlier presets.
func (m *merger) insert(c addedContainer) *corev1.Container {
	list := containerList(m.draft, c.init)
	at := len(*list)
	if c.first {
		at = 0
		for at < len(*list) && slices.Contains(m.front, (*list)[at].Name) {
			at++
		}
		m.front = append(m.front, c.Name)
	}
	*list = slices.Insert(*list, at, *c.Container)
	return &(*list)[at]
}

// asAdmitted returns a copy of a container with the changes that admission may have made to the pod's one.
func (s *pass) asAdmitted(have, want container) *corev1.Container {
	admitted := want.DeepCopy()
	if s.isRewritten(have.Image, want.Image) {
		admitted.Image = have.Image
	}
	for i, v := range admitted.Env {
		admitted.Env[i] = s.asAppended(have, v)
	}
	for _, port := range want.Ports {
		if slices.ContainsFunc(have.Ports, func(p corev1.ContainerPort) bool { return p.Name == "" && p.ContainerPort == port.ContainerPort }) {
			dropPortName(admitted, port)
		}
	}
	return admitted
}

// sameContainer recognises our container in a pod without a stamp, such as a copy made by kubectl debug. By then it has
// gained defaults, the token's mount and other presets' variables, and kubectl debug has taken its probes away.
func sameContainer(have, want *corev1.Container) bool {
	expected := *want
	if have.LivenessProbe == nil && have.ReadinessProbe == nil && have.StartupProbe == nil {
		expected.LivenessProbe, expected.ReadinessProbe, expected.StartupProbe = nil, nil, nil
	}
	return slices.Equal(have.Command, want.Command) && slices.Equal(have.Args, want.Args) &&
		equal(have.RestartPolicy, want.RestartPolicy) && contains(toJSON(have), prune(toJSON(&expected)))
}

// contains reports whether one JSON value says all that another does.
func contains(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		have, _ := have.(map[string]any)
		for key, value := range want {
			if !contains(have[key], value) {
				return false
			}
		}
		return true
	case []any:
		have, _ := have.([]any)
		for _, value := range want {
			if !slices.ContainsFunc(have, func(entry any) bool { return contains(entry, value) }) {
				return false
			}
		}
		return true
	default:
		return have == want
	}
}
