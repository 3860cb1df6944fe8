package engine

import (
	"os"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

func TestExplanationsNameTheLine(t *testing.T) {
	p := build(t, preamble+`KERNEL(k) {
		uint x = in[I];
		x += in[x];
		while (x > 9)
			x /= in[I];
		atomic_inc(out + x);
		out[in[I]] = x;
	}`, "")
	text, err := load(t, p, "k", Options{Target: target.AVX512}).Listing("explain", 1, [3]int{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"test.cl:3: gather", "test.cl:4: divergent loop", "test.cl:5: integer division", "test.cl:6: atomic", "test.cl:7: scatter"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
	if strings.Contains(text, "test.cl:2:") {
		t.Errorf("a plain load is blamed in:\n%s", text)
	}
}

func TestCursorsKeepTheirShapeAcrossBarriers(t *testing.T) {
	const read = "barrier(CLK_LOCAL_MEM_FENCE); sum += *p; "
	for _, body := range []string{
		read + "p += m;",
		"p += m; " + read + "p += 2 * m; p--;",
		"for (int j = 0; j < m; j++, p += n) { " + read + "}",
		read + "if (in[k]) { sum ^= *p; p += m; }",
	} {
		p := build(t, preamble+"KERNEL(k) { global const uint *p = in + X; uint sum = 0; for (int k = 0; k < n; k++) { "+body+" } out[X] = sum; }", "")
		text, err := load(t, p, "k", Options{Target: target.AVX2}).Listing("explain", 1, [3]int{64})
		if err != nil || strings.Contains(text, "gather") {
			t.Errorf("%s\n%s%v", body, text, err)
		}
	}
}

func TestStridesThatDoubleOrHalveNeedNoDivision(t *testing.T) {
	for _, loop := range []string{"int d = 1; d < n; d *= 2", "uint d = get_local_size(0) / 2; d > 0; d >>= 1", "int d = 256; d > m; d /= 2"} {
		p := build(t, preamble+"KERNEL(k) { for ("+loop+") { barrier(CLK_GLOBAL_MEM_FENCE); out[I] += LID / d ^ LID % (2 * d); } }", "")
		text, err := load(t, p, "k", Options{Target: target.AVX2}).Listing("explain", 1, [3]int{64})
		if err != nil || strings.Contains(text, "division") {
			t.Errorf("%s\n%s%v", loop, text, err)
		}
	}
}

// No feature sends a kernel to the interpreter or to scalar code.
func TestEveryFeatureIsVectorised(t *testing.T) {
	const work = "float f = as_float(in[I]); for (int j = 0; j < n; j++) f = f * f + 1.0f; "
	for name, source := range map[string]string{
		"irreducible": "KERNEL(k) { " + work + "if (f > 2) goto b; a: f *= 3; b: f -= 1; if (f < 99) goto a; out[I] = f; }",
		"calls":       "__attribute__((noinline)) float g(float f) { return f * f + 2; } KERNEL(k) { " + work + "out[I] = g(f); }",
		"atomics":     "KERNEL(k) { " + work + "atomic_add(out + in[I], f); }",
		"work queue":  "KERNEL(k) { for (int i; (i = atomic_inc(out)) < m;) { " + work + "out[1 + i] += f; } }",
		"retry":       "KERNEL(k) { " + work + "uint e = atomic_load(out); while (e < f && !atomic_compare_exchange_weak(out, &e, f)) {} }",
		"early exit":  "KERNEL(k) { for (int i = 0; i < m && !atomic_load(out); i++) { " + work + "out[1 + I] += f; } }",
		"generic":     "KERNEL(k) { uint own[2] = {0}, *p = in[I] ? out + I : (uint *)own; " + work + "*p = f; out[ITEMS + I] = own[m]; }",
		"printf":      "KERNEL(k) { " + work + `printf("%f %d\n", f, I); }`,
		"images": "kernel void k(read_only image2d_t from, write_only image2d_t to, global const uint *in, int n) { " + work +
			"write_imagef(to, (int2)(X, Y), f * read_imagef(from, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, (float2)(f, Y))); }",
	} {
		for set, register := range map[target.Target]string{target.AVX512: "ps zmm", target.AVX2: "ps ymm", target.NEON: ".4s"} {
			text, err := load(t, build(t, preamble+source, "-cl-std=CL3.0"), "k", Options{Target: set}).Listing("asm", 2, [3]int{})
			if err != nil || !strings.Contains(text, register) {
				t.Errorf("%s on %s has no arithmetic in whole vectors; error %v", name, set, err)
			}
		}
	}
}

func TestStreamingStores(t *testing.T) {
	p := build(t, preamble+"KERNEL(k) { out[I + m % 2] = in[I]; for (int k = 2; k < m % 3 + 4; k++) out[k * ITEMS + I] = n + k; }", "")
	all := ways()
	for i := range all {
		all[i].CacheBytes = 64
	}
	for _, items := range []int{640, 1000} {
		agrees(t, p, randkernel.Case{Kernel: "k", Global: []int{items}, Args: patternArgs([]int{items})}, all)
	}
}

func TestDotProductsKeepToWords(t *testing.T) {
	source, err := os.ReadFile("testdata/dots.cl")
	if err != nil {
		t.Fatal(err)
	}
	p := build(t, preamble+string(source), "")
	for _, kernel := range p.Kernels() {
		text, err := load(t, p, kernel.Name, Options{Target: target.AVX2}).Listing("ir", 1, [3]int{})
		if err != nil {
			t.Fatal(err)
		}
		hasDots, hasParts := strings.Contains(text, "= dot"), strings.Contains(text, " i8") || strings.Contains(text, " i16")
		if strings.HasPrefix(kernel.Name, "word_") && (!hasDots || hasParts) || kernel.Name == "filter" && hasDots {
			t.Errorf("%s became:\n%s", kernel.Name, text)
		}
	}
}
