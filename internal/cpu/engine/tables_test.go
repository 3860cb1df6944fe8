package engine

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
)

func gathers(k *Kernel) bool {
	return slices.ContainsFunc((*k.variants.Load())[0].layout.Notes, func(n spmd.Note) bool { return n.Reason <= spmd.Scatters })
}

func TestSmallTablesNeedNoGathers(t *testing.T) {
	for _, body := range []string{
		"out[I] = digits[in[I] % 5];",
		"out[I] = in[m + (in[I] & 7)];",
		"((global uchar *)out)[I] = ((global const uchar *)in)[((global const uchar *)in)[I] >> 2];",
		"uint own[4] = {n, m}; own[in[I] & 3]++; out[I] = own[in[I] >> 30];",
	} {
		p := build(t, preamble+"constant int digits[5] = {3, 1, 4, 1, 5}; KERNEL(k) {"+body+"}", "")
		for _, o := range ways() {
			k := load(t, p, "k", o)
			if _, err := launch(t, k, randkernel.Case{Global: []int{256}, Args: patternArgs([]int{256})}); err != nil || gathers(k) {
				t.Errorf("on %v, %s gathers or scatters; error %v", o, body, err)
			}
		}
	}
}

func TestHotKernelsKnowTheSizesOfTables(t *testing.T) {
	p := build(t, "kernel void k(global int *out, global const int *in, constant int *t) { out[get_global_id(0)] = t[in[get_global_id(0)]]; }", "")
	o := native(t)
	o.Bounds = true
	k, reference := load(t, p, "k", o), load(t, p, "k", Options{})
	caseOf := func(entries, used uint32) randkernel.Case {
		indexes, table := make([]uint32, 512), make([]uint32, entries)
		for i := range indexes {
			indexes[i], table[uint32(i)%entries] = uint32(i)*7%used, uint32(i*i)
		}
		return randkernel.Case{Global: []int{len(indexes)}, Args: []randkernel.Arg{
			{Kind: randkernel.Output, Data: make([]byte, 4*len(indexes))},
			{Kind: randkernel.Input, Data: words(indexes...)}, {Kind: randkernel.Input, Data: words(table...)},
		}}
	}
	// The second launch finds the kernel hot, and the third brings a larger table.
	for i, entries := range []uint32{6, 6, 40} {
		got, err := launch(t, k, caseOf(entries, entries))
		if want, _ := launch(t, reference, caseOf(entries, entries)); err != nil || !bytes.Equal(got[0], want[0]) {
			t.Fatalf("launch %d gave other results than the interpreter; error %v", i, err)
		}
		if i == 0 {
			heat(k)
		} else if gathers(k) {
			t.Error("the hot variant gathers")
		}
	}
	if _, err := launch(t, k, caseOf(6, 8)); !errors.Is(err, ErrFault) {
		t.Errorf("an index past the table gave %v", err)
	}
}

func TestLookUpsAreCheckedByTheirRealIndexes(t *testing.T) {
	for _, test := range []struct {
		index string
		fails bool
	}{
		{"in[16 * ITEMS - 8 + (x & 7)]", false}, {"in[16 * ITEMS - 7 + (x & 7)]", true}, {"in[16 * ITEMS - 255 + (x >> 24 | 1)]", true},
		{"in[(x & 7) - 1]", true}, {"digits[x & 3]", false}, {"digits[x & 7]", true},
		{"digits[x & 0x101]", true}, {"(digits + 3)[x & 1] * (digits + 4)[x & 1]", true}, {"own[x & 3]", false}, {"own[x & 4]", true},
	} {
		p := build(t, preamble+"constant int digits[5] = {3, 1, 4, 1, 5}; KERNEL(k) { uint x = in[I], own[4] = {x, n, m}; out[I] = "+test.index+"; }", "")
		for _, o := range ways() {
			o.Bounds = true
			_, err := launch(t, load(t, p, "k", o), randkernel.Case{Global: []int{1024}, Args: patternArgs([]int{1024})})
			if test.fails && !strings.Contains(fmt.Sprint(err), "but its length is") || !test.fails && err != nil {
				t.Errorf("on %v, %s gave %v", o, test.index, err)
			}
		}
	}
}

// randomLookUps makes a kernel that reads a table of a random type, size and place, by indexes of many forms.
func randomLookUps(r *rand.Rand) string {
	oneOf := func(words ...string) string { return words[r.IntN(len(words))] }
	integer := func() string { return oneOf("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong") }
	entries := 2 + r.IntN(2<<r.IntN(8))
	values, dropped, signed := make([]string, entries), 64-4<<r.IntN(5), r.IntN(2) == 0
	for i := range values {
		if values[i] = fmt.Sprintf("(T)%dul", r.Uint64()>>dropped); signed {
			values[i] = fmt.Sprintf("(T)%dl", int64(r.Uint64())>>dropped)
		}
	}
	table := oneOf("constant T *t = fixed;", "global const T *t = (global const T *)(in + 16 * ITEMS) - N;", "global const T *t = (global const T *)in + m % 3;",
		"T t[N]; for (int i = 0; i < N; i++) t[i] = fixed[i] + I;",
		"local T t[N]; for (int i = LID; i < N; i += GROUP) t[i] = fixed[i]; barrier(CLK_LOCAL_MEM_FENCE);")
	var uses string
	for range 3 {
		span, step := 1+r.IntN(entries), 1+r.IntN(3)
		count, from := (span+step-1)/step, r.IntN(entries-span+1)
		x := oneOf("x", "(uchar)x", "(ushort)sum", "sum", "(uint)I")
		index := fmt.Sprintf(oneOf("%[1]s %% %[2]d", "min((ulong)%[1]s, %[2]dul - 1)", "clamp((char)%[1]s + 3, 0, %[2]d - 1)", "%[2]d - 1 - %[1]s %% %[2]d"), x, count)
		index = fmt.Sprintf("(%s)(%s) * %d", oneOf("int", "uint", "long", "ushort"), index, step)
		start := fmt.Sprintf(oneOf("%d", "(int)(m %% (%d + 1))", "(uint)Y %% (%d + 1)", "(long)(round %% (%d + 1))"), from)
		uses += fmt.Sprintf(oneOf("%s sum += t[%s + %s];\n", "%s sum ^= (t + %s)[%s];\n"), oneOf("", "", "if (x & 64)"), start, index)
	}
	return fmt.Sprintf(`typedef %s T; enum { N = %d }; constant T fixed[N] = {%s};
		KERNEL(k) { %s u%s x = in[I] * 0x100000001ul, sum = 0;
		for (int round = 0; round < 1 + n %% 3; round++, x = x * 5 + 1) { %s } ((global ulong *)out)[I] = sum; }`,
		integer(), entries, strings.Join(values, ", "), table, strings.TrimPrefix(integer(), "u"), uses)
}

func TestRandomLookUps(t *testing.T) {
	for seed := range seedsFor(3) {
		r := rand.New(rand.NewPCG(seed, 0))
		source, c, all := randomLookUps(r), launchShapes[1+r.IntN(len(launchShapes)-1)], ways()
		c.Kernel, c.Args = "k", patternArgs(c.Global)
		for i := range all {
			all[i].Bounds = r.IntN(2) == 0
		}
		if !agrees(t, build(t, preamble+source, ""), c, all) {
			t.Fatalf("seed %d:\n%s", seed, source)
		}
	}
}
