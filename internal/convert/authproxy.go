package convert

import (
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

type authProxySpec struct {
	WorkloadSelector struct {
		Kind     string                `json:"kind"`
		Name     string                `json:"name"`
		Selector *metav1.LabelSelector `json:"selector"`
	} `json:"workloadSelector"`
	Instances          []v1.CloudSQLInstance `json:"instances"`
	AuthProxyContainer struct {
		v1.AuthProxyContainer `json:",inline"`
		RolloutStrategy       string `json:"rolloutStrategy"`
	} `json:"authProxyContainer"`
}

func authProxyWorkload(c *conversion, from *authProxySpec) error {
	workload := from.WorkloadSelector
	kind, _, qualified := strings.Cut(workload.Kind, ".")
	if qualified {
		c.note("spec.workloadSelector.kind: the old operator injected nothing for %q, and the preset will for %s", workload.Kind, kind)
	}
	// It overwrote variables, deleted crashing pods that lacked the proxy, and had no opt-out.
	spec := v1.PodPresetSpec{
		OnConflict: v1.ConflictOverride, ExcludeAnnotations: []string{}, Repair: v1.Repair{Missed: v1.RepairAlways, Outdated: v1.RepairAlways},
		Injection: v1.Injection{CloudSQL: &v1.CloudSQL{Instances: from.Instances}},
	}
	if err := c.selectWorkload(&spec, "spec.workloadSelector", v1.OwnerSelector{Kind: kind, Name: workload.Name, Selector: workload.Selector}); err != nil {
		return err
	}
	switch strategy := from.AuthProxyContainer.RolloutStrategy; strategy {
	case "None":
		spec.Repair = v1.Repair{Missed: v1.RepairFailing, Outdated: v1.RepairNever}
	case "", "Workload":
	default:
		return c.source.Errorf("spec.authProxyContainer.rolloutStrategy must be Workload or None, not %q", strategy)
	}
	if proxy := from.AuthProxyContainer.AuthProxyContainer; !reflect.ValueOf(proxy).IsZero() {
		spec.CloudSQL.AuthProxyContainer = &proxy
	}
	for i := range from.Instances {
		if instance := &from.Instances[i]; instance.UnixSocketPathEnvName != "" && instance.UnixSocketPath == "" && instance.Port == nil && instance.PortEnvName == "" {
			instance.UnixSocketPath = fmt.Sprint("/cloudsql/instance-", i)
			c.note("spec.instances[%d] has a variable for its socket and no unixSocketPath, so that is now %s", i, instance.UnixSocketPath)
		}
	}
	return c.emitPreset(spec)
}
