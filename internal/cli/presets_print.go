package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/query/presets"
)

func presetTables(result presets.Report) []byte {
	var tables [][]byte
	for _, rows := range [][][]string{presetRows(result.Items), hiddenRows(result.Hidden), behindRows(result.Items), leftoverRows(result.Leftovers), presetNotes(result.Items)} {
		if len(rows) > 0 {
			tables = append(tables, table(rows))
		}
	}
	return bytes.Join(tables, []byte("\n"))
}

func presetName(p *presets.Preset) string {
	if p.Kind == v1.ClusterPodPresetKind {
		return "cluster/" + p.Name
	}
	return p.Name
}

// headed gives rows their header, if there are any.
func headed(rows [][]string, header ...string) [][]string {
	if len(rows) == 0 {
		return nil
	}
	return append([][]string{header}, rows...)
}

func presetRows(items []*presets.Preset) (rows [][]string) {
	for _, p := range items {
		repair := fmt.Sprintf("%s/%s", p.Repair.Missed, p.Repair.Outdated)
		if p.RepairHalted != "" {
			repair += " (halted)"
		}
		n := p.Pods
		rows = append(rows, []string{
			cmp.Or(p.Namespace, "-"), presetName(p), p.State, fmt.Sprint(p.Required),
			fmt.Sprint(n.Current), fmt.Sprint(n.Waiting), fmt.Sprint(n.Missed), fmt.Sprint(n.Outdated), fmt.Sprint(n.Conflicting), repair,
		})
	}
	rows = headed(rows, "NAMESPACE", "PRESET", "STATE", "REQUIRED", "CURRENT", "WAITING", "MISSED", "OUTDATED", "CONFLICTING", "REPAIR (MISSED/OUTDATED)")
	if len(rows) > 0 && !slices.ContainsFunc(items, func(p *presets.Preset) bool { return p.Pods.Waiting > 0 }) {
		at := slices.Index(rows[0], "WAITING")
		for i := range rows {
			rows[i] = slices.Delete(rows[i], at, at+1)
		}
	}
	return rows
}

func behindRows(items []*presets.Preset) (rows [][]string) {
	for _, p := range items {
		for _, pod := range p.NotCurrent {
			rows = append(rows, []string{
				pod.Namespace, pod.Name, pod.Workload, fmt.Sprint(pod.Ready), presetName(p), string(pod.State), cmp.Or(strings.Join(pod.Conflicts, "; "), "-"),
			})
		}
	}
	if len(items) > 0 && len(rows) == 0 {
		return [][]string{{"No pod is out of date."}}
	}
	return headed(rows, "NAMESPACE", "POD", "WORKLOAD", "READY", "PRESET", "STATE", "CONFLICT")
}

func hiddenRows(hidden []presets.Hidden) (rows [][]string) {
	for _, p := range hidden {
		covers := "unknown"
		if p.Covers != nil {
			covers = fmt.Sprint(*p.Covers)
		}
		rows = append(rows, []string{"cluster/" + p.Name, covers, fmt.Sprint(p.Pods)})
	}
	return headed(rows, "CLUSTER PRESET", "COVERS NAMESPACE", "PODS THAT HAVE IT")
}

func leftoverRows(leftovers []presets.Leftover) (rows [][]string) {
	why := map[presets.LeftoverReason]string{presets.Deleted: "was deleted", presets.NotSelected: "no longer selects it"}
	for _, pod := range leftovers {
		rows = append(rows, []string{pod.Namespace, pod.Name, pod.Workload, string(pod.Preset), why[pod.Reason]})
	}
	return headed(rows, "NAMESPACE", "POD", "WORKLOAD", "STILL HAS", "WHICH")
}

func presetNotes(items []*presets.Preset) (rows [][]string) {
	state := map[v1.PresetRolloutPhase]string{v1.PresetProgressing: "is under way", v1.PresetHalted: "has halted", v1.PresetAborted: "was aborted"}
	for _, p := range items {
		if r := p.Rollout; r != nil {
			rows = append(rows, []string{strings.TrimSuffix("The rollout of "+presetName(p)+" "+cmp.Or(state[r.Phase], "is "+string(r.Phase))+": "+r.Message, ": ")})
		}
		if p.RepairHalted != "" {
			rows = append(rows, []string{"Repair has halted for " + presetName(p) + ": " + p.RepairHalted})
		}
	}
	return rows
}
