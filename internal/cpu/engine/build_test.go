package engine

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// longKernel has so many lines, with arithmetic, accesses, branches, loops and barriers in a steady mix.
func longKernel(lines int) string {
	statements := []string{
		"a = a * %d + b;",
		"b ^= in[I + %d %% 15] >> 3;",
		"if (a & %d) { b += a; out[I] = b; }",
		"f = f * 0.5f + (float)(b & %d);",
		"a += in[(b + %d) & 15];",
		"for (int j = 0; j < n; j++) b = b * 3 + %d;",
		"out[ITEMS + I] = a + (uint)f + %d;",
	}
	var text strings.Builder
	text.WriteString(preamble + "KERNEL(k) {\nuint a = in[I], b = m; float f = 1;\n")
	for i := range lines {
		if i%500 == 499 {
			text.WriteString("barrier(CLK_GLOBAL_MEM_FENCE);\n")
		}
		fmt.Fprintf(&text, statements[i%len(statements)]+"\n", i+1)
	}
	return text.String() + "out[I] = a + b; }\n"
}

// BenchmarkBuild shows that going from source to machine code costs the same for each line, however many there are.
func BenchmarkBuild(b *testing.B) {
	for _, lines := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			source := longKernel(lines)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for b.Loop() {
				k := load(b, build(b, source, ""), "k", Options{Target: target.AVX2})
				job := k.job(k.keyOf(k.largeLaunch(1, [3]int{64}), make([]byte, k.ArgBytes), 1), nil)
				if _, err := k.generate(job, ir.Legal); err != nil {
					b.Fatal(err)
				}
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*lines), "µs/line")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N*lines), "B/line")
		})
	}
}
