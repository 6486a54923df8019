package ui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/query/owners"
	"github.com/podsteward/podsteward/internal/query/why"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// A cluster is a dump that can be made to fail or to hang.
type cluster struct {
	*dump.Dump
	err      atomic.Pointer[error]
	podsHang atomic.Bool
	clock    *clocktesting.FakePassiveClock
	handler  http.Handler
	t        *testing.T
}

func (c *cluster) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if err := c.err.Load(); err != nil {
		return *err
	} else if key.Name == "podsteward-ui" || key.Name == "mistyped" {
		return apierrors.NewNotFound(corev1.Resource("pods"), key.Name)
	}
	return c.Dump.Get(ctx, key, into)
}

func (c *cluster) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	if _, arePods := into.(*corev1.PodList); arePods && c.podsHang.Load() {
		<-ctx.Done()
	} else if err := c.err.Load(); err != nil {
		return *err
	}
	return errors.Join(ctx.Err(), c.Dump.List(ctx, into, options...))
}

func (c *cluster) question() why.Question {
	return why.Question{Scope: evidence.Scope{Reader: c}, Clock: c.clock}
}

func newCluster(t *testing.T, manifests string) *cluster {
	t.Helper()
	objects, err := manifest.Parse("objects", []byte(manifests))
	require.NoError(t, err)
	c := &cluster{Dump: dump.New(objects, scheme.New()), clock: clocktesting.NewFakePassiveClock(noon), t: t}
	c.handler = (&Server{Question: c.question(), Tree: func(context.Context, string, string) (owners.Tree, error) {
		return owners.Tree{}, errors.New("Deployment/web was not found")
	}}).Handler(t.Context())
	return c
}

func shop(t *testing.T) *cluster {
	t.Helper()
	content, err := os.ReadFile("testdata/shop.yaml")
	require.NoError(t, err)
	return newCluster(t, string(content))
}

func (c *cluster) ask(method, url string) (int, string) {
	recorder := httptest.NewRecorder()
	c.handler.ServeHTTP(recorder, httptest.NewRequestWithContext(c.t.Context(), method, url, nil))
	return recorder.Code, recorder.Body.String()
}

var tag, spaces = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`), regexp.MustCompile(`\s+`)

func wordsOf(page string) string {
	return spaces.ReplaceAllString(tag.ReplaceAllString(page, " "), " ")
}

// await returns the page once its words have some.
func (c *cluster) await(path, words string) (page string) {
	c.t.Helper()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		_, page = c.ask(http.MethodGet, "http://localhost:1"+path)
		require.Contains(t, wordsOf(page), words)
	}, time.Minute, 10*time.Millisecond)
	return page
}

func TestThePageLeadsWithTheRootAndShowsEveryJob(t *testing.T) {
	page := shop(t).await("/", "problems")
	require.Regexp(t, strings.Join([]string{
		"Roots: what to fix ImageMissing on Pod/db", "Pod/db in shop · 1 pod Pod/api in shop · 1 pod Pod/web in shop · 1 pod Fix ", "Stuck pods",
		`Up 99.93% in a day 99.99% in a week`, "an earlier error Log &lt;img", "DNS 2ms connecting 11ms TLS 24ms first byte 43ms",
		"Approved by release-bot after 4m", "revert Back to ReplicaSet cart-old", "3 pods without it", "Pod/web in shop 1 missed web",
		"10% passed 50% progressing 100% to come", "OutsideWindow Deployment/cart in shop · 1 source · 2 stale pods", "ConfigMap/settings · 20m ago",
	}, ".*"), wordsOf(page))
	require.Regexp(t, `<b>Pod/api</b>(?:[^u]|u[^l])*<ul><li><div class="box suffers"><b>Pod/web`, page, "web suffers through api")
	require.NotContains(t, page, "<img")
}

func TestEachRootHasAnAddress(t *testing.T) {
	c := shop(t)
	require.Contains(t, c.await("/", "problems"), `href="/roots/ImageMissing/shop/Pod/db?namespace="`)
	require.NotContains(t, c.await("/roots/ImageMissing/shop/Pod/db?namespace=", "How its pods are stuck"), "storefront")
	c.await("/roots/ApplicationCrash/shop/Pod/web", "The root is now this. ImageMissing on Pod/db")
	c.await("/roots/KubeletDown/-/Node/a", "It may have been fixed")
}

func evicted(name, owner string) string {
	return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "` + name + `", "uid": "` + name + `", "ownerReferences": [` + owner + `]},
		"status": {"phase": "Failed", "reason": "Evicted", "message": "<script>alert(1)</script>"}}`
}

