package operator

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/spf13/pflag"

	incidentcontroller "github.com/podsteward/podsteward/internal/controller/incident"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/publish/notify"
)

// NotifyOptions are the settings for incidents and their notices.
type NotifyOptions struct {
	incident.Policy
	Alertmanager, Webhook notify.Endpoint
	Watchdog              bool
	Labels                []string
	Cluster, Page         string
}

func (o *NotifyOptions) addFlags(flags *pflag.FlagSet) {
	const files = "A folder with its url, token, username, password or ca.crt"
	flags.StringVar(&o.Alertmanager.URL, "notify-alertmanager-url", "", "Send incidents to this Alertmanager, at each address of its host; separate several with commas")
	flags.StringVar(&o.Alertmanager.Folder, "notify-alertmanager-dir", "", files)
	flags.BoolVar(&o.Watchdog, "notify-alertmanager-watchdog", false, "Also send it an alert that fires for as long as the operator works")
	flags.StringVar(&o.Webhook.URL, "notify-webhook-url", "", "Post a notice of each incident here, as JSON with a text for Slack")
	flags.StringVar(&o.Webhook.Folder, "notify-webhook-dir", "", files)
	flags.StringSliceVar(&o.Labels, "notify-labels", []string{"team"}, "The labels of workloads and namespaces that incidents get")
	flags.BoolVar(&o.LogLines, "notify-log-lines", false, "Let notices quote logs")
	flags.DurationVar(&o.ResolveAfter, "notify-resolve-after", time.Minute, "How long all must be well for an incident to end")
	flags.StringVar(&o.Cluster, "notify-cluster", "", "The cluster's name in notices")
	flags.StringVar(&o.Page, "notify-page-url", "http://127.0.0.1:8411", "Where those who get notices run podsteward ui")
}

func (o *NotifyOptions) validate() error {
	if err := incident.CheckKeys(o.Labels); err != nil {
		return fmt.Errorf("--notify-labels: %w", err)
	}
	if o.ResolveAfter < 0 {
		return errors.New("--notify-resolve-after cannot be negative")
	}
	if page, err := url.Parse(o.Page); err != nil || page.Host == "" {
		return fmt.Errorf("--notify-page-url must be a URL, not %q", o.Page)
	}
	return nil
}

// addNotices is for the metric too, so it needs no receiver.
func (s *shared) addNotices() error {
	o := s.Notify
	c := &incidentcontroller.Controller{
		Policy: o.Policy, Namespace: s.Namespace, Labels: o.Labels, Client: s.manager.GetClient(), Live: s.manager.GetAPIReader(), Clock: s.clock, Reports: s.reports,
	}
	site := notify.Site{Cluster: o.Cluster, Page: o.Page, Clock: s.clock}
	if o.Alertmanager.IsSet() {
		c.Receivers = append(c.Receivers, &notify.Alertmanager{Endpoint: o.Alertmanager, Site: site, Watchdog: o.Watchdog, LookUp: net.DefaultResolver.LookupNetIP})
	}
	if o.Webhook.IsSet() {
		c.Receivers = append(c.Receivers, &notify.Webhook{Endpoint: o.Webhook, Site: site})
	}
	watch := func(on bool, kinds []incidentcontroller.Kind) {
		if on {
			c.Kinds = append(c.Kinds, kinds...)
		}
	}
	watch(s.Checks.Enabled, incidentcontroller.Checks)
	watch(s.HooksEnabled, incidentcontroller.Hooks)
	watch(s.PresetsEnabled, incidentcontroller.Presets)
	watch(s.PresetsEnabled && s.RepairEnabled && s.Reload.Enabled, incidentcontroller.Reloads)
	if !s.DiagnosisEnabled {
		s.reports.Await(nil)
	}
	return c.Register(s.manager)
}
