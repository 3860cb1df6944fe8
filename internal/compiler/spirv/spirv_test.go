package spirv_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

func TestInstructionsGiveTheirValues(t *testing.T) {
	dev := open(t)
	for _, f := range fragments(t, "testdata/values.txt") {
		t.Run(f.name, func(t *testing.T) {
			p, err := dev.BuildSPIRV([]byte(f.module(t)))
			if err != nil {
				t.Fatal(err)
			}
			if out, err := launch(t, dev, p, cl.Global(1), 1); err != nil || fmt.Sprint(int32(out[0])) != f.want {
				t.Errorf("got %d, want %s; error %v", int32(out[0]), f.want, err)
			}
		})
	}
}

func TestFaultyModulesAreRefused(t *testing.T) {
	for _, f := range fragments(t, "testdata/errors.txt") {
		t.Run(f.name, func(t *testing.T) {
			_, log, err := compiler.Build(compiler.Source{Name: "m.spv", Text: f.module(t)}, "")
			if !errors.Is(err, compiler.ErrSource) || !strings.Contains(log, f.want) || !strings.Contains(log, "m.spv") {
				t.Errorf("want %q, got %s", f.want, log)
			}
		})
	}
}

func TestAnErrorHasTheOffsetOfItsInstruction(t *testing.T) {
	module := readFile(t, "testdata/scale.spv")
	for cut := range len(module) {
		m, err := spirv.Parse(module[:cut])
		if err == nil {
			continue
		}
		e, ok := errors.AsType[*spirv.Error](err)
		if m != nil || !ok || e.Offset > cut {
			t.Fatalf("cut at %d: %v", cut, err)
		}
		if _, err := spirv.Parse(module[:e.Offset]); e.Instruction != "" && err != nil && strings.Contains(err.Error(), "claims") {
			t.Fatalf("cut at %d: no instruction starts at %d", cut, e.Offset)
		}
	}
}

// Each level doubles the work, unless the reader counts it.
func TestSharedPartsCannotExplode(t *testing.T) {
	text := "%t0 = OpTypeStruct\n%v0 = OpConstantComposite %t0\n"
	for i := range 60 {
		text += fmt.Sprintf("%%t%d = OpTypeStruct %%t%d %%t%[2]d\n%%v%[1]d = OpConstantComposite %%t%[1]d %%v%[2]d %%v%[2]d\n", i+1, i)
	}
	_, log, _ := compiler.Build(compiler.Source{Text: fragment{text: text}.module(t)}, "")
	if !strings.Contains(log, "parts in all") {
		t.Error(log)
	}
}

func TestClangsModulesAgreeWithTheirSource(t *testing.T) {
	const items, words = 64, 256
	paths, _ := filepath.Glob("testdata/clang/*.cl")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, dev := readFile(t, path), open(t)
			run := func(p *cl.Program, err error) []uint32 {
				if err != nil {
					t.Fatal(err)
				}
				return cl.Must(launch(t, dev, p, cl.Global(items).Local(32), items*words))
			}
			want := run(dev.Build(source, cl.CompilerFlags("-cl-std=CL3.0")))
			for _, level := range []string{"-O0", "-O2"} {
				module := cl.Must(spirvtest.Compile(t, source, "-cl-std=CL2.0", level))
				for i, got := range run(dev.BuildSPIRV([]byte(module))) {
					if got != want[i] {
						t.Fatalf("%s: result %d of item %d is %#x, want %#x", level, i%words, i/words, got, want[i])
					}
				}
			}
		})
	}
}

func TestBoundsAreChecked(t *testing.T) {
	const stray = "\t%p = OpInBoundsPtrAccessChain %global %out i32(4)\n\tOpStore %p i32(1)\n"
	dev := open(t)
	for text, want := range map[string]string{
		stray: "m.spv:28",
		"%file = OpString \"own.c\"\n\tOpLine %file 7 1\n" + stray: "own.c:7",
	} {
		p := cl.Must(dev.BuildSPIRV([]byte(fragment{text: text}.module(t)), cl.FileName("m.spv")))
		if _, err := launch(t, dev, p, cl.Global(1), 4); err == nil || !strings.Contains(err.Error(), want+":") {
			t.Errorf("want a fault at %s, got %v", want, err)
		}
	}
}

func TestExecutionModesBindTheLaunch(t *testing.T) {
	dev := open(t)
	const size = "OpDecorate %size BuiltIn WorkgroupSize\n%i64x3 = OpTypeVector %i64 3\n%input = OpTypePointer Input %i64x3\n%size = OpVariable %input Input\n" +
		"\t%all = OpLoad %i64x3 %size\n\t%x = OpCompositeExtract %i64 %all 0\n\t%r = OpUConvert %i32 %x\n"
	for _, mode := range []string{"OpExecutionMode %test SubgroupsPerWorkgroup 2", "OpExecutionModeId %test LocalSizeId i32(32) i32(1) i32(1)"} {
		p := cl.Must(dev.BuildSPIRV([]byte(fragment{text: size + mode}.module(t))))
		if out, err := launch(t, dev, p, cl.Global(64), 1); err != nil || out[0] != 32 {
			t.Errorf("%s: groups of %d; error %v", mode, out[0], err)
		}
		if _, err := dev.Queue().Launch(cl.Must(p.Kernel("test")), cl.Global(64).Local(16), nil); err == nil || !strings.Contains(err.Error(), "requires") {
			t.Errorf("%s: groups of 16 gave %v", mode, err)
		}
	}
}

