package compiler

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

const workloads = "../../bench/kernels/*.cl"

func reopen(t *testing.T, p *Program) *Program {
	t.Helper()
	again, err := Open(p.Binary())
	if err != nil {
		t.Fatal(err)
	}
	if again.Hash() != p.Hash() || again.Kind() != p.Kind() || again.Settings() != p.Settings() || again.Module().String() != p.Module().String() {
		t.Error("the binary gives another program")
	}
	return again
}

func TestWorkloadsBuildAndReopen(t *testing.T) {
	for _, src := range sources(t, workloads) {
		t.Run(filepath.Base(src.Name), func(t *testing.T) { reopen(t, build(t, src, optionsOf(src))) })
	}
}

func object(t *testing.T, text, options string) *Program {
	t.Helper()
	p, log, err := Compile(Source{Text: text}, options, map[string]string{"dir/twice.h": "inline int twice(int x) { return 2 * x; }"})
	if err != nil {
		t.Fatal(log)
	}
	return reopen(t, p)
}

func linked(t *testing.T, options string, inputs ...*Program) *Program {
	t.Helper()
	p, log, err := Link(inputs, options)
	if err != nil {
		t.Fatal(log)
	}
	return reopen(t, p)
}

// threeUnits is the program of testdata/version1.bin.
func threeUnits(t *testing.T) *Program {
	functions := object(t, `#include "dir/twice.h"
		static int own(void) { return 1; }
		extern constant int table[];
		int f(int i) { return twice(table[i]) + own(); }`, "-cl-kernel-arg-info")
	data := object(t, "constant int table[] = {sizeof 1.0, N};", "-DN=20 -cl-single-precision-constant")
	main := object(t, `#include <dir/twice.h>
		static int own(void) { return 100; }
		int f(int), unused(void);
		int unreached(void) { return unused(); }
		kernel void k(global int *p) {
		#pragma unroll 2
			for (int i = 0; i < 2; i++) p[i] = f(i) + twice(own());
		}`, "-cl-std=CL3.0")
	return linked(t, "", main, linked(t, "-create-library -enable-link-options", functions, data))
}

func TestLinkedAndReleasedBinariesRun(t *testing.T) {
	fixture, err := os.ReadFile("testdata/version1.bin")
	if err != nil {
		t.Fatal(err)
	}
	released, err := Open(fixture)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []*Program{threeUnits(t), released} {
		if got := interpret(t, p, 0)[:2]; !slices.Equal(got, []int32{209, 241}) || p.Settings() != (Settings{}) {
			t.Errorf("got %v with %+v", got, p.Settings())
		}
	}
}

// In the first release, OpenCL C 3.0 had no generic address space.
func TestReleasedBinariesKeepTheirPrivatePointers(t *testing.T) {
	released, err := Open([]byte(sources(t, "testdata/version1-private.bin")[0].Text))
	if err != nil || interpret(t, reopen(t, released), 0)[0] != 42 {
		t.Errorf("the stored binary gives another result, or %v", err)
	}
}

// The fixture is OpenCL C that calls a function of a SPIR-V module, which reads a variable of the source.
func TestSourceLinksWithSPIRV(t *testing.T) {
	released, err := Open([]byte(sources(t, "testdata/version2.bin")[0].Text))
	if err != nil || interpret(t, released, 0)[0] != 42 {
		t.Errorf("the stored binary gives another result, or %v", err)
	}
	const shared = "typedef struct { int a, b; } pair; pair scaled(pair p); extern constant int factor;"
	module, err := spirvtest.Compile(t, shared+"pair scaled(pair p) { return (pair){p.b * factor, p.a}; }")
	if err != nil {
		t.Fatal(err)
	}
	caller := object(t, shared+"constant int factor = 6; kernel void k(global int *p) { *p = scaled((pair){1, 7}).a; }", "")
	p, _, err := Link([]*Program{caller, object(t, module, "")}, "")
	if err != nil || interpret(t, p, 0)[0] != 42 {
		t.Fatalf("the linked program gives another result, or %v", err)
	}
	reopen(t, p)
}

func TestSettingsKeepTheirBitsInABinary(t *testing.T) {
	for bits, want := range map[byte]Settings{0: {}, 7: {}, 8: {NoBoundsChecks: true}, 16: {UniformGroups: true}} {
		p, err := Open(pack(func(w io.Writer) { _, _ = w.Write([]byte{byte(Executable), bits}) }))
		if err != nil || reopen(t, p).Settings() != want {
			t.Errorf("%d does not give %+v; error %v", bits, want, err)
		}
	}
}

func TestLinkingJoinsSettings(t *testing.T) {
	const unchecked, uniform = "-trefoil-no-bounds-checks", "-cl-uniform-work-group-size"
	for options, want := range map[[3]string]Settings{
		{unchecked, "", ""}:        {},
		{unchecked, unchecked, ""}: {NoBoundsChecks: true},
		{"", "", unchecked}:        {NoBoundsChecks: true},
		{"", uniform, ""}:          {UniformGroups: true},
		{"", "", uniform}:          {UniformGroups: true},
	} {
		if got := linked(t, options[2], object(t, "", options[0]), object(t, "", options[1])).Settings(); got != want {
			t.Errorf("%q: got %+v", options, got)
		}
	}
}

func TestLinkErrors(t *testing.T) {
	const caller = "int f(int); kernel void k(global int *p) { *p = f(1); }"
	for _, c := range [][3]string{
		{caller, "", "'f' is used but never defined"},
		{caller, "static int f(int x) { return x; }", "'f' is used but never defined"},
		{caller, "int f(float x) { return x; }", "is declared as 'int (int)' but defined as 'int (float)'"},
		{caller, "constant int f = 1;", "but defined as 'int'"},
		{caller, caller, "'k' is defined in more than one program"},
		{"void a(void); void b(void) { a(); }", "void b(void); void a(void) { b(); }", "recursive call"},
	} {
		_, log, err := Link([]*Program{object(t, c[0], ""), object(t, c[1], "")}, "")
		if !errors.Is(err, ErrLink) || !strings.Contains(log, c[2]) {
			t.Errorf("want %q, got %v", c[2], err)
		}
	}
}

