package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
)

// In each case 100 items run over buffers of 100 words, with n = 100 and m = 99, and just one item strays.
var violations = []struct{ name, body, want string }{
	{"one past the end", "out[I + 1] = 1;", "test.cl:1: work-item (99) writes out at index 100, but its length is 100"},
	{"before the start", "out[I] = in[I - 1];", "work-item (0) reads in at index -1, but its length is 100"},
	{"among neighbours", "if (I < m) out[I] = in[I] + in[I + 2] + in[I + 1];", "work-item (98) reads in at index 100, but its length is 100"},
	{"under a mask", "if (I % 3 == 0) out[I + 1] = 1;", "work-item (99) writes out at index 100"},
	{"backwards", "out[m - 1 - I] = 1;", "work-item (99) writes out at index -1"},
	{"one place", "if (I == 41) out[n] = 1;", "work-item (41) writes out at index 100"},
	{"indirect", "out[I] = in[I == 70 ? 1000000 : in[I]];", "work-item (70) reads in at index 1000000"},
	{"one loaded index", "volatile global int *v = (global int *)out; if (I == 9) { v[1] = m; out[v[1]] = 1; v[1] = n; out[v[1]] = 1; }", "work-item (9) writes out at index 100"},
	{"a loaded index below", "volatile global int *v = (global int *)out; if (I == 9) { v[1] = -1; out[v[1]] = 1; }", "work-item (9) writes out at index -1"},
	{"far away", "out[I == 5 ? 1L << 32 : in[I]] = 1;", "work-item (5) writes out at index 4294967296"},
	{"strided", "if (I <= 33) out[3 * I + 1] = 1;", "work-item (33) writes out at index 100"},
	{"straddling", "if (I < 98) vstore4((uint4)(1), 0, out + I);", "work-item (97) writes out at index 100"},
	{"atomic", "atomic_inc(out + (I == 12 ? n : in[I]));", "work-item (12) writes out at index 100"},
	{"in a loop", "for (global uint *p = out + I; p <= out + I + (I == m); p++) *p = 1;", "work-item (99) writes out at index 100"},
	{"in a call", "poke(out, I + 1);", "work-item (99) writes out at index 100"},
	{"constant", "out[I] = table[I == 8 ? 4 : I & 3];", "work-item (8) reads table at index 4, but its length is 4"},
	{"private", "uint a[5]; for (int k = 0; k < 5; k++) a[k] = in[k]; out[I] = a[I == 3 ? 5 : in[I]];", "work-item (3) reads a at index 5, but its length is 5"},
	{"local", "local uint l[25]; l[LID + (I == m)] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[I] = l[0];", "at index 25, but its length is 25"},
	{"either buffer", "out[I] = (I & 1 ? in : (global const uint *)out)[I == 7 ? n : I];", "work-item (7) reads global memory outside"},
	{"null", "local uint l[25]; l[LID] = 1; if (I == 2) *(local uint *)0 = 1; out[I] = l[in[I]];", "work-item (2) writes local memory outside"},
	{"made up", "if (I == 2) *(global uint *)(ulong)(in[I] + 4096) = 1;", "work-item (2) writes global memory outside"},
}

func TestBoundsChecksNameTheAccess(t *testing.T) {
	const helpers = "constant uint table[4] = {1, 2, 3, 5}; __attribute__((noinline)) void poke(global uint *p, int i) { p[i] = 1; } "
	for _, v := range violations {
		t.Run(v.name, func(t *testing.T) {
			p := build(t, preamble+helpers+"KERNEL(stray) { "+v.body+" }", "")
			c := randkernel.Case{Global: []int{100}, Local: []int{25}, Args: []randkernel.Arg{
				{Kind: randkernel.Output, Data: make([]byte, 400)}, {Kind: randkernel.Input, Data: make([]byte, 400)},
				{Data: words(100)}, {Data: words(99)},
			}}
			for _, o := range append(ways(), Options{}) {
				o.Bounds = true
				_, err := launch(t, load(t, p, "stray", o), c)
				if !errors.Is(err, ErrFault) || !strings.Contains(err.Error(), "in stray at ") || !strings.Contains(err.Error(), v.want) {
					t.Errorf("on %v the error is %v, which should say %q", o, err, v.want)
				}
			}
		})
	}
}