// Items that wait for each other are each a sub-group.
func TestAWaitingKernelGetsItsCountOfSubGroups(t *testing.T) {
	dev := open(t)
	p := cl.Must(dev.BuildSPIRV([]byte(fragment{text: `OpCapability Groups
OpExecutionMode %test SubgroupsPerWorkgroup 2
OpDecorate %count BuiltIn NumSubgroups
%input = OpTypePointer Input %i32
%count = OpVariable %input Input
	%flag = OpInBoundsPtrAccessChain %global %out i32(1)
	OpBranch %wait
	%wait = OpLabel
	%seen = OpAtomicLoad %i32 %flag i32(1) i32(0)
	%mine = OpAtomicIIncrement %i32 %flag i32(1) i32(0)
	%early = OpIEqual %bool %seen %mine
	%any = OpGroupAny %bool i32(3) %early
	OpBranchConditional %any %done %wait
	%done = OpLabel
	%r = OpLoad %i32 %count`}.module(t))))
	if size := cl.Must(cl.Must(p.Kernel("test")).Limits()).SubGroupSize; size != 1 {
		t.Fatalf("sub-groups of %d", size)
	}
	for _, items := range []cl.Range{cl.Global(32), cl.Global(32).Local(2)} {
		if out, err := launch(t, dev, p, items, 2); err != nil || out[0] != 2 {
			t.Errorf("%d sub-groups; error %v", out[0], err)
		}
	}
}

func TestImages(t *testing.T) {
	dev := open(t)
	module := cl.Must(spirvtest.Compile(t, readFile(t, "testdata/images.cl"), "-cl-std=CL2.0"))
	signs := cl.Must(cl.NewImage[int8](dev, cl.Format{Order: cl.RGBA, Type: cl.Int8}, cl.Image3D(4, 5, 6)))
	plain := cl.Must(cl.NewImage[uint8](dev, cl.Format{Order: cl.RGBA, Type: cl.Uint8}, cl.Image2DArray(7, 8, 9)))
	out, err := launch(t, dev, cl.Must(dev.BuildSPIRV([]byte(module))), cl.Global(1), 20, signs, plain)
	if want := []uint32{1<<32 - 5, 127, 1<<32 - 128, 1, 5, 200, 255, 255, 4, 5, 6, 0, 7, 8, 9, 0, 1, 1, 0, 0}; err != nil || !slices.Equal(out, want) {
		t.Errorf("got %v, want %v; error %v", out, want, err)
	}
}

func TestPrintf(t *testing.T) {
	var printed bytes.Buffer
	dev := open(t, cl.PrintTo(&printed))
	module := cl.Must(spirvtest.Compile(t, `kernel void test(global uint *p) {
		printf("%d %u %hhx %ld %.1f %s %v2hhd %v2hlf\n", *p - 1, *p - 1, *p - 1, *p - 2L, 0.5f, "text", (char2)(-1, 2), (float2)(1, 2));
	}`))
	cl.Must(launch(t, dev, cl.Must(dev.BuildSPIRV([]byte(module))), cl.Global(1), 1))
	if want := "-1 4294967295 ff -2 0.5 text -1,2 1.000000,2.000000\n"; printed.String() != want {
		t.Errorf("got %q, want %q", &printed, want)
	}
}

func TestArgumentsAreDescribed(t *testing.T) {
	module := cl.Must(spirvtest.Compile(t, `typedef struct { char c; long n; } pair;
		kernel __attribute__((reqd_work_group_size(4, 2, 1)))
		void k(global const uint *restrict in, local float4 *tile, pair p, write_only image2d_array_t picture, sampler_t s) {}`, "-cl-kernel-arg-info"))
	p, _, err := compiler.Build(compiler.Source{Text: module}, "")
	if err != nil {
		t.Fatal(err)
	}
	k, got := p.Kernels()[0], []string{}
	for _, a := range k.Args {
		got = append(got, fmt.Sprint(a.Name, " ", a.TypeName, " ", a.Size, a.Const, a.Restrict))
	}
	want := []string{"in uint* 16 true true", "tile float4* 16 false false", "p pair 16 false false", "picture image2d_array_t 48 false false", "s sampler_t 4 false false"}
	if !slices.Equal(got, want) || k.Required != [3]int{4, 2, 1} {
		t.Errorf("got %q for groups of %v", got, k.Required)
	}
}
