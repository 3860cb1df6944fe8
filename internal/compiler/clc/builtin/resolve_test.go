package builtin_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

var (
	int1    = builtin.Type{Kind: types.Int}
	uint1   = builtin.Type{Kind: types.UInt}
	char1   = builtin.Type{Kind: types.Char}
	float1  = builtin.Type{Kind: types.Float}
	double1 = builtin.Type{Kind: types.Double}
	float2  = builtin.Type{Kind: types.Float, Lanes: 2}
	float4  = builtin.Type{Kind: types.Float, Lanes: 4}
)

func in(space types.Quals, t builtin.Type) builtin.Type {
	t.Space = space
	return t
}

func TestOverloads(t *testing.T) {
	type args = []builtin.Type
	written := builtin.Type{Kind: types.Image, Image: abi.Image2D, Access: abi.WriteOnly}
	for _, c := range []struct {
		name string
		args args
		want string // the parameters, or part of the error
	}{
		{"pow", args{float1, int1}, "[float float]"},
		{"pow", args{int1, double1}, "[double double]"},
		{"max", args{float4, int1}, "[float4 float4]"},
		{"step", args{float1, float4}, "[float4 float4]"},
		{"ldexp", args{float4, uint1}, "[float4 int4]"},
		{"mul24", args{char1, char1}, "[int int]"},
		{"native_sin", args{double1}, "[float]"},
		{"vload4", args{int1, in(types.Constant, char1)}, "[ulong __constant char *]"},
		{"atomic_add", args{in(types.Local, uint1), int1}, "[__local uint * uint]"},
		{"frexp", args{float1, in(types.Private, uint1)}, "[float __private int *]"},
		{"atomic_load_explicit", args{in(types.Global, int1), int1, uint1}, "[__global int * int int]"},
		{"sqrt", args{int1}, "call to 'sqrt(int)' is ambiguous"},
		{"max", args{int1, uint1}, "ambiguous"},
		{"fmin", args{float1, double1}, "ambiguous"},
		{"dot", args{float4, float2}, "no matching function for call to 'dot(float4, float2)'"},
		{"vstore4", args{float4, int1, in(types.Constant, float1)}, "no matching function"},
		{"read_imagef", args{written, float2}, "no matching function"},
		{"sin", args{float1, float1}, "; it takes 1 argument"},
		{"clamp", args{float1}, "; it takes 3 arguments"},
		{"sin", make(args, 20), "too many arguments"},
	} {
		instance, err := builtin.Resolve(c.name, c.args)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(instance.Params)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s%v: got %s, want %s", c.name, c.args, got, c.want)
		}
	}
}

func TestVisibleNames(t *testing.T) {
	for _, name := range []string{"sin", "convert_uchar16_sat_rtn", "vstorea_half3_rtz", "atom_inc", "half_recip", "read_mem_fence"} {
		if !builtin.Has(name, 120) {
			t.Errorf("%s is missing", name)
		}
	}
	for _, name := range []string{"", "ctz", "atomic_load", "convert_float_sat", "convert_int5", "vload", "native_", "__flip", "__two_over_pi"} {
		if builtin.Has(name, 120) {
			t.Errorf("OpenCL C 1.2 sees %q", name)
		}
	}
	if _, ok := builtin.Macro("memory_order_relaxed", 120); ok || !builtin.Has("ctz", 300) {
		t.Error("names of later versions are wrong")
	}
}

// caller writes a kernel that calls an overload.
func caller(number int, f builtin.Form, result builtin.Type) string {
	params, args := "__global uchar *global_, __local uchar *local_, __constant uchar *constant_", make([]string, len(f.Params))
	for i, p := range f.Params {
		switch {
		case p.Kind == types.Event && p.Space != 0:
			args[i] = "&event"
		case p.Kind == types.Event:
			args[i] = "event"
		case p.Space != 0:
			args[i] = fmt.Sprintf("(%s)%s_", p, strings.Fields(p.String())[0][2:])
		case p.Kind > types.Double:
			args[i] = fmt.Sprint("handle", i)
			params += fmt.Sprintf(", %s %s", p, args[i])
		default:
			args[i] = fmt.Sprintf("((__global %s *)global_)[%d]", p, i)
		}
	}
	use := ""
	if result.Kind > types.Bool && result.Kind <= types.Double {
		use = fmt.Sprintf("*(__global %s *)global_ = ", result)
	}
	return fmt.Sprintf("__kernel void k%d(%s) { double16 room; private void *private_ = &room; void *generic_ = get_global_id(0) ? global_ : (void *)&room; event_t event = 0; %s%s(%s); }\n",
		number, params, use, f.Name, strings.Join(args, ", "))
}

func TestEveryOverloadCompiles(t *testing.T) {
	seen := map[string]bool{}
	for forms := range slices.Chunk(builtin.Forms(), 500) {
		var source strings.Builder
		for i, f := range forms {
			instance, err := builtin.Resolve(f.Name, f.Params)
			if err != nil || !slices.Equal(instance.Params, f.Params) || seen[instance.Name] {
				t.Fatalf("%v is not reached, or is defined twice: %v", f, err)
			}
			seen[instance.Name] = true
			source.WriteString(caller(i, f, instance.Result))
		}
		p, log, err := compiler.Build(compiler.Source{Text: source.String()}, "-cl-std=CL3.0")
		if err == nil {
			err = ir.Verify(p.Module(), ir.Item)
		}
		if err != nil {
			t.Errorf("from %v on: %.600v\n%.900s", forms[0], err, log)
		}
	}
}

func TestIndexCoversEveryFile(t *testing.T) {
	files, _ := filepath.Glob("*.cl")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil || !slices.ContainsFunc(builtin.Sources[:], func(s *string) bool { return *s == string(text) }) {
			t.Errorf("source.go does not list %s: %v", file, err)
		}
		if len(text) > math.MaxUint16 {
			t.Errorf("%s is too long for the index's offsets", file)
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		builtin.Forget()
		builtin.Has("main", 120)
	}
}

func BenchmarkFirstCalls(b *testing.B) {
	for b.Loop() {
		builtin.Forget()
		for _, name := range []string{"exp", "sqrt", "fabs", "normalize", "convert_uchar4_sat_rte", "convert_float4"} {
			if _, err := builtin.Resolve(name, []builtin.Type{float4}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
