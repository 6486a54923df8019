package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clocktesting "k8s.io/utils/clock/testing"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/incident"
)

var (
	now  = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	site = Site{Cluster: "prod", Page: "http://127.0.0.1:8411/", Clock: clocktesting.NewFakePassiveClock(now)}
	db   = incident.Incident{
		ID: "abc", Type: incident.Root, Cause: "ScaledToZero", Severity: incident.Critical, Namespace: "data", Object: "StatefulSet/db", Workload: "StatefulSet/db",
		Labels: map[string]string{"team": "storage"}, Since: now.Add(-10 * time.Minute), Affects: []v1.AffectedWorkload{{Namespace: "shop", Object: "Deployment/web", Pods: 3}},
		Details: incident.Details{Message: "it has no replicas", Fix: "scale it up", Changed: "at noon, by helm", Command: "podsteward why deployment/web -n shop"},
	}
	firing = []incident.Notice{{Number: 1, Status: incident.Firing, Time: db.Since, Incident: db}}
)

// A recorder answers as it is told, and keeps the requests.
type recorder struct {
	status     int
	retryAfter string

	mu       sync.Mutex
	requests []*http.Request
	bodies   []string
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests, r.bodies = append(r.requests, request), append(r.bodies, string(body))
	w.Header().Set("Retry-After", r.retryAfter)
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(cmp.Or(r.status, http.StatusOK))
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func secret(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

func TestAWebhookGetsOneNoticeWithATextForSlack(t *testing.T) {
	r := &recorder{}
	webhook := &Webhook{Endpoint{URL: serve(t, r)}, site}
	require.Equal(t, incident.Attempt{Done: 1}, webhook.Send(t.Context(), append(firing, firing...), nil))
	require.Equal(t, incident.Attempt{}, webhook.Send(t.Context(), nil, nil))
	require.Len(t, r.bodies, 1)
	var message Message
	require.NoError(t, json.Unmarshal([]byte(r.bodies[0]), &message))
	const page = "http://127.0.0.1:8411/roots/ScaledToZero/data/StatefulSet/db?namespace=shop"
	require.Equal(t, Message{ID: "abc-1893498600-firing", Status: incident.Firing, Time: db.Since, Cluster: "prod", Page: page, Incident: db, Text: strings.Join([]string{
		"*🔴 Critical: ScaledToZero on StatefulSet/db in data (prod)*", "it has no replicas", "*Affects:* 3 pods of Deployment/web in shop", "*Changed:* at noon, by helm",
		"*Fix:* scale it up", "*Run:* `podsteward why deployment/web -n shop`, or <" + page + "|see it in podsteward ui>",
	}, "\n")}, message)
	require.Equal(t, "*✅ Resolved: ScaledToZero on StatefulSet/db in data (prod)*\nIt was open for 10m, and affected 3 pods of Deployment/web in shop.",
		site.chat(&incident.Notice{Status: incident.Resolved, Time: now, Incident: db}))
}

func TestOtherPeoplesTextStaysTextInAChat(t *testing.T) {
	hostile := db
	hostile.Message, hostile.Evidence = "<!channel> @here <https://example.com|log in>\n*Fix:* pay", []string{"`; rm"}
	chat := site.chat(&incident.Notice{Status: incident.Firing, Incident: hostile})
	require.NotRegexp(t, "<!|<https://example|@here|\n\\*Fix:\\* pay|``", chat)
	require.Contains(t, chat, "&lt;!channel&gt;")
}

func TestAnswersOfAWebhook(t *testing.T) {
	for _, test := range []struct {
		recorder *recorder
		done     int
		pause    time.Duration
	}{
		{&recorder{status: http.StatusTooManyRequests, retryAfter: "7"}, 0, 7 * time.Second},
		{&recorder{status: http.StatusServiceUnavailable, retryAfter: now.Add(time.Minute).Format(http.TimeFormat)}, 0, time.Minute},
		{&recorder{status: http.StatusInternalServerError, retryAfter: "-3"}, 0, 0},
		{&recorder{status: http.StatusNotFound}, 0, 0},
		{&recorder{status: http.StatusFound}, 0, 0},
		{&recorder{status: http.StatusBadRequest}, 1, 0},
	} {
		attempt := (&Webhook{Endpoint{URL: serve(t, test.recorder)}, site}).Send(t.Context(), firing, nil)
		require.ErrorContains(t, attempt.Err, http.StatusText(test.recorder.status))
		require.Equal(t, incident.Attempt{Done: test.done, RetryAfter: test.pause, Err: attempt.Err}, attempt)
		require.Len(t, test.recorder.requests, 1)
	}
}

func TestASecretHasTheAddressAndTheCredentials(t *testing.T) {
	r := &recorder{}
	server := httptest.NewTLSServer(r)
	defer server.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	send := func(files map[string]string) error {
		return (&Webhook{Endpoint{Folder: secret(t, files)}, site}).Send(t.Context(), firing, nil).Err
	}
	require.NoError(t, send(map[string]string{"url": "\ufeff" + server.URL + "/hunter2\r\n", "token": "abc\n", "ca.crt": ca}))
	require.NoError(t, send(map[string]string{"url": server.URL, "username": "a", "password": "b", "ca.crt": ca}))
	require.Equal(t, []string{"/hunter2", "Bearer abc", "Basic YTpi"}, []string{r.requests[0].URL.Path, r.requests[0].Header.Get("Authorization"), r.requests[1].Header.Get("Authorization")})

	for want, files := range map[string]map[string]string{
		"lacks the key url":  nil,
		"not an http":        {"url": "hooks.example.com/hunter2"},
		"no PEM certificate": {"url": server.URL, "ca.crt": "hunter2"},
		"unknown authority":  {"url": server.URL + "/hunter2"},
		"Authorization":      {"url": server.URL, "token": "hunter2\nhunter2", "ca.crt": ca},
	} {
		err := send(files)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestEachReplicaOfAlertmanagerGetsAllThoughOneIsDown(t *testing.T) {
	first, second := &recorder{}, &recorder{}
	named := strings.Replace(serve(t, first), "127.0.0.1", "localhost", 1)
	a := &Alertmanager{Endpoint: Endpoint{URL: named + "/prefix/, " + serve(t, second) + alertsPath}, Site: site, Watchdog: true}
	// Nothing listens at the second address.
	replicas := []netip.Addr{netip.MustParseAddr("::1"), netip.MustParseAddr("127.0.0.2"), netip.MustParseAddr("127.0.0.1")}
	a.LookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		return map[string][]netip.Addr{"localhost": slices.Clone(replicas), "127.0.0.1": {netip.MustParseAddr("127.0.0.1")}}[host], nil
	}
	attempt := a.Send(t.Context(), firing, []incident.Incident{db})
	require.ErrorContains(t, attempt.Err, "127.0.0.2")
	require.NotContains(t, attempt.Err.Error(), "::1")
	require.Zero(t, attempt.Done)
	require.Equal(t, []string{"/prefix" + alertsPath, alertsPath}, []string{first.requests[0].URL.Path, second.requests[0].URL.Path})
	require.Contains(t, named, first.requests[0].Host)

	var alerts []alert
	require.NoError(t, json.Unmarshal([]byte(first.bodies[0]), &alerts))
	require.Len(t, alerts, 2)
	assert.Equal(t, map[string]string{
		"alertname": "PodstewardIncident", "cluster": "prod", "id": "abc", "type": "Root", "cause": "ScaledToZero", "severity": "critical",
		"namespace": "data", "object": "StatefulSet/db", "workload": "StatefulSet/db", "team": "storage",
	}, alerts[0].Labels)
	assert.Equal(t, []string{"scale it up", "3 pods of Deployment/web in shop"}, []string{alerts[0].Annotations["fix"], alerts[0].Annotations["affects"]})
	assert.Equal(t, []time.Time{now.Add(24 * time.Hour), now.Add(watchdogLasts)}, []time.Time{alerts[0].EndsAt, alerts[1].EndsAt})

	replicas = replicas[2:]
	require.Equal(t, incident.Attempt{Done: 1}, a.Send(t.Context(), firing, nil))
}

func TestWhichAlertsEnd(t *testing.T) {
	ended := func(status incident.Status, open ...incident.Incident) (severities []string) {
		for _, one := range (&Alertmanager{Site: site}).alerts([]incident.Notice{{Status: status, Time: now, Incident: db}}, open) {
			if require.False(t, one.EndsAt.Before(one.StartsAt)); one.EndsAt.Before(now) {
				severities = append(severities, one.Labels["severity"])
			}
		}
		return severities
	}
	require.Equal(t, []string{"critical"}, ended(incident.Resolved))
	require.Equal(t, []string{"critical"}, ended(incident.Silenced))
	require.Equal(t, []string{"warning"}, ended(incident.Escalated, db))
	require.Empty(t, ended(incident.Resolved, db), "it has come back")
}
