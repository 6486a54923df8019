// Package cloudsql expands a preset's cloudSQL section into plain preset content: a sidecar, variables and volumes.
package cloudsql

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

const namePrefix = "csql-"

// ContainerName returns the proxy's name for a preset. It is the one that the Cloud SQL Proxy Operator gives, so that
// log filters keep working, and no pod gets two proxies while both operators run.
func ContainerName(namespace, preset string) string {
	const maxLength = 63
	full := cmp.Or(namespace, "cluster") + "-" + preset
	name := strings.ReplaceAll(full, ".", "-")
	if name == full && len(namePrefix+name) <= maxLength {
		return namePrefix + name
	}
	suffix := "-" + checksum(full)
	if half := (maxLength - len(namePrefix) - len(suffix)) / 2; len(name) > 2*half {
		name = name[:half] + name[len(name)-half:]
	}
	return namePrefix + name + suffix
}

func checksum(s string) string {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(s))
	return strconv.FormatUint(uint64(sum.Sum32()), 16)
}

func settingsOf(spec *v1.CloudSQL) v1.AuthProxyContainer {
	return ptr.Deref(spec.AuthProxyContainer, v1.AuthProxyContainer{})
}

// Expand adds the proxy as the content's last sidecar, and what the other containers need to reach it.
func Expand(spec *v1.CloudSQL, name string, ports Ports, content *v1.Injection) {
	settings := settingsOf(spec)
	if settings.Container != nil {
		custom := *settings.Container
		custom.Name = name
		content.Sidecars = append(content.Sidecars, v1.Sidecar{Container: custom})
		return
	}

	proxy := container(name, settings, ports)
	set := func(name, value string) {
		if name != "" {
			content.Env = append(content.Env, corev1.EnvVar{Name: name, Value: literal(value)})
		}
	}
	for i, instance := range spec.Instances {
		proxy.Args = append(proxy.Args, argument(instance, ports.Instances[i]))
		if instance.UnixSocketPath == "" {
			set(instance.HostEnvName, "127.0.0.1")
			set(instance.PortEnvName, fmt.Sprint(ports.Instances[i]))
			continue
		}
		set(instance.UnixSocketPathEnvName, instance.UnixSocketPath)
		// The name follows from the folder, so that two presets can share one.
		folder := socketFolder(instance)
		mount := corev1.VolumeMount{Name: namePrefix + "sockets-" + checksum(folder), MountPath: folder}
		if !slices.ContainsFunc(proxy.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == mount.Name }) {
			proxy.VolumeMounts = append(proxy.VolumeMounts, mount)
			content.VolumeMounts = append(content.VolumeMounts, mount)
			content.Volumes = append(content.Volumes, corev1.Volume{
				Name: mount.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
			})
		}
	}
	content.Sidecars = append(content.Sidecars, v1.Sidecar{Container: proxy})
}

// socketFolder returns the folder that must be shared for an instance's socket.
func socketFolder(instance v1.CloudSQLInstance) string {
	return path.Dir(path.Clean(instance.UnixSocketPath))
}

// literal keeps the kubelet from expanding a value.
func literal(value string) string { return strings.ReplaceAll(value, "$", "$$") }

func argument(instance v1.CloudSQLInstance, port int32) string {
	query := url.Values{}
	for key, value := range map[string]*bool{"auto-iam-authn": instance.AutoIAMAuthN, "private-ip": instance.PrivateIP, "psc": instance.PSC} {
		if value != nil {
			query.Set(key, strconv.FormatBool(*value))
		}
	}
	// The proxy refuses these two keys together, even if one is false.
	if query.Get("psc") == "true" {
		query.Del("private-ip")
	} else if query.Has("private-ip") {
		query.Del("psc")
	}
	if instance.UnixSocketPath == "" {
		query.Set("port", fmt.Sprint(port))
	} else {
		query.Set("unix-socket-path", path.Clean(instance.UnixSocketPath))
	}
	return instance.ConnectionString + "?" + readable.Replace(query.Encode())
}

var readable = strings.NewReplacer("%2F", "/", "%3A", ":")

// QuitVariable lists, separated by spaces, the addresses at which an application can stop the pod's proxies.
const QuitVariable = envPrefix + "QUIT_URLS"

// QuitURL returns that address for one proxy.
func QuitURL(ports Ports) string { return fmt.Sprintf("http://localhost:%d/quitquitquit", ports.Admin) }
