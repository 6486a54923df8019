package preset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const toMirror = `imageRewrites: [{from: docker.io/, to: mirror.example.com/hub/}]`

func TestImagesAreRewrittenByTheirFullNameAndOnlyOnce(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0a", 32)
	presets := presetsOf(t, "p", `imageRewrites: [
		{from: docker.io/, to: mirror.example.com/hub/}, {from: docker.io/library/redis, to: mirror.example.com/cache},
		{from: a.example.com, to: "b.example.com:5000"}, {from: "a.example.com:5000/team/", to: b.example.com/},
		{from: c.example.com/, to: c.example.com/copy/}, {from: d.example.com/old/, to: d.example.com/}]`)
	for image, want := range map[string]string{
		"nginx":                             "mirror.example.com/hub/library/nginx",
		"nginx:1.27" + digest:               "mirror.example.com/hub/library/nginx:1.27" + digest,
		"index.docker.io/team/app" + digest: "mirror.example.com/hub/team/app" + digest,
		"redis:7":                           "mirror.example.com/cache:7",
		"redis-tools":                       "mirror.example.com/hub/library/redis-tools",
		"a.example.com/app":                 "b.example.com:5000/app",
		"a.example.com:5000/team/app:5000":  "b.example.com/app:5000",
		"c.example.com/app":                 "c.example.com/copy/app",
		"d.example.com/old/app":             "d.example.com/app",
		"d.example.com/old/old/app":         "",
		"a.example.com:5000/teams/app":      "",
		"a.example.com:5000/team":           "",
		"a.example.com.example.org/app":     "",
		"localhost/app":                     "",
		"Not an image":                      "",
	} {
		pod := podOf(t, "")
		pod.Spec.Containers[0].Image = image
		if want == "" {
			want = image
		}
		require.Equal(t, want, admit(t, pod, presets).Pod.Spec.Containers[0].Image, image)
	}
}

func TestRewritesMeetOtherPresets(t *testing.T) {
	running := func(image string) string { return `spec: {containers: [{name: app, image: ` + image + `}]}` }
	const mirrored, adds = "mirror.example.com/hub/library/", `onConflict: Reject, initContainers: [{name: i, image: i}], volumes: [{name: v, image: {reference: v}}]`
	const whole = `spec: {initContainers: [{name: i, image: ` + mirrored + `i}], containers: [{name: app}], volumes: [{name: v, image: {reference: ` + mirrored + `v}}]}`
	runMergeCases(t, []mergeCase{
		{name: "what a later preset adds", presets: []string{"a", toMirror, "b", adds}, want: whole},
		{name: "a copy without a stamp is recognised", pod: whole, presets: []string{"a", toMirror, "b", adds}},
		{name: "the same rule twice", pod: running("app"), presets: []string{"a", toMirror, "b", toMirror}, want: running(mirrored + "app")},
		{
			name: "a mirror of the mirror", pod: running("app"), want: running(mirrored + "app"),
			presets: []string{"a", toMirror, "b", `imageRewrites: [{from: mirror.example.com/, to: other.example.com/}]`},
		},
		{
			name: "another place for the same images", pod: running("team/app"), want: running("mirror.example.com/hub/team/app"),
			presets:   []string{"a", toMirror, "b", `onConflict: Override, imageRewrites: [{from: docker.io/team/, to: other.example.com/}]`},
			conflicts: []string{"PodPreset b conflicts with PodPreset a on imageRewrites[docker.io/team/]: the existing entry was kept"},
		},
		{
			name: "a place that an earlier preset leads away from", pod: running("other.example.com/team/app"),
			presets:   []string{"a", toMirror, "b", `onConflict: Keep, imageRewrites: [{from: other.example.com/, to: docker.io/}]`},
			conflicts: []string{"PodPreset b conflicts with PodPreset a on imageRewrites[other.example.com/]: the existing entry was kept"},
		},
	})
}

func TestOnlyNewEphemeralContainersAreRewritten(t *testing.T) {
	const pod = `spec: {containers: [{name: app, image: app, env: [{name: A, value: own}]}], ephemeralContainers: [{name: old, image: old}`
	before, after := podOf(t, pod+`]}`), podOf(t, pod+`, {name: new, image: new}]}`)
	require.JSONEq(t, `[{"op": "add", "path": "/spec/ephemeralContainers/1/image", "value": "mirror.example.com/hub/library/new"}]`,
		string(marshal(t, RewriteEphemeral(before, after, presetsOf(t, "p", toMirror), inShop))))
	require.Empty(t, RewriteEphemeral(before, after, presetsOf(t, "p", toMirror+`, env: [{name: A}]`), inShop), "the preset is skipped")
	require.Empty(t, RewriteEphemeral(before, after, presetsOf(t, "p", toMirror+`, selector: {matchLabels: {a: b}}`), inShop))
}
