package preset

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Operation is one step of a JSON patch (RFC 6902).
type Operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	From  string          `json:"from,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Patch returns the JSON patch from a pod to what Apply made of it. It is meant for the raw pod, which may hold fields
// that are newer than our types. A general-purpose diff compares lists by index, so a sidecar at the front would
// rewrite every container after it and hand their unknown fields to the wrong one. This one follows entries by key.
//
// The raw pod must have metadata, and its containers resources, as they always do when the API server sends them.
func Patch(before, after *corev1.Pod) []Operation {
	var p patch
	p.stringMap("/metadata/labels", before.Labels, after.Labels)
	p.stringMap("/metadata/annotations", before.Annotations, after.Annotations)

	a, b := &before.Spec, &after.Spec
	p.stringMap("/spec/nodeSelector", a.NodeSelector, b.NodeSelector)
	patchValue(&p, "/spec/serviceAccountName", a.ServiceAccountName, b.ServiceAccountName)
	patchValue(&p, "/spec/automountServiceAccountToken", a.AutomountServiceAccountToken, b.AutomountServiceAccountToken)
	patchList(&p, "/spec/tolerations", a.Tolerations, b.Tolerations, tolerationRule.key, patchEntry)
	patchList(&p, "/spec/imagePullSecrets", a.ImagePullSecrets, b.ImagePullSecrets, pullSecretRule.key, patchEntry)
	patchList(&p, "/spec/volumes", a.Volumes, b.Volumes, volumeRule.key, patchVolume)
	patchValue(&p, "/spec/readinessGates", a.ReadinessGates, b.ReadinessGates)
	if a, b := podDefaultsOf(a), podDefaultsOf(b); !equal(a, b) {
		p.tree("/spec", toJSON(a), toJSON(b))
	}
	name := func(c corev1.Container) string { return c.Name }
	patchList(&p, "/spec/initContainers", a.InitContainers, b.InitContainers, name, patchContainer)
	patchList(&p, "/spec/containers", a.Containers, b.Containers, name, patchContainer)
	return p
}

type patch []Operation

func write[T any](p *patch, op, path string, value T) {
	*p = append(*p, Operation{Op: op, Path: path, Value: mustMarshal(value)})
}

// patchValue sets a member of an object, for which "add" also replaces.
func patchValue[T any](p *patch, path string, before, after T) {
	if !equal(before, after) {
		write(p, "add", path, after)
	}
}

func patchEntry[T any](p *patch, path string, before, after T) {
	if !equal(before, after) {
		write(p, "replace", path, after)
	}
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (p *patch) stringMap(path string, before, after map[string]string) {
	if len(before) == 0 {
		patchValue(p, path, before, after)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[key]; !kept {
			*p = append(*p, Operation{Op: "remove", Path: path + "/" + pointerEscaper.Replace(key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if value, had := before[key]; !had || value != after[key] {
			write(p, "add", path+"/"+pointerEscaper.Replace(key), after[key])
		}
	}
}

func patchList[T any](p *patch, path string, before, after []T, key func(T) string, entry func(*patch, string, T, T)) {
	if len(before) == 0 {
		patchValue(p, path, before, after)
		return
	}
	at := func(i int) string { return path + "/" + strconv.Itoa(i) }
	indexIn := func(list []T, of T) int {
		wanted := key(of)
		return slices.IndexFunc(list, func(e T) bool { return key(e) == wanted })
	}

	// current follows the list as the operations so far leave it.
	current := slices.Clone(before)
	for i, have := range slices.Backward(before) {
		if indexIn(after, have) < 0 {
			*p = append(*p, Operation{Op: "remove", Path: at(i)})
			current = slices.Delete(current, i, i+1)
		}
	}
	for i, want := range after {
		offset := indexIn(current[i:], want)
		if offset < 0 {
			write(p, "add", at(i), want)
			current = slices.Insert(current, i, want)
			continue
		}
		have := current[i+offset]
		if offset > 0 {
			*p = append(*p, Operation{Op: "move", From: at(i + offset), Path: at(i)})
			current = slices.Insert(slices.Delete(current, i+offset, i+offset+1), i, have)
		}
		entry(p, at(i), have, want)
	}
	// What is left repeats a key more often than the new list does.
	for range current[len(after):] {
		*p = append(*p, Operation{Op: "remove", Path: at(len(after))})
	}
}

func patchVolume(p *patch, path string, before, after corev1.Volume) {
	if before.Image != nil && after.Image != nil {
		p.tree(path+"/image", toJSON(before.Image), toJSON(after.Image))
	} else {
		patchEntry(p, path, before, after)
	}
}

func patchContainer(p *patch, path string, before, after corev1.Container) {
	rest := func(c corev1.Container) corev1.Container {
		c.Env, c.EnvFrom, c.VolumeMounts, c.Command, c.Args = nil, nil, nil, nil, nil
		c.Resources.Requests, c.Resources.Limits, c.Image, c.SecurityContext = nil, nil, "", nil
		return c
	}
	if !equal(rest(before), rest(after)) {
		// Only an override changes a container so much.
		write(p, "replace", path, after)
		return
	}
	patchList(p, path+"/env", before.Env, after.Env, envRule.key, patchEntry)
	patchList(p, path+"/envFrom", before.EnvFrom, after.EnvFrom, envFromRule.key, patchEntry)
	patchList(p, path+"/volumeMounts", before.VolumeMounts, after.VolumeMounts, mountRule.key, patchEntry)
	patchValue(p, path+"/image", before.Image, after.Image)
	if a, b := before.SecurityContext, after.SecurityContext; !equal(a, b) {
		p.tree(path, toJSON(&corev1.Container{SecurityContext: a}), toJSON(&corev1.Container{SecurityContext: b}))
	}
	patchValue(p, path+"/command", before.Command, after.Command)
	patchValue(p, path+"/args", before.Args, after.Args)
	patchValue(p, path+"/resources/requests", before.Resources.Requests, after.Resources.Requests)
	patchValue(p, path+"/resources/limits", before.Resources.Limits, after.Resources.Limits)
}
