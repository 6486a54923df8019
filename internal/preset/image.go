package preset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// below returns what a repository's full name has after a prefix. Only whole path segments match.
func below(name, prefix string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, strings.TrimSuffix(prefix, "/"))
	return rest, ok && (strings.HasPrefix(rest, "/") || name == prefix)
}

// rewriteOnce follows the first preset that has something to say of a name, and its longest prefix. If that is a "to",
// the name is where it should be.
func rewriteOnce(name string, presets []*Preset) (string, *Preset) {
	for _, p := range presets {
		shortestRest, result := len(name), name
		for _, rule := range p.Spec.ImageRewrites {
			if rest, ok := below(name, rule.From); ok && len(rest) < shortestRest {
				shortestRest, result = len(rest), strings.TrimSuffix(rule.To, "/")+rest
			}
			if rest, ok := below(name, rule.To); ok && len(rest) <= shortestRest {
				shortestRest, result = len(rest), name
			}
		}
		if result != name {
			return result, p
		} else if shortestRest < len(name) {
			break
		}
	}
	return name, nil
}

// rewriteImage returns an image as the presets want it, and the one that changed it, if any did.
func rewriteImage(image string, presets []*Preset) (string, *Preset) {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return image, nil
	}
	name, by := rewriteOnce(named.Name(), presets)
	if by == nil {
		return image, nil
	}
	rewritten, err := reference.ParseNormalizedNamed(name + strings.TrimPrefix(named.String(), named.Name()))
	if err != nil {
		return image, nil
	}
	// The API server may call again, and nothing in the pod would tell the result from an image that is still to do.
	if _, again := rewriteOnce(rewritten.Name(), presets); again != nil {
		return image, nil
	}
	return rewritten.String(), by
}

// RewriteBehind returns the rule by which an image may have got its name.
func RewriteBehind(image string, rules []v1.ImageRewrite) (v1.ImageRewrite, bool) {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return v1.ImageRewrite{}, false
	}
	for _, rule := range rules {
		if _, ok := below(named.Name(), rule.To); ok {
			return rule, true
		}
	}
	return v1.ImageRewrite{}, false
}

// RewritesImages reports whether any pod may get rewrites from the preset.
func (p *Preset) RewritesImages() bool {
	return len(p.Spec.ImageRewrites)+len(p.LastGood().Spec.ImageRewrites) > 0
}

// checkRewrites makes it a conflict if an earlier preset sends a rule's images elsewhere, before or after the rule.
func (m *merger) checkRewrites() {
	for _, rule := range m.content.ImageRewrites {
		from, to := rule.From, rule.To
		if !isRepository(from) {
			from, to = strings.TrimSuffix(from, "/")+"/*", strings.TrimSuffix(to, "/")+"/*"
		}
		for _, name := range []string{from, to} {
			if result, by := rewriteOnce(name, m.pass.written.rewriters); by != nil && result != to {
				m.conflicts = append(m.conflicts, Conflict{Preset: m.preset.ID, With: by.ID, Field: entryField("imageRewrites", rule.From), Resolution: Kept})
			}
		}
	}
}

// rewriteImages comes after the last pass, so that it meets every container, volume and rule.
func (w *writes) rewriteImages(pod *corev1.Pod) {
	if len(w.rewriters) == 0 {
		return
	}
	rewrite := func(image *string, added bool) {
		var by *Preset
		*image, by = rewriteImage(*image, w.rewriters)
		if by != nil && !added {
			w.presets.Insert(by.ID)
		}
	}
	for c := range allContainers(pod) {
		rewrite(&c.Image, w.containers.Has(c.Name))
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Image != nil {
			rewrite(&volume.Image.Reference, slices.Contains(w.volumes, entryField("spec.volumes", volume.Name)))
		}
	}
}

// isRewritten reports whether one of the selected presets makes one image of the other.
func (s *pass) isRewritten(have, want string) bool {
	return slices.ContainsFunc(s.presets, func(p *Preset) bool {
		if len(p.Spec.ImageRewrites) == 0 {
			return false
		}
		rewritten, _ := rewriteImage(want, []*Preset{p})
		return rewritten == have
	})
}

// rewrittenVolumes returns the preset's volumes, with the references that the pod has for them if those are rewrites.
func (m *merger) rewrittenVolumes() []corev1.Volume {
	for _, want := range m.content.Volumes {
		for _, have := range m.draft.Spec.Volumes {
			if have.Name == want.Name && have.Image != nil && want.Image != nil && m.pass.isRewritten(have.Image.Reference, want.Image.Reference) {
				want.Image.Reference = have.Image.Reference
			}
		}
	}
	return m.content.Volumes
}

// RewriteEphemeral returns the patch for the images of the ephemeral containers that a pod is about to get. Those that
// it has cannot be changed. A pod that missed a preset gets its rewrites too, since its node may reach only the mirror.
func RewriteEphemeral(before, after *corev1.Pod, presets []*Preset, around Surroundings) []Operation {
	result, stamp := Apply(after, presets, around), ReadStamp(after.Annotations)
	rewriters := slices.DeleteFunc(slices.Clone(result.Selected), func(p *Preset) bool { return stamp[p.ID] == "" && !result.Applied(p) })
	var p patch
	for i, c := range after.Spec.EphemeralContainers {
		if !slices.ContainsFunc(before.Spec.EphemeralContainers, func(old corev1.EphemeralContainer) bool { return old.Name == c.Name }) {
			image, _ := rewriteImage(c.Image, rewriters)
			patchValue(&p, fmt.Sprintf("/spec/ephemeralContainers/%d/image", i), c.Image, image)
		}
	}
	return p
}
