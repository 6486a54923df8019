package v1

// Repair says what happens to running pods that are out of date: they missed a preset, or have an earlier version.
type Repair struct {
	// Missed is for pods that lack the preset.
	// +optional
	// +kubebuilder:default=Failing
	Missed RepairPolicy `json:"missed,omitempty"`

	// Outdated is for pods that have an earlier version of it.
	// +optional
	// +kubebuilder:default=Never
	Outdated RepairPolicy `json:"outdated,omitempty"`

	// Jobs allows the pods of Jobs to be replaced. Each loses its work, and counts against the Job's backoffLimit.
	// +optional
	Jobs bool `json:"jobs,omitempty"`
}

// RepairPolicy says which of the out-of-date pods are replaced.
//
// +kubebuilder:validation:Enum=Never;Failing;Always
type RepairPolicy string

// The repair policies.
const (
	// RepairNever only reports them.
	RepairNever RepairPolicy = "Never"
	// RepairFailing replaces those that are crash-looping, in error, stuck in init or long unready.
	RepairFailing RepairPolicy = "Failing"
	// RepairAlways replaces healthy ones too; where a whole workload is affected, through its own rollout.
	RepairAlways RepairPolicy = "Always"
)
