package bench

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func workloadNames(t testing.TB) []string {
	paths := must(filepath.Glob("kernels/*.cl"))(t)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(path), ".cl")
	}
	return paths
}

func load(t testing.TB, name string) *workload.Workload {
	return must(workload.Load(filepath.Join("kernels", name+".cl")))(t)
}

func prepare(t testing.TB, w *workload.Workload, options ...cl.Option) *workload.Instance {
	dev := must(cl.Open(options...))(t)
	t.Cleanup(func() { dev.Close() })
	instance := must(w.Prepare(dev))(t)
	t.Cleanup(instance.Close)
	return instance
}

// corner cuts a workload down to two work-groups a side, for the interpreter.
func corner(w *workload.Workload) *workload.Workload {
	small := *w
	small.Global, small.Args = slices.Clone(w.Global), slices.Clone(w.Args)
	for d := range small.Global {
		small.Global[d] = 64
		if w.Local != nil {
			small.Global[d] = 2 * w.Local[d]
		}
	}
	for i := range small.Args {
		small.Args[i].Outliers = 0 // a share of the whole would excuse the entire corner
	}
	return &small
}

func expected(w *workload.Workload) *job {
	j := newJob(w)
	references[w.Kernel](j)
	return j
}

func TestWorkloadsMatchPlainGo(t *testing.T) {
	names := workloadNames(t)
	if len(names) != len(references) {
		t.Errorf("%d workloads have %d references", len(names), len(references))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			w := load(t, name)
			if testing.Short() {
				w = reduced(t, name)
			}
			var full *job
			for _, target := range target.Available() {
				t.Run(target.String(), func(t *testing.T) {
					if target.VectorBytes() == 0 && !testing.Short() {
						check(t, expected(corner(w)), cl.Target(target.String()))
						return
					}
					if full == nil {
						full = expected(w)
					}
					check(t, full, cl.Target(target.String()))
				})
			}
		})
	}
}

func check(t *testing.T, want *job, options ...cl.Option) {
	instance := prepare(t, want.Workload, options...)
	must(instance.Run(t.Context()))(t)
	for i, a := range want.Args {
		if a.Role.IsOutput() {
			if err := a.Compare(must(instance.Read(i))(t), want.data[a.Name]); err != nil {
				t.Error(err)
			}
		}
	}
}

// BenchmarkAgainstPlainGo gives both sides every core. The kernels check their bounds, as Go does.
func BenchmarkAgainstPlainGo(b *testing.B) {
	for _, name := range []string{"mandelbrot", "nbody", "black_scholes"} {
		w := load(b, name)
		var inGo float64
		b.Run(name+"/go", func(b *testing.B) {
			j := expected(w)
			for b.Loop() {
				references[name](j)
			}
			inGo = b.Elapsed().Seconds() / float64(b.N)
		})
		b.Run(name+"/trefoil", func(b *testing.B) {
			instance := prepare(b, w)
			must(instance.Run(b.Context()))(b)
			for b.Loop() {
				must(instance.Run(b.Context()))(b)
			}
			if inGo > 0 {
				b.ReportMetric(inGo*float64(b.N)/b.Elapsed().Seconds(), "times-faster")
			}
		})
	}
}
