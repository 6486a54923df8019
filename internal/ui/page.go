package ui

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/query"
	"github.com/podsteward/podsteward/internal/query/presets"
)

// A page is what a template is given.
type page struct {
	Now       time.Time
	Namespace string
	Err       error
	Warnings  []string

	*query.Overview
	Problems []query.Problem
	// Number counts from 1, for the lists that are too long for one page.
	Number int

	Object  string
	Picture *picture
}

// pageSize keeps the page quick with thousands of problems.
const pageSize = 50

func window[T any](items []T, number int) []T {
	return items[min((number-1)*pageSize, len(items)):min(number*pageSize, len(items))]
}

// worstFirst keeps the order otherwise.
func worstFirst[T any](items []T, bad func(T) bool) []T {
	var worst, rest []T
	for _, item := range items {
		if bad(item) {
			worst = append(worst, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(worst, rest...)
}

func (p *page) ShownStuck() []triage.Group { return window(p.Stuck, p.Number) }

func (p *page) ShownChecks() []check.Summary {
	return window(worstFirst(p.Checks, check.Summary.Troubled), p.Number)
}

func (p *page) ShownRollouts() []*v1.HookRun {
	return window(worstFirst(p.Rollouts, hook.Unsettled), p.Number)
}

func (p *page) ShownPresets() []*presets.Preset {
	return window(worstFirst(p.Presets, func(preset *presets.Preset) bool { return len(preset.NotCurrent) > 0 }), p.Number)
}

func (p *page) Age(t time.Time) string { return duration.HumanDuration(max(p.Now.Sub(t), 0)) }

func (p *page) Pages() int {
	return (max(len(p.Stuck), len(p.Checks), len(p.Rollouts), len(p.Presets), 1) + pageSize - 1) / pageSize
}

// Trouble counts the problems of a type that need somebody.
func (p *page) Trouble(kind string) int { return query.Wrong(p.Problems, kind) }
