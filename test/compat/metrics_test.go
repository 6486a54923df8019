package compat

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	// Of the libraries' metrics, only the one that an alert of ours needs is promised.
	ourMetric   = `((?:podsteward|kuberhealthy)_\w+|leader_election_master_status)`
	metricType  = regexp.MustCompile(`(?m)^# TYPE ` + ourMetric + ` (\w+)$`)
	metricLine  = regexp.MustCompile(`(?m)^` + ourMetric + `\{(.*)\} `)
	metricLabel = regexp.MustCompile(`(\w+)="((?:[^"\\]|\\.)*)"`)
	// Queries choose by the values of these labels.
	enumeratedLabels = []string{"cause", "fault", "le", "outcome", "phase", "resolution", "result", "stage", "state", "status"}
)

func (in installation) testMetrics(t *testing.T, format string) {
	eventually(t, func(c *assert.CollectT) {
		var offered []string
		metrics := in.ask(c, "metrics GET /metrics", "").body
		for _, metric := range metricType.FindAllStringSubmatch(metrics, -1) {
			offered = append(offered, metric[1]+" "+metric[2])
		}
		for _, series := range metricLine.FindAllStringSubmatch(metrics, -1) {
			for _, label := range metricLabel.FindAllStringSubmatch(series[2], -1) {
				if slices.Contains(enumeratedLabels, label[1]) {
					offered = append(offered, series[1]+"{"+label[0]+"}")
				} else {
					offered = append(offered, series[1]+"{"+label[1]+"}")
				}
			}
		}
		requireOffered(c, "metrics-"+format+".txt", offered)
	})
}
