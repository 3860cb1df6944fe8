package opt_test

import (
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

func TestNarrowingKeepsResults(t *testing.T) {
	narrowed := 0
	for seed := range 3 * *seeds {
		c := randkernel.SmallIntegers(seed)
		m := build(t, c.Source, c.Options)
		optimise(t, m, opt.ItemPasses, nil, c)
		if text := m.String(); strings.Contains(text, "add i16") || strings.Contains(text, "add i8") {
			narrowed++
		}
	}
	if narrowed < int(*seeds)/2 {
		t.Errorf("only %d kernels were narrowed", narrowed)
	}
}

func TestPixelArithmeticStaysNarrow(t *testing.T) {
	f := run(build(t, `kernel void k(global uchar *p, global const uchar *q) {
		int i = get_global_id(0);
		p[i] = min(abs(2 * q[i] - q[i + 1] - q[i + 2]) * 3 / 4, 255u);
	}`), opt.ItemPasses).Funcs[0]
	for v := range f.Insts {
		if in := &f.Insts[v]; in.Op == ir.OpAbs && in.Type != ir.TI16 {
			t.Errorf("a distance between bytes is an %s:\n%s", in.Type, f)
		}
	}
}
