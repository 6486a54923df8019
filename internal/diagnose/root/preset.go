package root

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

// byPreset moves a root to the preset that put the part at fault into the pod, if one did.
func byPreset(a *app, r *Root) *Root {
	t, stamp := a.trouble(), preset.ReadStamp(a.pod().Annotations)
	// A pod that is refused has no stamp to go by.
	if t.OfHook || (len(stamp) == 0 && t.Subject != nil) {
		return r
	}
	var presets []v1.Preset
	for _, p := range all[v1.PodPreset](a.w, a.namespace) {
		presets = append(presets, p)
	}
	for _, p := range all[v1.ClusterPodPreset](a.w, "") {
		presets = append(presets, p)
	}
	// What the template declares itself is not the preset's doing, even if the preset has it too.
	declared := &corev1.PodSpec{}
	if own := find(a.w.templates(a.namespace), func(w *template) bool { return t.Below(w.Kind, w.Name) }); own != nil {
		declared = &own.pod.Spec
	}
	var found []share
	for _, p := range presets {
		id := preset.IDOf(p)
		if _, stamped := stamp[id]; !stamped && t.Subject != nil {
			continue
		}
		s := suspect{&p.PresetSpec().Injection, declared, stamp[id] != "" && slices.ContainsFunc(a.siblings(), func(other *app) bool {
			return preset.ReadStamp(other.example().Annotations)[id] == stamp[id]
		})}
		if field, what := s.brings(a, r); field != "" {
			found = append(found, share{p, field, what, s.proven, true})
		} else if field, what := s.imposes(a, r); field != "" {
			found = append(found, share{p, field, what, s.proven, false})
		}
	}
	if len(found) == 0 {
		return byEarlierPreset(a, r, presets, declared)
	}
	f := slices.MinFunc(found, func(a, b share) int { return a.alibi() - b.alibi() })
	kind, name := preset.IDOf(f.preset).Kind(), f.preset.GetName()
	return &Root{
		Cause: PresetBreaksPod, On: Object{v1.GroupVersion.String(), kind, f.preset.GetNamespace(), name}, Field: "spec." + f.field,
		Certainty: max(r.Certainty, Likely), Message: fmt.Sprintf("%s %s adds %s, and so: %s", kind, name, f.what, r.Message),
		Fix:      "correct it in the preset or take it out, and then replace the pods that have it; for the fault itself: " + r.Fix,
		Evidence: slices.Concat([]string{fmt.Sprintf("the fault is %s", r.Cause)}, r.Evidence),
	}
}

// byEarlierPreset is for a pod that fails on what neither its template nor any preset has any more. Another webhook may
// have added that, and would again.
func byEarlierPreset(a *app, r *Root, presets []v1.Preset, declared *corev1.PodSpec) *Root {
	stamp, failing := preset.ReadStamp(a.pod().Annotations), a.container()
	changed := find(presets, func(object v1.Preset) bool {
		// There may be a thousand, and compiling is slow.
		if stamp[preset.IDOf(object)] == "" {
			return false
		}
		p, _ := preset.Compile(object)
		rollout := cmp.Or(object.PresetStatus().Rollout, &v1.PresetRolloutStatus{})
		return p != nil && !stamp.Has(p) && stamp[p.ID] != rollout.LastGoodRevision
	})
	own := find(slices.Concat(declared.InitContainers, declared.Containers), func(c corev1.Container) bool { return c.Name == failing.Name })
	what := "container " + failing.Name
	switch {
	case changed == nil, len(declared.Containers) == 0, a.trouble().Container == "", r.On != a.object():
		return r
	case own.Name != "" && own.Image != failing.Image && !a.ran() && strings.HasSuffix(r.Field, ".image"):
		what = "the image " + failing.Image
	case own.Name != "":
		return r
	}
	return &Root{
		Cause: StaleRevision, On: a.object(), Certainty: Possible, Evidence: append([]string{r.Message}, r.Evidence...),
		Message: fmt.Sprintf("pod %s fails on %s, which its template does not have, and it has an earlier version of %s", a.pod().Name, what, preset.IDOf(changed).Describe()),
		Fix:     "replace the pod, so that it gets the preset as it is now: kubectl delete " + core("Pod", a.namespace, a.pod().Name).arguments(),
	}
}

// A share is what a preset has to do with a fault. One preset may add a sidecar and another the setting that stops it.
type share struct {
	preset       v1.Preset
	field, what  string
	proven, adds bool
}

// alibi is lowest for a preset that is new to the workload, and then for one that adds the very part at fault.
func (f share) alibi() (n int) {
	if f.proven {
		n += 2
	}
	if !f.adds {
		n++
	}
	return n
}

// brings returns the field of a preset that adds the part of a pod which a root blames, and that part in words.
func (s suspect) brings(a *app, r *Root) (field, what string) {
	t, in := a.trouble(), s.Injection
	blamed := func(container string) bool {
		return container == t.Container || (r.Cause == PortInUse && container == r.part) || (t.Subject == nil && strings.Contains(t.Message, `"`+container+`"`))
	}
	inTemplate := func(name string) bool {
		for field, value := range flatten(s.declared) {
			if value == name || strings.Contains(field, "["+name+"]") {
				return true
			}
		}
		return false
	}
	for _, c := range in.Sidecars {
		if blamed(c.Name) && !inTemplate(c.Name) {
			return "sidecars[" + c.Name + "]", "the sidecar " + c.Name
		}
	}
	for _, c := range in.InitContainers {
		if blamed(c.Name) && !inTemplate(c.Name) {
			return "initContainers[" + c.Name + "]", "the init container " + c.Name
		}
	}
	switch {
	case in.CloudSQL != nil && containsAny(t.Container, "cloud-sql", "cloudsql") && !inTemplate(t.Container):
		return "cloudSQL", "the sidecar " + t.Container
	case r.Cause == NodeSelectorUnmatched && len(in.NodeSelector) > 0 && len(s.declared.NodeSelector) == 0:
		return "nodeSelector", "the nodeSelector " + labels.Set(in.NodeSelector).String()
	case r.part == "" || inTemplate(r.part):
		return "", ""
	}
	added := flatten(&corev1.PodSpec{
		Containers: []corev1.Container{{Name: "*", Env: in.Env, EnvFrom: in.EnvFrom}}, Volumes: in.Volumes,
		ImagePullSecrets: in.ImagePullSecrets, ServiceAccountName: in.ServiceAccountName,
	})
	for _, field := range slices.Sorted(maps.Keys(added)) {
		if added[field] == r.part && r.On.Name == r.part {
			return strings.TrimPrefix(field, "containers[*]."), r.On.phrase()
		}
		if added[field] == r.part || strings.Contains(field, "env["+r.part+"]") {
			return strings.TrimPrefix(field, "containers[*]."), r.part
		}
	}
	if slices.ContainsFunc(in.ImagePullSecrets, func(ref corev1.LocalObjectReference) bool { return ref.Name == r.part }) {
		return "imagePullSecrets", r.part
	}
	return "", ""
}
