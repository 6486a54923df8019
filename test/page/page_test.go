// Package page tests podsteward ui in a real browser. It needs no cluster.
package page

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/query/why"
	"github.com/podsteward/podsteward/internal/ui"
	"github.com/podsteward/podsteward/test/kube"
)

const objects = "../../internal/ui/testdata/shop.yaml"

func TestMain(m *testing.M) {
	if _, err := exec.LookPath("chromium"); err != nil {
		os.Exit(kube.Skip("test/page", "chromium is not installed"))
	}
	os.Exit(m.Run())
}

// A cluster has the objects of a dump, which the test can replace. It hangs while it has none.
type cluster struct{ objects atomic.Pointer[dump.Dump] }

func (c *cluster) set(t *testing.T, more string) {
	content, err := os.ReadFile(objects)
	require.NoError(t, err)
	parsed, err := manifest.Parse("objects", []byte(strings.ReplaceAll(string(content), "2030-", "2020-")+more))
	require.NoError(t, err)
	c.objects.Store(dump.New(parsed, scheme.New()))
}

func (c *cluster) read(ctx context.Context, from func(*dump.Dump) error) error {
	if objects := c.objects.Load(); objects != nil {
		return from(objects)
	}
	<-ctx.Done()
	return ctx.Err()
}

func (c *cluster) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	return c.read(ctx, func(d *dump.Dump) error {
		if _, isPod := into.(*corev1.Pod); isPod && d.Get(ctx, key, into) != nil {
			return apierrors.NewNotFound(corev1.Resource("pods"), key.Name)
		}
		return d.Get(ctx, key, into)
	})
}

func (c *cluster) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return c.read(ctx, func(d *dump.Dump) error { return d.List(ctx, into, options...) })
}

type browser struct {
	t   *testing.T
	tab context.Context
}

func open(t *testing.T, url string) *browser {
	// The browser is to ask nobody but the test's own server.
	allocator, closeBrowser := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.NoSandbox,
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true), chromedp.WSURLReadTimeout(2*time.Minute))...)
	t.Cleanup(closeBrowser)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	b := &browser{t, tab}
	b.do(chromedp.EmulateViewport(1200, 500), chromedp.Navigate(url))
	return b
}

func serve(t *testing.T) (*cluster, *httptest.Server, *browser) {
	c := &cluster{}
	c.set(t, "")
	server := httptest.NewServer((&ui.Server{Question: why.Question{Scope: evidence.Scope{Reader: c}, Clock: clock.RealClock{}}}).Handler(t.Context()))
	t.Cleanup(server.Close)
	b := open(t, server.URL)
	b.await("ImageMissing on Pod/db")
	return c, server, b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.tab, actions...))
}

func (b *browser) ask(t require.TestingT, expression string) string {
	answer, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(t, err, expression)
	return answer
}

func (b *browser) until(expression, pattern string) {
	b.t.Helper()
	kube.Eventually(b.t, func(c *assert.CollectT) { require.Regexp(c, pattern, b.ask(c, expression)) })
}

// await waits for words that can be seen, and so are in nothing that is folded.
func (b *browser) await(words string) { b.t.Helper(); b.until("document.body.innerText", words) }

func (b *browser) awaitRefreshes() {
	b.t.Helper()
	b.until("document.body.dataset.refreshes >= "+b.ask(b.t, "Number(document.body.dataset.refreshes ?? 0) + 2"), "true")
}

// tabTo presses Tab until an element with these words has the focus.
func (b *browser) tabTo(words string) {
	b.t.Helper()
	for range 100 {
		b.do(chromedp.KeyEvent(kb.Tab))
		if strings.Contains(b.ask(b.t, "document.activeElement.matches('body') ? '' : document.activeElement.innerText"), words) {
			require.Equal(b.t, "solid", b.ask(b.t, "getComputedStyle(document.activeElement).outlineStyle"), "the focus cannot be seen")
			return
		}
	}
	require.Fail(b.t, "Tab does not reach "+words)
}

const inView = `(({top, bottom}) => top >= 0 && bottom <= innerHeight)(document.getElementById("freshness").getBoundingClientRect())`

func TestAClusterThatHangsIsMarkedWhereverOneHasScrolled(t *testing.T) {
	c, server, b := serve(t)
	b.ask(t, "scrollTo(0, document.body.scrollHeight)")
	c.objects.Store(nil)
	hung := time.Now()
	b.await(`Out of date: the API server does not answer\.\s+Read \d+s ago`)
	t.Logf("It was marked after %s", time.Since(hung))
	require.Equal(t, "true", b.ask(t, "scrollY > 500 && "+inView))
	b.await("ImageMissing on Pod/db")

	c.set(t, "")
	b.until("document.body.className", "^$")
	server.CloseClientConnections()
	server.Close()
	b.await("podsteward ui does not answer")
}

