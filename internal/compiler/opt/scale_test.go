package opt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

func run(m *ir.Module, passes []opt.Pass) *ir.Module {
	for _, pass := range passes {
		pass.Run(m, nil)
	}
	return m
}

// callTree has functions that each call the one below twice.
func callTree(depth int, leaf string) string {
	source := "uint f0(uint x) { " + leaf + " return x * x + 1; }\n"
	for i := range depth {
		source += fmt.Sprintf("uint f%d(uint x) { return f%d(x) ^ f%[2]d(x + %[1]d); }\n", i+1, i)
	}
	return source + fmt.Sprintf("kernel void k(global uint *p) { *p = f%d(*p); }", depth)
}

func TestDeepCallTreesStaySmall(t *testing.T) {
	size := 0
	for _, f := range run(build(t, callTree(60, "")), opt.ItemPasses).Funcs {
		size += len(f.Insts)
	}
	if size > 100_000 {
		t.Errorf("60 functions became %d instructions", size)
	}
}

func TestInlinedSizeForeseesBarriersMultiplying(t *testing.T) {
	if size := opt.InlinedSize(build(t, callTree(80, "barrier(CLK_LOCAL_MEM_FENCE);")), 0); size < 1<<30 {
		t.Errorf("2^80 barriers are put at %d instructions", size)
	}
}

func benchmarkPasses(b *testing.B, m *ir.Module, passes []opt.Pass) {
	b.ReportAllocs()
	for b.Loop() {
		copied := *m
		copied.Funcs = nil
		for _, f := range m.Funcs {
			copied.Funcs = append(copied.Funcs, f.Clone())
		}
		run(&copied, passes)
	}
}

func benchmarkSource(b *testing.B, source string) {
	b.Run("item", func(b *testing.B) { benchmarkPasses(b, build(b, source), opt.ItemPasses) })
	b.Run("gang", func(b *testing.B) {
		facts := spmd.Facts{Target: target.AVX512, Local: [3]int{16, 16, 1}, Dims: 2, SmallIDs: true, SmallBuffers: true}
		m := run(build(b, source), opt.ItemPasses)
		facts.DataOffsets = make([]int64, len(m.Globals))
		m, _ = spmd.Run(m, facts)
		benchmarkPasses(b, m, opt.GangPasses)
	})
}

func BenchmarkKernels(b *testing.B) {
	paths, _ := filepath.Glob("../../../bench/kernels/*.cl")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(filepath.Base(path), func(b *testing.B) { benchmarkSource(b, "#define TILE 16\n"+string(text)) })
	}
}

// BenchmarkLongKernels shows whether time is linear in the length of kernels of several shapes.
func BenchmarkLongKernels(b *testing.B) {
	for _, shape := range []struct{ name, line string }{
		{"arithmetic", "x = x * # + (y >> 3); y ^= x;"},
		{"memory", "p[i + #] = x; x += p[y & #];"},
		{"branches", "if (x & #) y += p[#]; else x ^= y;"},
		{"returns", "x = x * 5 + #; if (x == y) return; p[i] = x;"},
		{"loops", "for (uint j = 0; j < n; j++) x += p[j] * #;"},
		{"bytes", "x = min((uchar)x + ((global uchar *)p)[i + #], 200) >> 1; y += (uchar)x > 9;"},
		{"rows", "for (uint j = 0; j < n; j++) { x += p[i * # + j]; while (x > y) x /= 7; }"},
		{"chunks", "for (uint j = i * #; j < i * # + n; j++) x = x * 3 + p[j];"},
		{"tables", "x += p[n + (x & 7)] * #;"},
		{"arrays", "{ uint a[3]; for (int j = 0; j < 3; j++) a[j] = x + j * #; x = a[0] * a[2]; }"},
	} {
		for _, lines := range []int{1000, 10_000} {
			var source strings.Builder
			source.WriteString("kernel void k(global uint *p, uint n) { uint i = get_global_id(0), x = p[i], y = i;\n")
			for i := range lines {
				source.WriteString(strings.ReplaceAll(shape.line, "#", fmt.Sprint(i+3)) + "\n")
			}
			source.WriteString("p[i] = x + y; }")
			b.Run(fmt.Sprint(shape.name, "/", lines), func(b *testing.B) { benchmarkSource(b, source.String()) })
		}
	}
}
