package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/podsteward/podsteward/internal/publish/notify"
)

// An Inbox is a webhook, for the operator and for Alertmanager.
type Inbox struct {
	URL string

	mu      sync.Mutex
	answer  func(http.ResponseWriter, *http.Request) bool
	notices []notify.Message
	alerts  []Alert
}

// Alert is one that Alertmanager has routed.
type Alert struct {
	Receiver, Status    string
	Labels, Annotations map[string]string
}

// NewInbox serves on an address of this host until the context ends. The operator is to post to /notices.
func NewInbox(ctx context.Context, host string) (*Inbox, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", host+":0")
	if err != nil {
		return nil, err
	}
	inbox := &Inbox{URL: "http://" + listener.Addr().String()}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /notices", inbox.takeNotice)
	mux.HandleFunc("POST /alerts/{replica}", inbox.takeAlerts)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // It ends by being closed.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return inbox, nil
}

// Intercept has a function answer the operator. It reports whether it has, and then the notice does not count.
func (i *Inbox) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.answer = answer
}

func (i *Inbox) takeNotice(w http.ResponseWriter, r *http.Request) {
	var notice notify.Message
	err := json.NewDecoder(r.Body).Decode(&notice)
	i.mu.Lock()
	answer := i.answer
	i.mu.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if answered := answer != nil && answer(w, r); !answered {
		i.mu.Lock()
		defer i.mu.Unlock()
		i.notices = append(i.notices, notice)
	}
}

func (i *Inbox) takeAlerts(w http.ResponseWriter, r *http.Request) {
	var group struct {
		Receiver string
		Alerts   []Alert
	}
	if err := json.NewDecoder(r.Body).Decode(&group); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, alert := range group.Alerts {
		alert.Receiver = r.PathValue("replica") + "/" + group.Receiver
		i.alerts = append(i.alerts, alert)
	}
}

// Notices returns those about some namespaces, in order.
func (i *Inbox) Notices(namespaces ...string) []notify.Message {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(i.notices), func(n notify.Message) bool { return !slices.Contains(namespaces, n.Incident.Namespace) })
}

// Told gives those as "status cause object".
func (i *Inbox) Told(namespaces ...string) (told []string) {
	for _, n := range i.Notices(namespaces...) {
		told = append(told, fmt.Sprint(n.Status, " ", n.Incident.Cause, " ", n.Incident.Object))
	}
	return told
}

// Alerts returns those about some namespaces, in order.
func (i *Inbox) Alerts(namespaces ...string) []Alert {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(i.alerts), func(a Alert) bool { return !slices.Contains(namespaces, a.Labels["namespace"]) })
}

// Routed gives those as "replica/receiver status cause", sorted.
func (i *Inbox) Routed(namespaces ...string) (routed []string) {
	for _, a := range i.Alerts(namespaces...) {
		routed = append(routed, a.Receiver+" "+a.Status+" "+a.Labels["cause"])
	}
	return slices.Sorted(slices.Values(routed))
}

const routes = `
route:
  {receiver: platform, group_by: [id], group_wait: 0s, group_interval: 1s, routes: [{matchers: [team="storage"], receiver: storage}]}
receivers:
  - {name: platform, webhook_configs: [{url: "%[1]s"}]}
  - {name: storage, webhook_configs: [{url: "%[1]s"}]}
`

const alertmanager = "prometheus-alertmanager"

// HasAlertmanager reports whether Debian's package is installed. In CI it has to be.
func HasAlertmanager() bool {
	_, err := exec.LookPath(alertmanager)
	return err == nil || os.Getenv("CI") != ""
}

// NeedAlertmanager skips a test without it.
func NeedAlertmanager(t testing.TB) {
	t.Helper()
	if !HasAlertmanager() {
		t.Skip(alertmanager + " is not installed")
	}
}

// StartAlertmanager runs the real one until stop is called. It routes the team storage to a receiver of that name, and the
// rest to platform. Replicas do not know of each other, so each tells the inbox.
func (i *Inbox) StartAlertmanager(address, replica string) (stop func(), err error) {
	folder, err := os.MkdirTemp("", "alertmanager")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	config := filepath.Join(folder, "config.yaml")
	//nolint:gosec // The tests name the address.
	cmd := exec.CommandContext(ctx, alertmanager, "--config.file="+config, "--storage.path="+folder, "--web.listen-address="+address, "--cluster.listen-address=", "--log.level=warn")
	cmd.Stderr = os.Stderr
	err = errors.Join(os.WriteFile(config, fmt.Appendf(nil, routes, i.URL+"/alerts/"+replica), 0o600), cmd.Start())
	return func() { cancel(); _, _ = cmd.Wait(), os.RemoveAll(folder) }, err
}
