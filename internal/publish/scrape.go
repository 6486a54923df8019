package publish

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Scrape takes the series that are worked out from a cache at each scrape, and so can never be left behind.
type Scrape chan<- prometheus.Metric

func (out Scrape) gauge(name, help string, value float64, labels prometheus.Labels) {
	out.add(name, help, prometheus.GaugeValue, value, labels)
}

func (out Scrape) counter(name, help string, value float64, labels prometheus.Labels) {
	out.add(name, help, prometheus.CounterValue, value, labels)
}

func (out Scrape) add(name, help string, kind prometheus.ValueType, value float64, labels prometheus.Labels) {
	// A label that is not UTF-8 costs its own series, and not the scrape.
	if metric, err := prometheus.NewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, value); err == nil {
		out <- metric
	}
}

// flag is 1 or 0.
func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Collector is a runnable that has its series in a registry for as long as it runs, on every replica.
type Collector struct {
	Name   string
	Series func(Scrape)
}

// Describe gives only a name by which to unregister it. The series and their labels are not known beforehand.
func (c *Collector) Describe(out chan<- *prometheus.Desc) {
	out <- prometheus.NewDesc(c.Name, c.Name, nil, nil)
}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(out chan<- prometheus.Metric) { c.Series(out) }

// NeedLeaderElection is false.
func (*Collector) NeedLeaderElection() bool { return false }

// Start blocks until the context ends.
func (c *Collector) Start(ctx context.Context) error {
	if err := metrics.Registry.Register(c); err != nil {
		return err
	}
	defer metrics.Registry.Unregister(c)
	<-ctx.Done()
	return nil
}
