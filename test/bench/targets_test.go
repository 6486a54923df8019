package bench

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// limits are the targets: the most that figures may be, by "BENCHMARK UNIT". A miss fails nothing, since figures depend on the machine.
var limits = map[string]float64{
	"Installed/default of-exempt":                1.10,
	"Installed/no-match-conditions of-exempt":    1.03,
	"Shapes/bare-pods peak-MiB":                  90,
	"Shapes/statefulsets peak-MiB":               75,
	"Memory peak-MiB":                            60,
	"Memory follower-MiB":                        40,
	"Jobs/memory peak-MiB":                       130,
	"Scale/150000 peak-MiB":                      250,
	"Scale/150000 start-of-list":                 1.2,
	"Jobs/admission/1-client median-of-constant": 1.15,
	"Jobs/admission/1-client median-of-exempt":   1.10,
	"Jobs/hooks .*-median-ms":                    1000,
	"Jobs/stuck s-past-threshold":                30,
	"Jobs/stuck pod-requests":                    0,
	"Jobs/idle writes":                           0,
	"Jobs/checks/.* p99-ms":                      2000,
	"Reload added-MiB":                           20,
	"Resident/.* p99-ms":                         1000,
	"Resident/.* writes/check/minute":            1,
	"Resident/.* .*-of-exporter":                 1,
	"Page first-s":                               2,
	"Commands/.* of-kubectl-time":                1,
	"Commands/.* of-kubectl-memory":              0.25,
	"Roots/.* s":                                 10,
	"Roots/.* peak-MiB":                          200,
	"IfRestarted s":                              60,
}

// verdicts are printed when all benchmarks have ended.
var verdicts []string

// report prints a figure, in place of the time for each operation, and judges it if it has a target.
func report[N int | float64](b *testing.B, value N, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(value), unit)
	figure := strings.TrimPrefix(b.Name(), "Benchmark") + " " + unit
	for pattern, most := range limits {
		if regexp.MustCompile("^" + pattern + "$").MatchString(figure) {
			verdict := map[bool]string{true: "met", false: "MISSED"}[float64(value) <= most]
			verdicts = append(verdicts, fmt.Sprintf("%-6s %s: %.4g, where the target is %g", verdict, figure, float64(value), most))
		}
	}
}