func TestDamagedBinariesAreRefused(t *testing.T) {
	good := threeUnits(t).Binary()
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		for _, bad := range [][]byte{good[:i], flipped} {
			if _, err := Open(bad); !errors.Is(err, ErrBinary) {
				t.Fatalf("at byte %d: %v", i, err)
			}
		}
	}
}

// The fuzzer's bytes are also tried as a payload, since it would never guess a checksum.
func FuzzOpen(f *testing.F) {
	fixture := []byte(sources(f, "testdata/version1.bin")[0].Text)
	payload, _ := unpack(fixture)
	f.Add(fixture)
	f.Add(payload)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, packed := range [][]byte{data, pack(func(w io.Writer) { _, _ = w.Write(data) })} {
			p, err := Open(packed)
			if requireNoBug(t, p, err); err != nil && !errors.Is(err, ErrBinary) {
				t.Fatal(err)
			}
		}
	})
}

func TestOptions(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "with space")
	if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "v.h"), []byte("#define V 9"), 0o644)); err != nil {
		t.Fatal(err)
	}
	const text = "#if __has_include(<v.h>)\n#include <v.h>\n#endif\nkernel void k(global int *p) { *p = V; }"
	for options, want := range map[string]int32{
		"-DV":                                  1,
		" -D  V=2\n-w":                         2,
		"-DF(a,b)=a*b -DV=F(2,3)":              6,
		`-DV="1 + 2"`:                          3,
		`-D"V=1 + 3"`:                          4,
		`-DV=sizeof("abcd")`:                   5,
		`-DV=sizeof(\"ab\")`:                   3,
		`-DV='a'`:                              'a',
		"-DV=1 -UV -DV=7":                      7,
		`-I "` + dir + `"`:                     9,
		`-I"` + dir + `"`:                      9,
		"-DV=__OPENCL_C_VERSION__":             120,
		"-DV=__opencl_c_fp64 -cl-std=CL3.0":    1,
		"-DV=CL_VERSION_1_1 -cl-std=CL1.1":     110,
		"-DV=sizeof(1.0) -cl-mad-enable -Wall": 8,
		"-DV=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math": 1,
	} {
		if got := interpret(t, build(t, Source{Text: text}, options), 0)[0]; got != want {
			t.Errorf("%s: got %d, want %d", options, got, want)
		}
	}
	for options, want := range map[string]error{
		"-D": ErrOptions, "-nonsense": ErrOptions, "-cl-std=CL9.9": ErrOptions, `-I "open`: ErrOptions, "-create-library": ErrOptions,
		"-DV -cl-std=CL2.0": nil, "-DV=1 -DV=2 -Werror": ErrSource, "-DV=1 -DV=2 -Werror -w": nil, "-DV=1 -DV=2": nil,
	} {
		if _, _, err := Build(Source{Text: text}, options); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", options, err, want)
		}
	}
}

func TestSignature(t *testing.T) {
	k := build(t, Source{Text: `typedef struct { char c; float3 v; } S; enum e { E };
		__attribute__((vec_type_hint(int4))) kernel __attribute__((reqd_work_group_size(2, 3,4)))
		void k(global const unsigned int *restrict a, constant S *b, local volatile void *c,
		       S d, enum e f, write_only image3d_t g, image2d_t h, sampler_t i) {}`}, "").Kernels()[0]
	if k.Required != [3]int{2, 3, 4} || k.Attributes != "vec_type_hint(int4) reqd_work_group_size(2, 3,4)" {
		t.Errorf("got %v and %q", k.Required, k.Attributes)
	}
	word := &abi.Layout{Name: "uint", Size: 4, Align: 4, Scalar: abi.Unsigned}
	record := &abi.Layout{Name: "S", Size: 32, Align: 16, Fields: []abi.Field{
		{Name: "c", Layout: &abi.Layout{Name: "char", Size: 1, Align: 1, Scalar: abi.Signed}},
		{Name: "v", Offset: 16, Layout: &abi.Layout{Name: "float3", Size: 16, Align: 16, Len: 3, Elem: &abi.Layout{Name: "float", Size: 4, Align: 4, Scalar: abi.Float}}},
	}}
	want := abi.Signature{Args: []abi.Arg{
		{Name: "a", TypeName: "uint*", Kind: abi.ArgGlobal, Const: true, Restrict: true, Layout: word},
		{Name: "b", TypeName: "S*", Kind: abi.ArgConstant, Const: true, Layout: record},
		{Name: "c", TypeName: "void*", Kind: abi.ArgLocal, Volatile: true},
		{Name: "d", TypeName: "S", Layout: record},
		{Name: "f", TypeName: "enum e", Layout: word},
		{Name: "g", TypeName: "image3d_t", Kind: abi.ArgImage, Image: abi.Image3D, Access: abi.WriteOnly},
		{Name: "h", TypeName: "image2d_t", Kind: abi.ArgImage, Image: abi.Image2D, Access: abi.ReadOnly},
		{Name: "i", TypeName: "sampler_t", Kind: abi.ArgSampler},
	}}
	if want.Place(); !reflect.DeepEqual(k.Args, want.Args) {
		t.Errorf("got  %+v\nwant %+v", k.Args, want.Args)
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, src := range sources(b, workloads) {
		b.Run(filepath.Base(src.Name), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := Build(src, optionsOf(src)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
