package operator

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podsteward/podsteward/internal/check/kuberhealthy"
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/controller/repair"
	"github.com/podsteward/podsteward/internal/diagnose"
)

// The names of the objects that the chart makes for the operator.
const (
	name       = "podsteward"
	secretName = "podsteward-webhook-tls"
	ledgerName = "podsteward-repair"
	hasherName = "podsteward-reload-key"
)

const (
	minCertificateLifetime             = 10 * time.Second
	minLeaseDuration, maxLeaseDuration = 3 * time.Second, 5 * time.Minute
)

// Options are the operator's settings.
type Options struct {
	// Version is the program's, and has no flag.
	Version string

	Namespace              string
	ExemptNamespaces       []string
	LeaderElection         bool
	LeaseDuration          time.Duration
	WebhookAddress         string
	WebhookURL             string
	MetricsAddress         string
	HealthAddress          string
	ProfileAddress         string
	ShutdownDelay          time.Duration
	CertificateLifetime    time.Duration
	PresetsEnabled         bool
	RequiresAnnotation     bool
	RepairEnabled          bool
	Repair                 repair.Options
	Reload                 ReloadOptions
	DiagnosisEnabled       bool
	DiagnosisLogs          bool
	DiagnosisResources     []string
	StuckFor               time.Duration
	HooksEnabled           bool
	Checks                 CheckOptions
	OwnerGuard             OwnerGuardOptions
	RetentionEnabled       bool
	RetentionPodsPerMinute int
	Notify                 NotifyOptions
}

// ReloadOptions are the settings for restarts after a change to a ConfigMap or Secret.
type ReloadOptions struct {
	Enabled, AsReloader bool
	SecretNamespaces    []string
}

// OwnerGuardOptions are the settings of the webhook for owner references.
type OwnerGuardOptions struct {
	Enabled, Refuse bool
	Resources       []string
}

// CheckOptions are the settings for synthetic checks.
type CheckOptions struct {
	Enabled                        bool
	Address, ReportURL, ProbeImage string
	Format                         kuberhealthy.Format
	ErrorLabelLength               int
	Own                            []string
}

// AddFlags binds the options to flags, and sets their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Namespace, "namespace", os.Getenv("POD_NAMESPACE"), "The operator's own namespace (default $POD_NAMESPACE)")
	flags.StringSliceVar(&o.ExemptNamespaces, "exempt-namespaces", nil, "Namespaces to stay out of, besides kube-system and the operator's own")
	flags.BoolVar(&o.LeaderElection, "leader-elect", true, "Elect a leader; turn it off only for a single replica")
	flags.DurationVar(&o.LeaseDuration, "leader-elect-lease-duration", 15*time.Second, "How long the others wait for a leader that has stopped; one that cannot renew for two thirds of this exits")
	flags.StringVar(&o.WebhookAddress, "webhook-bind-address", ":9443", "The address for the webhooks")
	flags.StringVar(&o.WebhookURL, "webhook-url", "", "The https URL at which the API server finds the webhooks, when running outside the cluster")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8080", "The address for /metrics, or 0 for none")
	flags.StringVar(&o.HealthAddress, "health-probe-bind-address", ":8081", "The address for /healthz and /readyz")
	flags.StringVar(&o.ProfileAddress, "pprof-bind-address", "", "The address for Go's profiles under /debug/pprof, or none")
	flags.DurationVar(&o.ShutdownDelay, "shutdown-delay", 0, "How long to go on after SIGTERM, while calls move to the other replicas")
	flags.DurationVar(&o.CertificateLifetime, "certificate-lifetime", 365*24*time.Hour, "How long a webhook certificate lasts; it is replaced after two thirds of that")

	flags.BoolVar(&o.PresetsEnabled, "presets", true, "Inject presets; with false, repair is off too")
	flags.BoolVar(&o.RequiresAnnotation, "requires-annotation", true, "Have the API server look at every pod for podsteward.io/requires, and fail closed for those that have it")
	flags.BoolVar(&o.RepairEnabled, "repair", true, "Replace pods that are out of date, as their presets ask")
	flags.BoolVar(&o.Repair.DryRun, "repair-dry-run", false, "Only report in Events what repair would do")
	flags.DurationVar(&o.Repair.FailingAfter, "repair-failing-after", 5*time.Minute, "How long a pod may be unready or in init before it counts as failing")
	flags.DurationVar(&o.Repair.OwnerInterval, "repair-owner-interval", 10*time.Second, "The least time between two removals from one workload")
	flags.IntVar(&o.Repair.PodsPerMinute, "repair-pods-per-minute", 20, "The most pods to remove in any minute, in the whole cluster")
	flags.IntVar(&o.Repair.ConcurrentRollouts, "repair-concurrent-rollouts", 2, "The most rollouts to have under way at once")
	flags.DurationVar(&o.Repair.SettleFor, "repair-settle-for", 30*time.Second, "How long a workload must stay available for its rollout to be complete")

	flags.BoolVar(&o.Reload.Enabled, "reload", true, "Restart the workloads that ask for it when their ConfigMaps or Secrets change; it takes repair")
	flags.StringSliceVar(&o.Reload.SecretNamespaces, "reload-secret-namespaces", nil, "The namespaces whose Secrets are read for that")
	flags.BoolVar(&o.Reload.AsReloader, "reload-reloader-annotations", false, "Honour the annotations of Stakater's Reloader too")

	flags.BoolVar(&o.DiagnosisEnabled, "diagnosis", true, "Report stuck pods in PodWatches, metrics and Events")
	flags.DurationVar(&o.StuckFor, "stuck-for", diagnose.DefaultStuckFor, "How long a trouble must last to be in the metrics and get an Event")
	flags.BoolVar(&o.DiagnosisLogs, "diagnosis-logs", false, "Read logs to find the roots of stuck pods, and quote them in PodWatches and Events")
	flags.StringSliceVar(&o.DiagnosisResources, "diagnosis-custom-resources", nil, "The custom resources to read for roots, such as certificates.cert-manager.io")

	flags.BoolVar(&o.HooksEnabled, "hooks", true, "Hold the rollouts of Deployments and StatefulSets that have hooks, and run those")

	o.Checks.Format = kuberhealthy.V2
	flags.BoolVar(&o.Checks.Enabled, "checks", true, "Run SyntheticChecks")
	flags.StringVar(&o.Checks.Address, "checks-bind-address", ":8082", "The address for the reports of checkers, and the status page")
	flags.StringVar(&o.Checks.ReportURL, "checks-report-url", "", "Where checkers report, if not at the operator's Service")
	flags.StringVar(&o.Checks.ProbeImage, "probe-image", name, "The image of the built-in probes, which is the operator's own")
	flags.Var(&o.Checks.Format, "kuberhealthy-format", "The form of the status page and of the kuberhealthy_* metrics: v2 or v3")
	flags.IntVar(&o.Checks.ErrorLabelLength, "kuberhealthy-error-label-length", 256, "The longest error label of kuberhealthy_check, or 0 for none")
	flags.StringArrayVar(&o.Checks.Own, "own-check", nil, "A check to create in the operator's namespace, as NAME=SPEC")

	flags.BoolVar(&o.OwnerGuard.Enabled, "owner-guard", true, "Check owner references as they are written")
	flags.BoolVar(&o.OwnerGuard.Refuse, "owner-guard-refuse", false, "Refuse a faulty owner reference, instead of warning of it")
	flags.StringSliceVar(&o.OwnerGuard.Resources, "owner-guard-resources", []string{
		"pods", "services", "configmaps", "replicationcontrollers", "deployments.apps", "replicasets.apps", "statefulsets.apps", "daemonsets.apps",
		"jobs.batch", "cronjobs.batch",
	}, "The resources whose owner references are checked")
	flags.BoolVar(&o.RetentionEnabled, "retention", true, "Remove finished pods, as PodRetentions ask")
	flags.IntVar(&o.RetentionPodsPerMinute, "retention-pods-per-minute", 120, "The rate at which finished pods are removed, in the whole cluster")
	o.Notify.addFlags(flags)
}

