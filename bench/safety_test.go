package bench

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/testenv"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

func TestSanitizerPassesTheWorkloads(t *testing.T) {
	for _, name := range workloadNames(t) {
		t.Run(name, func(t *testing.T) { check(t, expected(reduced(t, name)), cl.Sanitize()) })
	}
}

// ratios collects a figure for each workload.
type ratios []float64

func (r *ratios) add(b *testing.B, ratio float64, unit string) {
	*r = append(*r, ratio)
	b.ReportMetric(ratio, unit)
}

func (r ratios) summarise(b *testing.B, worst func(ratios) float64) {
	if len(r) == 0 {
		return
	}
	b.Run("all", func(b *testing.B) {
		var logs float64
		for _, ratio := range r {
			logs += math.Log(ratio)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(math.Exp(logs/float64(len(r))), "geomean")
		b.ReportMetric(worst(r), "worst")
	})
}

// medians runs the instances in turn, so that all meet the same noise.
func medians(b *testing.B, instances ...*workload.Instance) []float64 {
	times := make([][]time.Duration, len(instances))
	round := func() {
		for i, instance := range instances {
			times[i] = append(times[i], must(instance.Run(b.Context()))(b))
		}
	}
	// The second run may compile again, for the arguments.
	round()
	round()
	clear(times)
	for b.Loop() {
		round()
	}
	var result []float64
	for _, t := range times {
		slices.Sort(t)
		result = append(result, float64(t[len(t)/2]))
	}
	b.ReportMetric(result[0], "ns/op")
	return result
}

// BenchmarkBoundsChecks gives each workload's time with checks, and its ratio to the time without.
func BenchmarkBoundsChecks(b *testing.B) {
	var all ratios
	for _, name := range workloadNames(b) {
		b.Run(name, func(b *testing.B) {
			trusted := load(b, name)
			trusted.Options += " -trefoil-no-bounds-checks"
			times := medians(b, prepare(b, load(b, name)), prepare(b, trusted))
			all.add(b, times[0]/times[1], "times-slower")
		})
	}
	all.summarise(b, slices.Max)
}

// BenchmarkSanitizer compares it with Oclgrind on the reduced workloads. Oclgrind looks only for races
// and bad accesses: its slower check for uninitialised values fails on three of them.
func BenchmarkSanitizer(b *testing.B) {
	testenv.Need(b, "oclgrind")
	yardstick := buildYardstick(b)
	var all ratios
	for _, name := range workloadNames(b) {
		b.Run(name, func(b *testing.B) {
			w := reduced(b, name)
			ours := medians(b, prepare(b, w, cl.Sanitize()))[0]
			ms, _ := measure(b, folderOf(b, map[string]string{"w.cl": w.Source}), "oclgrind", "--data-races", yardstick)
			all.add(b, ms*1e6/ours, "times-faster")
		})
	}
	all.summarise(b, slices.Min)
}
