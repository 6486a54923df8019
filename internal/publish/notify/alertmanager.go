package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/podsteward/podsteward/internal/incident"
)

const (
	alertName    = "PodstewardIncident"
	watchdogName = "PodstewardWatchdog"
	// An alert lasts long after it was last sent, so that an operator which has died resolves nothing. The watchdog does
	// not: its end is what tells of that.
	alertLasts, watchdogLasts = 24 * time.Hour, 4 * time.Minute
	// clockSlack dates an end back. To an Alertmanager whose clock is behind, one at this moment would be no end.
	clockSlack = 30 * time.Second

	alertmanagerTimeout = 5 * time.Second
)

// Alertmanager gets all open incidents each time, at each of its replicas. They drop what they have already.
type Alertmanager struct {
	Endpoint
	Site
	Watchdog bool
	// LookUp is net.Resolver's LookupNetIP.
	LookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Name implements Receiver.
func (*Alertmanager) Name() string { return "alertmanager" }

// An alert is as the v2 API takes it.
type alert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt"`
	EndsAt       time.Time         `json:"endsAt"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

func (a *Alertmanager) named(name string, labels map[string]string) map[string]string {
	if labels["alertname"] = name; a.Cluster != "" {
		labels["cluster"] = a.Cluster
	}
	return labels
}

func (a *Alertmanager) alertOf(i incident.Incident, ends time.Time) alert {
	annotations := map[string]string{
		"summary": i.Summary(), "message": i.Message, "fix": i.Fix, "certainty": i.Certainty, "changed": i.Changed, "affects": i.Whom(),
		"command": i.Command, "page": a.pageOf(&i), "evidence": strings.Join(i.Evidence, "\n"),
		// Most templates show only this and the summary.
		"description": strings.Join(lines(&i, plain), "\n"),
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	starts := slices.MinFunc([]time.Time{i.Since, ends}, time.Time.Compare)
	return alert{Labels: a.named(alertName, i.RoutingLabels()), Annotations: annotations, StartsAt: starts, EndsAt: ends, GeneratorURL: a.pageOf(&i)}
}

func (a *Alertmanager) alerts(notices []incident.Notice, open []incident.Incident) []alert {
	now, alerts := a.Clock.Now(), []alert{}
	for _, n := range notices {
		if n.Status == incident.Escalated {
			// Other labels make another alert.
			n.Incident.Severity = incident.Warning
		}
		reopened := slices.ContainsFunc(open, func(i incident.Incident) bool {
			return i.ID == n.Incident.ID && maps.Equal(i.RoutingLabels(), n.Incident.RoutingLabels())
		})
		if n.Status != incident.Firing && !reopened {
			alerts = append(alerts, a.alertOf(n.Incident, slices.MinFunc([]time.Time{n.Time, now.Add(-clockSlack)}, time.Time.Compare)))
		}
	}
	for _, i := range open {
		alerts = append(alerts, a.alertOf(i, now.Add(alertLasts)))
	}
	if a.Watchdog {
		alerts = append(alerts, alert{
			Labels: a.named(watchdogName, map[string]string{"severity": "none"}), StartsAt: now, EndsAt: now.Add(watchdogLasts),
			Annotations: map[string]string{"summary": "This fires for as long as podsteward can send notices."},
		})
	}
	return alerts
}

// Send implements Receiver. The notices are done once every replica has them.
func (a *Alertmanager) Send(ctx context.Context, notices []incident.Notice, open []incident.Incident) incident.Attempt {
	t, err := a.read()
	if err != nil {
		return failed(err)
	}
	body, err := json.Marshal(a.alerts(notices, open))
	if err != nil {
		return failed(err)
	}
	err = each(strings.Split(t.url, ","), func(address string) error {
		base, err := parse(address)
		if err != nil {
			return err
		}
		base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), alertsPath) + alertsPath
		replicas, err := a.replicasOf(ctx, base)
		return errors.Join(err, each(replicas, func(replica string) error {
			if err := t.post(ctx, request{to: base, via: replica, body: body, timeout: alertmanagerTimeout}, a.Clock); err != nil {
				return fmt.Errorf("%s: %w", cmp.Or(replica, base.Host), err)
			}
			return nil
		}))
	})
	if err != nil {
		return failed(err)
	}
	return incident.Attempt{Done: len(notices)}
}

const alertsPath = "/api/v2/alerts"

// replicasOf returns every address of the host, of one family. Behind a proxy, there is one, which is empty.
func (a *Alertmanager) replicasOf(ctx context.Context, base *url.URL) ([]string, error) {
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: base}); proxy != nil {
		return []string{""}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, alertmanagerTimeout)
	defer cancel()
	addresses, err := a.LookUp(ctx, "ip", base.Hostname())
	slices.SortFunc(addresses, func(a, b netip.Addr) int { return a.Unmap().Compare(b.Unmap()) })
	var replicas []string
	for _, address := range addresses {
		if address.Unmap().Is4() == addresses[0].Unmap().Is4() {
			replicas = append(replicas, net.JoinHostPort(address.Unmap().String(), cmp.Or(base.Port(), map[string]string{"http": "80", "https": "443"}[base.Scheme])))
		}
	}
	return replicas, err
}

// each calls a function for all side by side, so that one which hangs keeps nothing from the others.
func each(all []string, call func(string) error) error {
	errs := make([]error, len(all))
	var calls sync.WaitGroup
	for i, one := range all {
		calls.Go(func() { errs[i] = call(one) })
	}
	calls.Wait()
	return errors.Join(errs...)
}
