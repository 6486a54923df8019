package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// probeSpec is Prometheus Operator's. What is only looked at to say that it is there stays raw.
type probeSpec struct {
	Module        string `json:"module"`
	Interval      string `json:"interval"`
	ScrapeTimeout string `json:"scrapeTimeout"`
	Prober        struct {
		URL      string `json:"url"`
		Scheme   string `json:"scheme"`
		Path     string `json:"path"`
		ProxyURL string `json:"proxyUrl"`
	} `json:"prober"`
	Targets struct {
		StaticConfig struct {
			Static            []string          `json:"static"`
			Labels            map[string]string `json:"labels"`
			RelabelingConfigs []json.RawMessage `json:"relabelingConfigs"`
		} `json:"staticConfig"`
		Ingress json.RawMessage `json:"ingress"`
	} `json:"targets"`
	Params            []json.RawMessage `json:"params"`
	MetricRelabelings []json.RawMessage `json:"metricRelabelings"`
}

// scrapeFields are about how Prometheus gets and keeps the exporter's metrics, and not about the target.
var scrapeFields = []string{
	"jobName", "tlsConfig", "bearerTokenSecret", "basicAuth", "oauth2", "authorization", "sampleLimit", "targetLimit", "labelLimit",
	"labelNameLengthLimit", "labelValueLengthLimit", "keepDroppedTargets", "scrapeClass", "scrapeProtocols", "fallbackScrapeProtocol",
	"scrapeClassicHistograms", "scrapeNativeHistograms", "nativeHistogramBucketLimit", "nativeHistogramMinBucketFactor",
	"convertClassicHistogramsToNHCB", "enableHttp2", "followRedirects",
}

const (
	// These are Prometheus Operator's, unless its Prometheus says otherwise.
	scrapeInterval, scrapeTimeout = 30 * time.Second, 10 * time.Second
	keepProbe                     = "; the Probe is not converted, so keep the exporter for it"
)

func prometheusProbe(c *conversion) error {
	var object struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        json.RawMessage `json:"metadata"`
		Spec            probeSpec       `json:"spec"`
		Status          json.RawMessage `json:"status"`
	}
	unknown, corrections, err := c.source.DecodeLoosely(&object)
	if err != nil {
		return err
	}
	from := &object.Spec
	targets := from.Targets.StaticConfig.Static
	if path := from.Prober.Path; path != "" && path != "/probe" {
		c.lose("spec.prober.path", fmt.Sprintf("%q is not blackbox_exporter's", path)+keepProbe)
		return c.passThrough()
	}
	if len(targets) == 0 {
		c.lose("spec.targets", "only staticConfig has an equivalent; for Ingresses, list their URLs there, or use the services probe"+keepProbe)
		return c.passThrough()
	}
	m, err := c.blackboxModule(cmp.Or(from.Module, "http_2xx"))
	if err != nil {
		return err
	} else if m == nil {
		return c.passThrough()
	}
	for _, correction := range corrections {
		c.note("%s", correction)
	}
	from.account(c, unknown)

	spec := v1.SyntheticCheckSpec{
		Runner: v1.RunnerResident, Interval: c.promDuration("spec.interval", from.Interval, scrapeInterval),
		Timeout: c.promDuration("spec.scrapeTimeout", from.ScrapeTimeout, scrapeTimeout),
	}
	spec.Timeout.Duration = min(spec.Timeout.Duration, spec.Interval.Duration, c.promDuration(m.field("timeout"), m.Timeout, spec.Timeout.Duration).Duration)
	if spec.Timeout.Duration > check.NetworkTimeout {
		c.lose("spec.scrapeTimeout", "a probe waits for at most "+text.Duration(check.NetworkTimeout))
	}
	metadata, probeFor := from.metadata(c), m.translate(c)
	for i, target := range targets {
		if slices.Index(targets, target) < i {
			continue
		}
		if spec.Probe, err = probeFor(strings.TrimSpace(target)); err != nil {
			c.lose(fmt.Sprintf("spec.targets.staticConfig.static[%d]", i), err.Error()+", so it is left out")
			continue
		}
		converted := &v1.SyntheticCheck{ObjectMeta: *metadata.DeepCopy(), Spec: spec}
		if len(targets) > 1 {
			converted.Name = nameFor(metadata.Name, target)
		}
		if err := c.emit(check.Kind, converted); err != nil {
			return err
		}
	}
	return nil
}

// account says what becomes of each field that is not converted.
func (from *probeSpec) account(c *conversion, unknown []string) {
	var ofScrape []string
	for _, field := range unknown {
		if slices.Contains(scrapeFields, strings.TrimPrefix(field, "spec.")) {
			ofScrape = append(ofScrape, field)
		} else {
			c.lose(field, "it has no equivalent, so it is left out; correct it if it is misspelt")
		}
	}
	if from.Prober.ProxyURL != "" {
		ofScrape = append(ofScrape, "spec.prober.proxyUrl")
	}
	if len(ofScrape) > 0 {
		c.note("%s: left out, since that is for scraping the exporter and not for the target", strings.Join(ofScrape, ", "))
	}
	if len(from.Targets.Ingress) > 0 {
		c.note("spec.targets.ingress: left out; beside staticConfig, Prometheus Operator passes over it too")
	}
	if len(from.Params) > 0 {
		c.lose("spec.params", "left out; put what they tell the exporter in the probe itself")
	}
	const relabel = "left out; to relabel podsteward's own series, change its ServiceMonitor"
	if len(from.Targets.StaticConfig.RelabelingConfigs) > 0 {
		c.lose("spec.targets.staticConfig.relabelingConfigs", relabel)
	}
	if len(from.MetricRelabelings) > 0 {
		c.lose("spec.metricRelabelings", relabel)
	}
}

func (from *probeSpec) metadata(c *conversion) metav1.ObjectMeta {
	metadata, labels := c.metadata(), from.Targets.StaticConfig.Labels
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if len(validation.IsQualifiedName(name))+len(validation.IsValidLabelValue(labels[name])) > 0 {
			c.lose("spec.targets.staticConfig.labels."+name, "it cannot be a label in Kubernetes, so it is left out")
		} else {
			metav1.SetMetaDataLabel(&metadata, name, labels[name])
		}
	}
	if len(labels) > 0 {
		c.note("spec.targets.staticConfig.labels: they are on the check, and not on its series")
	}
	return metadata
}

func (c *conversion) promDuration(field, value string, otherwise time.Duration) *metav1.Duration {
	// Prometheus also has days and weeks.
	if parsed, err := model.ParseDuration(value); err == nil {
		value = time.Duration(parsed).String()
	}
	return c.duration(field, value, otherwise)
}

var (
	// aroundHost is all of a target but its host and path. The rest may hold a credential.
	aroundHost = regexp.MustCompile(`^[a-z]+://|^[^/]*@|[?#].*$`)
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
)

// nameFor goes by the target, so that adding one to the Probe renames no check.
func nameFor(probe, target string) string {
	place := aroundHost.ReplaceAllString(aroundHost.ReplaceAllString(strings.ToLower(target), ""), "")
	return podrun.Stem(probe+"-"+strings.Trim(notInName.ReplaceAllString(place, "-"), "-"), types.UID(probe+" "+target), 63)
}
