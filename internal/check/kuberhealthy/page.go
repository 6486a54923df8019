package kuberhealthy

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

type page[Detail any] struct {
	OK            bool
	Errors        []string
	CheckDetails  map[string]Detail
	JobDetails    map[string]Detail `json:",omitzero"`
	CurrentMaster string
	Metadata      map[string]string
}

// Both forms keep the key for the run's UUID, and leave it empty.
type detailV2 struct {
	OK               bool
	Errors           []string
	RunDuration      string
	Namespace        string
	Node             string
	LastRun          *metav1.Time `json:",omitempty"`
	AuthoritativePod string
	UUID             string `json:"uuid"`
}

type detailV3 struct {
	OK                  bool          `json:"ok"`
	Errors              []string      `json:"errors,omitempty"`
	RunDuration         time.Duration `json:"runDuration,omitempty"`
	Namespace           string        `json:"namespace"`
	CurrentUUID         string        `json:"currentUUID"`
	LastRunUnix         int64         `json:"lastRunUnix,omitempty"`
	LastOKUnix          int64         `json:"lastOKUnix,omitempty"`
	LastFailureUnix     int64         `json:"lastFailureUnix,omitempty"`
	SuccessCount        int64         `json:"successCount,omitempty"`
	FailureCount        int64         `json:"failureCount,omitempty"`
	ConsecutiveFailures int64         `json:"consecutiveFailures,omitempty"`
	NextRunUnix         int64         `json:"nextRunUnix,omitempty"`
	PodName             string        `json:"podName,omitempty"`
	TimeoutSeconds      int64         `json:"timeoutSeconds,omitempty"`
	RunIntervalSeconds  int64         `json:"runIntervalSeconds,omitempty"`
}

// Page returns the status page for some namespaces, separated by commas, or for all.
func (v View) Page(filter string) ([]byte, error) {
	if namespaces := strings.FieldsFunc(filter, func(r rune) bool { return r == ',' || r == ' ' }); len(namespaces) > 0 {
		v.Checks = slices.DeleteFunc(slices.Clone(v.Checks), func(c v1.SyntheticCheck) bool { return !slices.Contains(namespaces, c.Namespace) })
	}
	if v.Format == V2 {
		return json.MarshalIndent(pageOf(v, v.detailV2), "", "  ")
	}
	return json.MarshalIndent(pageOf(v, v.detailV3), "", "  ")
}

func pageOf[Detail any](v View, detail func(c *v1.SyntheticCheck, ok bool, errs []string) Detail) page[Detail] {
	p := page[Detail]{OK: true, Errors: []string{}, CheckDetails: map[string]Detail{}, CurrentMaster: v.Leader, Metadata: map[string]string{}}
	if v.Format == V2 {
		p.JobDetails = map[string]Detail{}
	}
	for i := range v.Checks {
		c := &v.Checks[i]
		ok, errs := v.Verdict(c)
		p.OK, p.Errors = p.OK && ok, append(p.Errors, errs...)
		details, key := p.CheckDetails, v.Key(c)
		if v.IsJob(c) {
			details = p.JobDetails
		}
		if _, taken := details[key]; taken {
			key = c.Namespace + "/" + c.Name
		}
		details[key] = detail(c, ok, errs)
	}
	return p
}

func (v View) detailV2(c *v1.SyntheticCheck, ok bool, errs []string) detailV2 {
	d := detailV2{OK: ok, Errors: errs, Namespace: c.Namespace, AuthoritativePod: v.Leader}
	if run := check.LastVerdict(c); run != nil {
		d.RunDuration, d.Node, d.LastRun = run.Duration.Duration.String(), run.Node, new(metav1.NewTime(run.StartTime.Add(run.Duration.Duration)))
	}
	return d
}

func (v View) detailV3(c *v1.SyntheticCheck, ok bool, errs []string) detailV3 {
	unix := func(t *metav1.Time) int64 {
		if t.IsZero() {
			return 0
		}
		return t.Unix()
	}
	status := &c.Status
	d := detailV3{
		OK: ok, Errors: errs, Namespace: c.Namespace, LastOKUnix: unix(&status.Successes.LastTime), LastFailureUnix: unix(&status.Failures.LastTime),
		SuccessCount: status.Successes.Total, FailureCount: status.Failures.Total, ConsecutiveFailures: status.Failures.Consecutive,
		NextRunUnix: unix(status.NextRunTime), TimeoutSeconds: int64(check.Timeout(&c.Spec).Seconds()), RunIntervalSeconds: int64(check.Interval(&c.Spec).Seconds()),
	}
	if run := check.LastVerdict(c); run != nil {
		d.RunDuration, d.LastRunUnix = run.Duration.Duration, run.StartTime.Unix()
	}
	if active := status.Active; active != nil {
		d.PodName, d.LastRunUnix, d.NextRunUnix = active.Pod, active.StartTime.Unix(), 0
	}
	return d
}
