package presetdiff

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/impact"
)

// An edit is a preset of the files.
type edit struct {
	impact.Edit
	source *manifest.Object
	// stored is nil for a new preset.
	stored v1.Preset
}

// Files is the presets that are proposed.
type Files struct {
	presets          []edit
	defaultNamespace string
	notes            []string
}

// ErrNoPresets keeps a wrong path from passing for a change that does nothing.
var ErrNoPresets = errors.New("the files hold no PodPreset or ClusterPodPreset of " + v1.GroupVersion.String())

// ReadFiles takes the namespace of the PodPresets that name none. As with kubectl apply, the last of two with one name counts.
func ReadFiles(objects []manifest.Object, namespace string) (f Files, err error) {
	f.defaultNamespace = namespace
	others := 0
	for i := range objects {
		object := &objects[i]
		switch {
		case object.Kind != v1.PodPresetKind && object.Kind != v1.ClusterPodPresetKind:
			others++
		case object.GroupVersionKind().Group != v1.GroupVersion.Group:
			f.notes = append(f.notes, object.Errorf("ignored, because its apiVersion is not %s", v1.GroupVersion).Error())
		default:
			err = errors.Join(err, f.add(object))
		}
	}
	if err == nil && len(f.presets) == 0 {
		err = ErrNoPresets
	}
	if others > 0 {
		f.notes = append(f.notes, "only presets are compared, and not the files' "+text.Count(others, "other object"))
	}
	return f, err
}

func (f *Files) add(object *manifest.Object) error {
	p, err := preset.Decode(object, f.defaultNamespace)
	if err != nil {
		return err
	}
	if object.Name == "" {
		return object.Errorf("metadata.name is missing, so there is nothing to compare it with")
	}
	f.presets = slices.DeleteFunc(f.presets, func(e edit) bool { return e.Preset.Key() == p.Key() })
	f.presets = append(f.presets, edit{Edit: impact.Edit{Preset: p}, source: object})
	return nil
}

// tryPresets has the API server and the operator check each changed preset, as they would at kubectl apply.
func (r *run) tryPresets(ctx context.Context, c *change) error {
	edits := c.changed()
	invalid := make([]error, len(edits))
	err := r.each(ctx, len(edits), "Checking presets", func(ctx context.Context, i int) error {
		e := edits[i]
		for _, advice := range e.Preset.Advise() {
			r.warn(e.source.Errorf("%s", mask.Text(advice)).Error())
		}
		switch err := e.try(ctx, r.Client); {
		case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
			invalid[i] = e.source.Errorf("%s", mask.Text(err.Error()))
		case err != nil:
			r.warn(e.source.Errorf("the API server has not checked it: %s", mask.Text(err.Error())).Error())
		}
		return ctx.Err()
	})
	return errors.Join(append(invalid, err)...)
}

func (e *edit) try(ctx context.Context, c client.Client) error {
	object, _ := e.Preset.Object.DeepCopyObject().(v1.Preset)
	object.SetManagedFields(nil)
	// CRDs that are older than the command would drop a field that they do not know.
	strict := client.FieldValidation("Strict")
	if e.stored == nil {
		object.SetResourceVersion("")
		return c.Create(ctx, object, client.DryRunAll, strict)
	}
	// The operator may have written the status since the preset was listed, and that would be a conflict.
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest := preset.Blank(e.Preset.Key())
		if err := c.Get(ctx, e.Preset.Key(), latest); err != nil {
			return err
		}
		object.SetResourceVersion(latest.GetResourceVersion())
		return c.Update(ctx, object, client.DryRunAll, strict)
	})
}
