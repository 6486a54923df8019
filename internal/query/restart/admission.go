package restart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// maxTimeouts ends the dry runs where each waits many seconds for a webhook.
const maxTimeouts = 16

var errTimeouts = errors.New("too many dry runs have timed out")

func (in *inquiry) tryPods(ctx context.Context) error {
	if in.Writer == nil {
		if len(in.Replacements) > 0 {
			in.warnings.Add("files allow no dry run, so other webhooks and admission policies were not checked")
		}
		return nil
	}
	permitted := map[string]func() error{}
	for _, r := range in.Replacements {
		permitted[r.Old.Namespace] = sync.OnceValue(func() error { return dryrun.MayCreatePods(ctx, in.Writer, r.Old.Namespace) })
	}
	var timeouts atomic.Int32
	failures := make([]error, len(in.Replacements))
	err := in.each(ctx, "Trying pods", func(ctx context.Context, i int, r *replacement.Replacement) error {
		if r.Never == "" {
			if failures[i] = permitted[r.Old.Namespace](); failures[i] == nil {
				failures[i] = in.try(ctx, r, &timeouts)
			}
		}
		return ctx.Err()
	})
	in.warnOfUntried(failures)
	return err
}

// try returns an error if admission gave no answer about the pod.
func (in *inquiry) try(ctx context.Context, r *replacement.Replacement, timeouts *atomic.Int32) error {
	if timeouts.Load() >= maxTimeouts {
		return errTimeouts
	}
	pod := r.Sent.DeepCopy()
	err := dryrun.CreatePod(ctx, in.Writer, pod)
	if err == nil {
		r.Accept(pod)
		return nil
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(err.Error()), phrase) })
	}
	if says("timeout", "deadline exceeded") && !dryrun.IsRefusal(err) {
		timeouts.Add(1)
	}
	if says("does not support dry run", "status unknown for quota") || (!dryrun.IsRefusal(err) && !says("failed calling webhook", "denied the request")) {
		return errors.New(mask.Text(mask.KnownTo(&r.Sent.Spec).Hide(err.Error())))
	}
	r.Refuse(err.Error())
	return nil
}

func (in *inquiry) warnOfUntried(failures []error) {
	const mostReasons = 5
	namespaces := map[string][]string{}
	for i, err := range failures {
		if err != nil {
			namespaces[err.Error()] = append(namespaces[err.Error()], in.Replacements[i].Old.Namespace)
		}
	}
	reasons := slices.Sorted(maps.Keys(namespaces))
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		where := text.Some(slices.Compact(slices.Sorted(slices.Values(namespaces[reason]))), 5)
		in.warnings.Add(fmt.Sprintf("other webhooks and admission policies were not checked in %s: %s", where, text.Message(reason)))
	}
	if rest := len(reasons) - mostReasons; rest > 0 {
		in.warnings.Add("dry runs failed for " + text.Count(rest, "more reason"))
	}
}

// estimate stands in for the dry runs that returned no pod.
func (in *inquiry) estimate(ctx context.Context) error {
	load := sync.OnceValues(func() (catalog.Loaded, error) { return catalog.Load(ctx, in.Reader, in.Namespace) })
	namespaces := map[string]replacement.Namespace{}
	for _, r := range in.Replacements {
		if r.Never != "" || r.Trial == replacement.Accepted {
			continue
		}
		name := r.Old.Namespace
		if _, read := namespaces[name]; !read {
			namespaces[name] = in.readNamespace(ctx, name, load)
		}
		r.Estimate(namespaces[name])
		if usesPresets := r.Old.Annotations[v1.PresetsAnnotation]+r.Old.Annotations[v1.RequiresAnnotation] != ""; usesPresets && !namespaces[name].AllPresets {
			in.warnings.Add("not all presets are known, so pods are taken to get from the others what they have now")
		}
	}
	return nil
}

func (in *inquiry) readNamespace(ctx context.Context, name string, load func() (catalog.Loaded, error)) (ns replacement.Namespace) {
	in.cluster.List(name, &corev1.LimitRange{}, func(object scheme.Object) {
		if limits, isRange := object.(*corev1.LimitRange); isRange {
			ns.Limits = append(ns.Limits, limits.Spec.Limits...)
		}
	})
	loaded, err := load()
	if err == nil {
		ns.Presets, ns.Labels, err = loaded.Catalog.Covering(ctx, name)
	}
	if err == nil {
		ns.AllPresets = !loaded.ClusterHidden && !loaded.Catalog.IsExempt(name) && in.cluster.Listed(name, &v1.PodPreset{}) && in.cluster.Listed("", &v1.ClusterPodPreset{})
	} else if !meta.IsNoMatchError(err) {
		in.warnings.Add("the presets could not be read, so a change to them was not checked")
	}
	return ns
}
