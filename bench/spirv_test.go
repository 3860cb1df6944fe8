package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

var levels = []string{"-O0", "-O2"}

// throughClang gives a workload the SPIR-V that clang makes of its source.
func throughClang(t testing.TB, w workload.Workload, level string) *workload.Workload {
	w.ModuleFile, w.Module = level, must(spirvtest.Compile(t, w.Source, append(strings.Fields(w.Options), level)...))(t)
	return &w
}

func TestWorkloadsRunFromSPIRV(t *testing.T) {
	if testing.Short() {
		t.Skip("this starts clang twice for each workload")
	}
	for _, name := range workloadNames(t) {
		t.Run(name, func(t *testing.T) {
			want := expected(reduced(t, name))
			for _, level := range levels {
				want.Workload = throughClang(t, *want.Workload, level)
				for _, option := range []cl.Option{cl.Target(target.Available()[0].String()), cl.Sanitize()} {
					check(t, want, option)
				}
			}
		})
	}
}

// BenchmarkSPIRV reports the time of each workload from SPIR-V as a multiple of
// that from source. The runs alternate, and the fastest of each counts.
func BenchmarkSPIRV(b *testing.B) {
	for _, name := range workloadNames(b) {
		b.Run(name+"/checked", func(b *testing.B) { compareWithSource(b, load(b, name), "") })
		b.Run(name+"/unchecked", func(b *testing.B) { compareWithSource(b, load(b, name), " -trefoil-no-bounds-checks") })
	}
}

func compareWithSource(b *testing.B, source *workload.Workload, options string) {
	forms := []*workload.Workload{source}
	for _, level := range levels {
		forms = append(forms, throughClang(b, *source, level))
	}
	var instances []*workload.Instance
	for _, w := range forms {
		w.Options += options
		instances = append(instances, prepare(b, w))
	}
	best := slices.Repeat([]time.Duration{time.Hour}, len(instances))
	for b.Loop() {
		for i, instance := range instances {
			best[i] = min(best[i], must(instance.Run(b.Context()))(b))
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, level := range levels {
		b.ReportMetric(float64(best[i+1])/float64(best[0]), "times-source"+level)
	}
}
