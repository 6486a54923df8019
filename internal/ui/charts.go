package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// A bar is a rectangle of a chart. Its class is a state, in lower case.
type bar struct {
	X, Y, W, H         int
	Class, Label, Mark string
}

func class[S ~string](state S) string { return strings.ToLower(string(state)) }

// The plot of a check's durations stands above the strip of its results.
const (
	runWidth   = 20
	plotHeight = 28
)

type runStrip struct {
	Bars    []bar
	Longest string
}

func strip(runs []v1.CheckRun) (s runStrip) {
	var longest time.Duration
	for _, run := range runs {
		longest = max(longest, run.Duration.Duration)
	}
	s.Longest = text.Duration(longest)
	for i, run := range slices.Backward(runs) {
		height := max(int(plotHeight*run.Duration.Duration/max(longest, 1)), 1)
		s.Bars = append(s.Bars, bar{
			X: (v1.MaxCheckRuns - 1 - i) * runWidth, Y: plotHeight - height, H: height, Class: class(run.Result),
			Mark:  map[v1.RunResult]string{v1.RunPassed: "✓", v1.RunFailed: "✕", v1.RunInterrupted: "–"}[run.Result],
			Label: strings.TrimSpace(fmt.Sprintf("Run %d at %s: %s in %s %s", run.Number, run.StartTime.UTC().Format(time.RFC3339), run.Result, text.Duration(run.Duration.Duration), run.Reason)),
		})
	}
	return s
}

const timelineWidth = 400

type stepLine struct {
	Title, Class, State string
	Bars                []bar
}

// timeline puts each step's attempts on one scale, from the first start to the last end.
func timeline(run *v1.HookRun, at time.Time) (lines []stepLine) {
	now := new(metav1.NewTime(at))
	first, last := now.Time, time.Time{}
	for _, step := range run.Status.Steps {
		for _, try := range step.Tries {
			first = slices.MinFunc([]time.Time{first, try.StartTime.Time}, time.Time.Compare)
			last = slices.MaxFunc([]time.Time{last, cmp.Or(try.EndTime, now).Time}, time.Time.Compare)
		}
	}
	scale := func(d time.Duration) int {
		return int((timelineWidth - 6) * d.Seconds() / max(last.Sub(first).Seconds(), 1))
	}
	for i := range run.Status.Steps {
		step := &run.Status.Steps[i]
		line := stepLine{Title: hook.Title(step), Class: class(step.State), State: string(step.State)}
		for n, try := range step.Tries {
			took := hook.Took(&try, *now)
			b := bar{X: scale(try.StartTime.Sub(first)), W: max(scale(took), 6), Class: class(v1.StepFailed), Label: try.Pod + ": " + text.Duration(took) + " " + try.Reason}
			if n == len(step.Tries)-1 {
				b.Class, line.State = line.Class, fmt.Sprintf("%s, %s, attempt %d of %d", step.State, text.Duration(took), n+1, step.Attempts)
			}
			line.Bars = append(line.Bars, b)
		}
		lines = append(lines, line)
	}
	return lines
}

const coverageWidth = 200

func coverage(n v1.PodCounts) (bars []bar) {
	total, x := int(n.Current+n.Missed+n.Outdated+n.Conflicting), 0
	for _, part := range []struct {
		state string
		count int32
	}{{"current", n.Current}, {"missed", n.Missed}, {"outdated", n.Outdated}, {"conflicting", n.Conflicting}} {
		if part.count > 0 {
			// One pod in thousands must still show.
			width := 3 + (coverageWidth-12)*int(part.count)/total
			bars, x = append(bars, bar{X: x, W: width, Class: part.state, Label: fmt.Sprint(part.count, " ", part.state)}), x+width
		}
	}
	return bars
}
