package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SyntheticCheck runs a probe or a pod on a schedule, and keeps its verdict.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=podsteward,shortName=check;checks
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Healthy,type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].reason`
// +kubebuilder:printcolumn:name="Last Run",type=date,JSONPath=`.status.runs[0].startTime`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Uptime,type=string,priority=1,JSONPath=`.status.uptime.day`
// +kubebuilder:printcolumn:name=Silenced,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Silenced")].status`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Healthy")].message`
type SyntheticCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec SyntheticCheckSpec `json:"spec"`
	// Status is the state that podsteward last observed.
	//
	// +optional
	Status SyntheticCheckStatus `json:"status,omitzero"`
}

// SyntheticCheckSpec says what to run, and when.
//
// +kubebuilder:validation:XValidation:rule=`has(self.template) != has(self.probe)`,message="set either template or probe"
// +kubebuilder:validation:XValidation:rule=`[has(self.interval), has(self.schedule), has(self.once) && self.once].filter(set, set).size() <= 1`,message="set at most one of interval, schedule and once"
// +kubebuilder:validation:XValidation:rule=`!has(self.timeZone) || has(self.schedule)`,message="timeZone needs a schedule"
// +kubebuilder:validation:XValidation:rule=`!has(self.probe) || !has(self.requireReport) || !self.requireReport`,message="requireReport is for a template"
// +kubebuilder:validation:XValidation:rule=`!has(self.template) || (has(self.template.spec) && size(self.template.spec.containers) > 0)`,message="template.spec needs a container"
// +kubebuilder:validation:XValidation:rule=`!has(self.runner) || self.runner != 'Resident' || (has(self.probe) && !has(self.probe.deployment) && !has(self.probe.daemonset))`,message="runner Resident is for the http, grpc, tcp, dns, tls and services probes"
// +kubebuilder:validation:XValidation:rule=`!has(self.runner) || self.runner != 'Resident' || !(has(self.once) && self.once) && !(has(self.keepPods) && self.keepPods > 0)`,message="once and keepPods are for runner Pod"
type SyntheticCheckSpec struct {
	// Interval is the time from the start of one run to that of the next. It is 5m unless schedule or once is set.
	//
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s')`,message="must be a duration of 1s or more, such as 90s, 5m or 1h30m"
	Interval *metav1.Duration `json:"interval,omitempty"`

	// Schedule is a cron expression, as in a CronJob.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches('^ *(@(yearly|annually|monthly|weekly|daily|midnight|hourly)|[0-9*?/,-]+( +[0-9*?/,-]+){2}( +[0-9A-Za-z*?/,-]+){2}) *$')`,message="must be a cron expression with five fields, such as '0 1 * * *', or a word such as @daily"
	Schedule string `json:"schedule,omitempty"`

	// TimeZone is the schedule's, such as Europe/Oslo. The default is UTC.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_/+-]+$`
	TimeZone string `json:"timeZone,omitempty"`

	// Once runs the check to one verdict, and then only on request.
	//
	// +optional
	Once bool `json:"once,omitempty"`

	// Suspend starts no more runs, except on request.
	//
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Timeout limits a run, from the creation of its pod if it has its own.
	//
	// +optional
	// +kubebuilder:default="2m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('720h')`,message="must be a duration from 1s to 720h, such as 90s or 5m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Template is the checker pod. Its report gives the verdict, or else the exit code of its first container.
	//
	// +optional
	Template *corev1.PodTemplateSpec `json:"template,omitempty"`

	// RequireReport fails a run whose checker exits without having reported, as Kuberhealthy does.
	//
	// +optional
	RequireReport bool `json:"requireReport,omitempty"`

	// Probe is a built-in checker.
	//
	// +optional
	Probe *Probe `json:"probe,omitempty"`

	// FailureThreshold is how many runs in a row must fail for the check to be unhealthy.
	//
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	FailureThreshold int32 `json:"failureThreshold,omitempty"`

	// SuccessThreshold is how many runs in a row must pass for the check to be healthy.
	//
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	SuccessThreshold int32 `json:"successThreshold,omitempty"`

	// KeepPods is how many finished pods to keep: the last one that failed, and then the newest. What they own stays too.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	KeepPods int32 `json:"keepPods,omitempty"`

	// Runner is Pod, for a pod for each run, or Resident, for one that stays and is shared. The default is Pod.
	//
	// +optional
	Runner CheckRunner `json:"runner,omitempty"`

	// Silence keeps the check from raising an alarm. It still runs and records.
	//
	// +optional
	Silence *Silence `json:"silence,omitempty"`
}

// CheckRunner says what carries out a check's runs.
//
// +kubebuilder:validation:Enum=Pod;Resident
type CheckRunner string

// The runners.
const (
	RunnerPod      CheckRunner = "Pod"
	RunnerResident CheckRunner = "Resident"
)

// Silence is a time in which a check is expected to fail.
type Silence struct {
	// Until is when the silence ends.
	//
	// +kubebuilder:validation:XValidation:rule=`self > timestamp('2000-01-01T00:00:00Z')`,message="must be a time such as 2027-01-05T06:00:00Z"
	Until metav1.Time `json:"until"`
	// Reason is for those who wonder why.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
}

// SyntheticCheckList is a list of SyntheticChecks.
//
// +kubebuilder:object:root=true
type SyntheticCheckList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SyntheticCheck `json:"items"`
}
