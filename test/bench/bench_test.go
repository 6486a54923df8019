package bench

import (
	"strconv"
	"testing"
)

const usualSize = 15_000

func BenchmarkResident(b *testing.B) {
	growTo(b, 150)
	startOperator(b)
	residents(b)
}

func BenchmarkInstalled(b *testing.B) {
	growTo(b, 150)
	installed(b)
}

// These take their pods away again.
func BenchmarkShapes(b *testing.B) {
	growTo(b, 150)
	b.Run("statefulsets", statefulSets)
	b.Run("bare-pods", barePods)
}

func BenchmarkMemory(b *testing.B) {
	growTo(b, usualSize)
	memory(b, true)
}

func BenchmarkPage(b *testing.B) {
	growTo(b, usualSize)
	page(b)
}

func BenchmarkCommands(b *testing.B) {
	growTo(b, usualSize)
	commands(b)
}

func BenchmarkRoots(b *testing.B) {
	growTo(b, usualSize)
	roots(b)
}

func BenchmarkIfRestarted(b *testing.B) {
	growTo(b, usualSize)
	ifRestarted(b)
}

func BenchmarkReload(b *testing.B) {
	growTo(b, usualSize)
	reloads(b)
}

// One operator goes through all of these, and each leaves what it made.
func BenchmarkJobs(b *testing.B) {
	growTo(b, usualSize)
	operator := startOperator(b)
	b.Run("admission", admission)
	b.Run("hooks", hooks)
	b.Run("stuck", stuck)
	b.Run("idle", idle)
	b.Run("checks", checks)
	b.Run("memory", func(b *testing.B) {
		report(b, operator.peak(b), "peak-MiB")
		profile(b, "heap", "gc=1")
	})
}

func BenchmarkScale(b *testing.B) {
	for _, size := range []int{75_000, 150_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			growTo(b, size)
			memory(b, false)
		})
	}
}