func (o *Options) validate() error {
	if o.Namespace == "" {
		return errors.New("set --namespace or POD_NAMESPACE to the operator's own namespace")
	}
	for _, namespace := range append(o.exempt(), o.Reload.SecretNamespaces...) {
		if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
			return fmt.Errorf("%q is not a namespace: %s", namespace, strings.Join(problems, "; "))
		}
	}
	if o.CertificateLifetime < minCertificateLifetime {
		return fmt.Errorf("--certificate-lifetime must be at least %s", minCertificateLifetime)
	}
	if o.LeaseDuration < minLeaseDuration || o.LeaseDuration > maxLeaseDuration || o.LeaseDuration%time.Second != 0 {
		return fmt.Errorf("--leader-elect-lease-duration must be whole seconds, from %s to %s", minLeaseDuration, maxLeaseDuration)
	}
	if r := o.Repair; r.FailingAfter <= 0 || r.OwnerInterval <= 0 || r.PodsPerMinute <= 0 || r.ConcurrentRollouts <= 0 {
		return errors.New("the --repair-* limits and durations must be above zero; to stop repairs, use --repair=false")
	}
	if o.RetentionPodsPerMinute <= 0 {
		return errors.New("--retention-pods-per-minute must be above zero; to stop removals, use --retention=false")
	}
	if o.StuckFor < 0 {
		return errors.New("--stuck-for cannot be negative")
	}
	for _, resource := range o.DiagnosisResources {
		if len(validation.IsDNS1123Subdomain(resource)) > 0 || strings.Count(resource, ".") < 2 {
			return fmt.Errorf("--diagnosis-custom-resources takes names such as certificates.cert-manager.io, not %q", resource)
		}
	}
	return o.Notify.validate()
}

// exempt always has the operator's own namespace, so that its pods never wait for its webhook.
func (o *Options) exempt() []string {
	return slices.Compact(slices.Sorted(slices.Values(append([]string{o.Namespace, metav1.NamespaceSystem}, o.ExemptNamespaces...))))
}

func (o *Options) endpoint() (registration.Endpoint, error) {
	endpoint := registration.Endpoint{Namespace: o.Namespace, Service: name}
	if o.WebhookURL == "" {
		return endpoint, nil
	}
	parsed, err := url.Parse(o.WebhookURL)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" {
		return endpoint, fmt.Errorf("--webhook-url must be an https URL, not %q", o.WebhookURL)
	}
	endpoint.URL = parsed
	return endpoint, nil
}

// watchesPods reports whether a job is on that needs to know every pod and its owners.
func (o *Options) watchesPods() bool {
	return o.PresetsEnabled || o.DiagnosisEnabled || o.RetentionEnabled
}
