package chaos

import (
	"context"
	_ "embed"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

//go:embed testdata/release.yaml
var releaseManifest string

// applied is the Deployment in that manifest.
const applied = "applied"

// A deployer applies its release on the server again and again, as a GitOps tool that heals drift does.
type deployer struct {
	observer          *observer.Observer
	manifest, release string
	// lingered counts the turns since the release's rollout ended.
	lingered int
}

func (d *deployer) apply(ctx context.Context) error {
	for document := range strings.SplitSeq(strings.ReplaceAll(d.manifest, "$RELEASE", d.release), "---\n") {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(document), object); err != nil {
			return err
		}
		manifest, owner := client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("deployer")
		err := cluster.Apply(ctx, manifest, owner)
		d.observer.Applied(err)
		if apierrors.IsConflict(err) {
			// That is a violation already, and the rest of the run is still worth judging.
			err = cluster.Apply(ctx, manifest, owner, client.ForceOwnership)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *deployer) deploy(t *testing.T, release string) {
	d.release = release
	kube.Eventually(t, func(c *assert.CollectT) { require.NoError(c, d.apply(t.Context())) })
}

// turn stays with a release until some turns after its end, so that a revert has to last.
func (d *deployer) turn(ctx context.Context, r *rand.Rand, turn int) {
	const linger = 8
	if d.observer.Ended(applied, d.release) {
		d.lingered++
	}
	if d.lingered > linger {
		d.release, d.lingered = []string{"", "fails-in-post-"}[r.IntN(2)]+strconv.Itoa(turn), 0
	}
	_ = d.apply(ctx)
}

// finish goes on applying until the release has come to its end. With the faults over, a revert has no excuse.
func (d *deployer) finish(t *testing.T) {
	ended := assert.EventuallyWithT(t, func(c *assert.CollectT) {
		revive(t.Context())
		require.NoError(c, d.apply(t.Context()))
		require.True(c, d.observer.Ended(applied, d.release))
	}, patience(), time.Second, "the release %s has not come to an end", d.release)
	if !ended {
		d.observer.Overdue(applied)
	}
}
