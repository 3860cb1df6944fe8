package opt_test

import (
	"maps"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
)

// G, L and P stand for address spaces, or for nothing. BOTH defines a function for each space that needs one.
var namedOrGeneric = map[string]string{
	"parameters": `void step(G float *to, L float *from, P float *sum) { *sum += from[1]; to[2] = *sum; }
		KERNEL { float sum = 0; for (int k = 0; k < n; k++) step(g + i + k, l + k, &sum); }`,
	"loops and differences": `KERNEL { L float *p = l, *end = l + n; float sum = 0; while (p < end) sum += *p++ * (end - p); g[i] = sum; }`,
	"choices and null":      `KERNEL { float a[4] = {g[0], g[1]}, b[4] = {g[2]}; P float *p = g[i] > 0 ? a : g[i] < -1 ? b : 0; if (p) g[i] = p[n]; }`,
	"structs of pointers": `typedef struct { G float *out; L float *in; P float *sum; } view;
		typedef struct { P view *v; } outer;
		void add(P outer *o, int k) { *o->v->sum += o->v->in[k]; o->v->out[k] = *o->v->sum; }
		KERNEL { float sum = 1; view v = {g, l, &sum}; outer o = {&v}; add(&o, i); add(&o, n); }`,
	"an array of global pointers":         `KERNEL { G float *rows[3] = {g, g + n, g + 2 * n}; g[i] = rows[i % 3][i]; }`,
	"an array that unrolling takes apart": `KERNEL { L float *rows[2] = {l, l + n}; float sum = 0; for (int k = 0; k < 2; k++) sum += rows[k][i]; g[i] = sum; }`,
	"built-ins and copies": `typedef struct { float x, y; } pair;
		KERNEL { pair own; P pair *p = &own; L pair *from = (L pair *)l; *p = from[i]; G float *to = g; vstore2((float2)(sincos(p->x, &p->y), own.y), i, to); }`,
	"real calls": `#define CALLED __attribute__((noinline, overloadable))
		#define INNER(S) CALLED S float *next(S float *p) { *p += 1; return p + 1; } CALLED float twice(S float *p) { return *next(next(p)); }
		BOTH(INNER)
		KERNEL { g[i] = twice(g + i) + twice(l + i) + twice(l); }`,
}

func TestGenericPointersCostNothing(t *testing.T) {
	const head = "#define KERNEL kernel void k(global float *g, local float *l, int n)\n#define i get_global_id(0)\n"
	type operation struct {
		op    ir.Op
		space ir.Space
	}
	count := func(m *ir.Module) map[operation]int {
		counts := map[operation]int{}
		for _, f := range m.Funcs {
			for _, block := range f.Blocks {
				for _, v := range block.Code {
					o := operation{op: f.Op(v)}
					if o.op == ir.OpLoad || o.op == ir.OpStore {
						o.space = f.Inst(v).Mem().Space
					}
					counts[o]++
				}
			}
		}
		return counts
	}
	for name, source := range namedOrGeneric {
		named := run(build(t, head+"#define BOTH(F) F(global) F(local)\n"+source, "-DG=global -DL=local -DP=private"), opt.ItemPasses)
		generic := run(build(t, head+"#define BOTH(F) F()\n"+source, "-cl-std=CL2.0 -DG= -DL= -DP="), opt.ItemPasses)
		if err := ir.Verify(generic, ir.Item); err != nil || !maps.Equal(count(generic), count(named)) {
			t.Errorf("%s: %v\n%s\nbut with named spaces\n%s", name, err, generic, named)
		}
	}
}
