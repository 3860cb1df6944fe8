package bench

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/testenv"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

// reductions shrinks each workload, buffers and all, by replacing text in its header.
var reductions = map[string][]string{
	"bitonic":       {"*1024", "*4"},
	"black_scholes": {"2*1024*1024", "4096"},
	"conv2d":        {"1024", "32"},
	"dgemm_regs":    {"144", "16", "576", "64"},
	"fft_radix4":    {"512*1024", "1024", "4*1024*1024", "8*1024"},
	"geodesy_f64":   {"512*1024", "4096"},
	"histogram":     {"64*1024", "512", "4*1024*1024", "32*1024"},
	"image_rotate":  {"768", "96", "1024", "128"},
	"kmeans":        {"64*1024", "512"},
	"mandelbrot":    {"768", "24", "512", "16", "0.00390625", "0.125"},
	"monte_carlo":   {"32*1024", "128"},
	"nbody":         {"4096", "128"},
	"pixel_blend":   {"1920", "96", "1080", "54"},
	"raytrace":      {"512", "32", "384", "16"},
	"reduce":        {"4*1024*1024", "4096", "16*1024", "16"},
	"saxpy":         {"16*1024*1024", "32*1024"},
	"scan":          {"2*1024*1024", "2048", "8*1024", "8"},
	"sgemm_naive":   {"384", "32"},
	"sgemm_tiled":   {"512", "32"},
	"sha256":        {"128*1024", "128"},
	"spmv_csr":      {"256*1024", "2048", "4*1024*1024", "32*1024", "32768", "256", "32770", "258"},
	"stencil3d":     {"256", "32", "192", "16"},
	"transpose":     {"2560", "128", "1920", "96"},
	"triad4":        {"128*1024", "4096", "512*1024", "16*1024", "launches 64", "launches 4"},
}

func workloadNames(t testing.TB) []string {
	paths := must(filepath.Glob("kernels/*.cl"))(t)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(path), ".cl")
	}
	return paths
}

func reduced(t testing.TB, name string) *workload.Workload {
	if reductions[name] == nil {
		t.Fatalf("%s has no reduction", name)
	}
	w, shrink := load(t, name), strings.NewReplacer(reductions[name]...)
	var source strings.Builder
	for line := range strings.Lines(w.Source) {
		if strings.HasPrefix(line, "// @") {
			line = shrink.Replace(line)
		}
		source.WriteString(line)
	}
	return must(workload.Parse(w.Path, source.String()))(t)
}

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
	testenv.Need(b, "cc")
	dir := b.TempDir()
	yardstick := filepath.Join(dir, "yardstick")
	sources := must(filepath.Glob("yardstick/*.c"))(b)
	must(exec.Command("cc", slices.Concat([]string{"-O2", "-pthread", "-o", yardstick}, sources, []string{"-lOpenCL", "-lm"})...).Output())(b)
	var all ratios
	for _, name := range workloadNames(b) {
		b.Run(name, func(b *testing.B) {
			w := reduced(b, name)
			ours := medians(b, prepare(b, w, cl.Sanitize()))[0]
			if err := os.WriteFile(filepath.Join(dir, name+".cl"), []byte(w.Source), 0o644); err != nil {
				b.Fatal(err)
			}
			row := must(exec.Command("oclgrind", "--data-races", yardstick, "-k", dir, "-t", "60", "-o", name, "kernel").Output())(b)
			ms := must(strconv.ParseFloat(strings.Split(string(row), "\t")[2], 64))(b)
			all.add(b, ms*1e6/ours, "times-faster")
		})
	}
	all.summarise(b, slices.Min)
}