func TestARefreshKeepsThePlaceAndSaysWhenItIsPaused(t *testing.T) {
	c, _, b := serve(t)
	b.tabTo("Its last 3 runs")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("an earlier error")
	const top = "document.activeElement.getBoundingClientRect().top"
	before := b.ask(t, top)

	late := func(name string) string {
		return fmt.Sprintf("\n  - {apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: %s}, status: {phase: Failed, reason: Evicted}}", name)
	}
	c.set(t, late("first"))
	b.await("on Pod/first")
	require.Equal(t, "Its last 3 runs,true", b.ask(t, "[document.activeElement.innerText, Math.abs("+top+" - "+before+") < 2]"))
	b.await("an earlier error")

	b.ask(t, `getSelection().selectAllChildren(document.querySelector(".root p"))`)
	b.await("Paused while text is selected")
	c.set(t, late("second"))
	b.awaitRefreshes()
	require.Equal(t, "true", b.ask(t, `!getSelection().isCollapsed && !document.body.innerText.includes("Pod/second") && `+inView))
	b.ask(t, "getSelection().removeAllRanges()")
	b.await("on Pod/second")
	require.NotContains(t, b.ask(t, "document.body.innerText"), "Paused")
}

func TestARootIsReachedAndItsFixCopiedByKeyboardAlone(t *testing.T) {
	_, _, b := serve(t)
	b.tabTo("ImageMissing on Pod/db")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("How its pods are stuck")
	require.Equal(t, "/roots/ImageMissing/shop/Pod/db", b.ask(t, "location.pathname"))
	// Reading the clipboard would take a permission.
	b.ask(t, "navigator.clipboard.writeText = async (text) => { window.copied = text }")
	b.tabTo("Copy")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.until("window.copied", "^push .*postgres")
	b.tabTo("Back to")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("Roots: what to fix")
}

// leastContrast is WCAG's ratio, over all text.
const leastContrast = `(() => {
	const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4), 0.05);
	const behind = (e) => ((c) => c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	const texts = [...document.querySelectorAll("body :not(svg *)")].filter((e) => [...e.childNodes].some((n) => n.nodeValue?.trim()));
	return Math.min(...texts.map((e) => light(getComputedStyle(e).color) / light(behind(e))).map((r) => Math.max(r, 1 / r)));
})()`

func TestADumpAndAReportOnAPhoneInBothModes(t *testing.T) {
	server := exec.CommandContext(t.Context(), kube.Podsteward, "ui", "--filename", objects, "--port=0") //nolint:gosec // It is our own.
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	var url string
	_, err = fmt.Fscanf(stdout, "Open %s", &url)
	require.NoError(t, err)

	content, err := exec.CommandContext(t.Context(), kube.Podsteward, "why", "--filename", objects, "--output=html").Output() //nolint:gosec // It is our own.
	require.ErrorContains(t, err, "exit status 1")
	report := filepath.Join(t.TempDir(), "why.html")
	require.NoError(t, os.WriteFile(report, content, 0o600))

	b := open(t, url)
	b.await("From the files, as of 2030-01-01 12:00:00 UTC")
	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.await("Its last 3 runs")
	b.do(chromedp.Tap(chromedp.CSS("#checks summary")))
	b.await("an earlier error")
	for _, page := range []string{url, "file://" + report} {
		b.do(chromedp.Navigate(page))
		b.await("ImageMissing on Pod/db")
		b.ask(t, `document.querySelectorAll("details").forEach((d) => d.open = true)`)
		for mode, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(20, 23, 28)"} {
			_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: mode}}})
			require.NoError(t, err)
			require.Equal(t, background, b.ask(t, "getComputedStyle(document.body).backgroundColor"))
			require.Equal(t, "true", b.ask(t, leastContrast+" >= 4.5"), mode)
		}
		require.Equal(t, "360", b.ask(t, "document.documentElement.scrollWidth"))
		require.Empty(t, b.ask(t, `[...document.querySelectorAll(".figure, .tiles b")].filter((e) => e.getClientRects().length > 1).map((e) => e.innerText)`), "these wrap")
		require.Equal(t, "null", b.ask(t, `document.getElementById("injected")`))
	}
}
