package bench

import (
	"strings"
	"testing"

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