func TestManyStuckPodsComeWorstFirstAndAPageAtATime(t *testing.T) {
	var pods strings.Builder
	for i := range 120 {
		pods.WriteString(evicted(fmt.Sprintf("p%04d", i), ""))
	}
	const set = `{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "zoo", "controller": true}`
	for i := range 300 {
		pods.WriteString(strings.Replace(evicted(fmt.Sprint("zoo-", i), set), "Evicted", []string{"Evicted", "DeadlineExceeded"}[i%2], 1))
	}
	c := newCluster(t, pods.String())
	page := c.await("/", "Stuck workloads 121")
	require.Regexp(t, `Roots: what to fix \w+ on StatefulSet/zoo.*Stuck pods \w+ StatefulSet/zoo in shop · 150 pods`, wordsOf(page))
	require.Equal(t, pageSize, strings.Count(page, "<details"))
	require.NotContains(t, page, "<script>alert")
	require.Contains(t, c.await("/?page=100", "There is no page 100, so this is the last"), `href="?page=2#stuck"`)
	c.await("/?namespace=other", "No pod is stuck")
}

func TestAPresetsOwnPageNamesEveryPod(t *testing.T) {
	var manifests strings.Builder
	manifests.WriteString(`{"apiVersion": "podsteward.io/v1", "kind": "PodPreset", "metadata": {"namespace": "shop", "name": "p"}, "spec": {"selector": {}, "env": [{"name": "A"}]}}`)
	for i := range fewPods + 1 {
		fmt.Fprintf(&manifests, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "pod-%d"}, "spec": {"containers": [{"name": "app"}]}}`, i)
	}
	c := newCluster(t, manifests.String())
	require.Contains(t, c.await("/", "101 missed"), `href="/presets/shop/p?namespace="`)
	require.Equal(t, fewPods+1, strings.Count(c.await("/presets/shop/p", "101 missed"), "Pod/pod-"))
	c.await("/presets/shop/gone", "No preset gone")
}

func TestWhatNeedsNoPodsIsShownWhileThoseAreRead(t *testing.T) {
	c := shop(t)
	c.podsHang.Store(true)
	require.Regexp(t, "Reading all namespaces.*Failing storefront", wordsOf(c.await("/", "storefront")))
}

func TestWhatWasReadStaysButIsMarkedWhileTheClusterFails(t *testing.T) {
	c := newCluster(t, "")
	c.await("/", "Nothing is wrong")
	for err, want := range map[error]string{
		&net.OpError{Op: "dial", Err: errors.New("connection refused")}: "the API server does not answer",
		apierrors.NewUnauthorized("expired"):                            "the cluster does not take your credentials",
	} {
		c.err.Store(&err)
		c.clock.SetTime(c.clock.Now().Add(minPause))
		page := c.await("/", "Out of date: "+want)
		require.NotContains(t, page, "Nothing is wrong")
		require.Contains(t, page, "Read at 12:00:00")
	}
	c.await("/?namespace=other", "The cluster cannot be read")
	c.err.Store(nil)
	c.clock.SetTime(c.clock.Now().Add(minPause))
	require.NotContains(t, c.await("/", "Nothing is wrong"), "Out of date")
}

func TestMistakesGetAPlainMessageAndAWayBack(t *testing.T) {
	c := newCluster(t, "")
	c.await("/?namespace=mistyped", "There is no namespace mistyped. ← Back to all namespaces")
	for request, want := range map[string]string{
		"GET http://127.0.0.1:1/?namespace=../secrets": "400 is not the name of a namespace.*Back to all namespaces",
		"GET http://[::1]:1/owners?object=deploy/web":  "404 There is no graph of deploy/web: Deployment/web was not found.*Back to",
		"GET http://127.0.0.1:1/nowhere":               "404 There is no such page.*Back to",
		"GET http://localhost.example.com:1/":          "403 answers only as",
		"POST http://127.0.0.1:1/":                     "405 Method Not Allowed",
	} {
		method, url, _ := strings.Cut(request, " ")
		status, page := c.ask(method, url)
		require.Equal(t, want[:3], fmt.Sprint(status), request)
		require.Regexp(t, want[4:], wordsOf(page))
	}
}

func TestTheGraphShowsWhatIsInTroubleAmongMany(t *testing.T) {
	top := &owners.Node{Name: owners.Name{APIVersion: "serving.knative.dev/v1", Kind: "Service", Namespace: "shop", Name: "web"}}
	for i := range 40 {
		top.Dependents = append(top.Dependents, &owners.Node{Name: owners.Name{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: fmt.Sprint("set-", i)}})
	}
	top.Dependents[39].Dependents = []*owners.Node{{Name: owners.Name{APIVersion: "v1", Kind: "Pod", Name: "crashing"}, Unwell: true}}
	boxes := draw(top).Boxes
	require.Equal(t, []string{"set-39", "crashing", "and 28 more"}, []string{boxes[1].Title, boxes[2].Title, boxes[len(boxes)-1].Title})
	require.Equal(t, "/owners?namespace=shop&object=Service.serving.knative.dev%2Fweb", boxes[0].Link)
}

func TestAReportNeedsNothingElse(t *testing.T) {
	answer, err := why.Ask(t.Context(), shop(t).question())
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, Report{Title: "<b>shop", Now: noon, Roots: answer.Roots, Stuck: triage.Groups(answer.Items)}.Write(&out))
	require.Regexp(t, "&lt;b&gt;shop as of 2030-01-01 12:00:00 UTC.*ImageMissing on Pod/db.*Pod/web.*Stuck pods", wordsOf(out.String()))
	require.NotRegexp(t, `href=|src=|url\(|<script|<button`, out.String())
}
