package cl_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestRanges(t *testing.T) {
	r := open(t)
	ids := r.kernel(`kernel void ids(global int *p) {
		int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
		p[x - get_global_offset(0) + get_global_size(0) * (y - get_global_offset(1) + get_global_size(1) * z)] =
			1000 * get_work_dim() + 100 * z + 10 * y + x;
	}`)
	b := r.ints(0, 0, 0, 0)
	cl.Must(r.q.Launch(ids, cl.Global(2, 2).Local(2, 1).Offset(3, 5), b))
	r.holds(b, 2053, 2054, 2063, 2064)
	cl.Must(r.q.Launch(ids, cl.Global(1, 2, 2), b))
	r.holds(b, 3000, 3010, 3100, 3110)
	cl.Must(r.q.Task(ids, b))
	r.holds(b, 1000, 3010, 3100, 3110)

	const prime = 10007
	b = cl.Must(cl.NewBuffer[int32](r.Device, prime))
	cl.Must(r.q.Launch(ids, cl.Global(prime), b))
	r.holds(b, count(1000 + prime)[1000:]...)

	tooMany := r.Info().MaxGroupSize + 1
	for _, bad := range []cl.Range{
		{}, cl.Global(1, 1, 1, 1), cl.Global(-1), cl.Global(4).Local(0), cl.Global(4).Local(-2), cl.Global(4).Local(3),
		cl.Global(4, 4).Local(2), cl.Global(4).Offset(1, 1), cl.Global(4).Offset(-1), cl.Global(tooMany).Local(tooMany),
		cl.Global(math.MaxInt, math.MaxInt, math.MaxInt),
	} {
		r.fails(errOf(r.q.Launch(ids, bad, b)), cl.ErrRange, "Launch ids")
	}
}

func TestEmptyLaunchHonoursItsDependencies(t *testing.T) {
	r := open(t)
	gate, b := r.gate(), r.ints(0)
	e := cl.Must(r.q.After(gate).Launch(r.kernel(addSource), cl.Global(1, 0), b, 1))
	r.status(e, cl.Queued)
	r.ok(gate.Complete())
	r.holds(b, 0)
}

func TestKernelMayHaveNoParameters(t *testing.T) {
	r := open(t)
	program, b := cl.Must(r.Build("kernel void none(void) {}\n"+addSource)), r.ints(1)
	r.done(r.q.Task(cl.Must(program.Kernel("none"))))
	r.done(r.q.Task(cl.Must(program.Kernel("add")), b, 2))
	r.holds(b, 3)
}

func TestRequiredGroupSize(t *testing.T) {
	r := open(t)
	k := r.kernel(`kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int *p) { p[0] = get_local_size(0); }`)
	b := r.ints(0)
	cl.Must(r.q.Launch(k, cl.Global(8), b))
	r.holds(b, 4)
	r.fails(errOf(r.q.Launch(k, cl.Global(8).Local(2), b)), cl.ErrRange)
	r.fails(errOf(r.q.Task(k, b)), cl.ErrRange)
	if got := cl.Must(k.Limits()).RequiredGroupSize; got != [3]int{4, 1, 1} {
		t.Errorf("the required size is %v", got)
	}
}

func TestSubGroupSizeIsThatOfTheLimits(t *testing.T) {
	r := open(t)
	if !slices.Contains(r.Info().Extensions, "cl_khr_subgroups") {
		t.Skip("the device has no sub-groups")
	}
	k := cl.Must(r.BuildKernel("kernel void k(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1); }", cl.CompilerFlags("-cl-std=CL3.0")))
	limits := cl.Must(k.Limits())
	r.gives(k, limits.MaxGroupSize, limits.MaxGroupSize, func(int32) int32 { return int32(limits.SubGroupSize) })
}

func TestEveryKindOfArgumentArrives(t *testing.T) {
	r := open(t)
	k := r.kernel(`
		typedef struct { char tag; float3 at; short pair[2]; } Thing;
		kernel void k(global double *out, constant int *table, global int *null, local int *scratch,
		              char c, ushort u, long l, float f, double d, float2 z, int4 v, Thing t) {
			scratch[2] = table[1];
			double all[] = {scratch[2], null == 0, c, u, l, f, d, z.y, v.w, t.tag, t.at.z, t.pair[1]};
			for (int i = 0; i < 12; i++) out[i] = all[i];
		}`)
	type thing struct {
		Tag  int8
		_    [15]byte
		At   [4]float32
		Pair [2]int16
		_    [12]byte
	}
	type metres float64
	out := cl.Must(cl.NewBuffer[float64](r.Device, 12))
	cl.Must(r.q.Task(k, out, r.ints(0, 7), nil, cl.Local[int32](3), -128, uint16(65535), -1<<30, 0.5, metres(0.1),
		complex64(2i), struct{ X, Y, Z, W int32 }{W: 9}, thing{Tag: -3, At: [4]float32{2: 1.5}, Pair: [2]int16{1: -4}}))
	same(t, cl.Must(out.Download(background, r.q)), []float64{7, 1, -128, 65535, -1 << 30, 0.5, 0.1, 2, 9, -3, 1.5, -4})
}

func zeros[T any](r *rig) *cl.Buffer[T] { return cl.Must(cl.NewBuffer[T](r.Device, 4)) }

func TestArgumentsAreCheckedByType(t *testing.T) {
	r := open(t)
	type (
		particle struct {
			Position [3]float32
			_        float32
			Mass     float32
			ID       uint32
			_        [8]byte
		}
		unpadded struct {
			Position [3]float32
			Mass     float32
			ID       uint32
		}
		short struct {
			Position [4]float32
			Mass     float32
			ID       uint32
		}
		signed struct {
			Position [4]float32
			Mass     float32
			ID       int32
		}
		swapped  struct{ Y, X float32 }
		renamed  struct{ Left, Top float32 }
		extra    struct{ X, Y, Z float32 }
		missing  struct{ X float32 }
		embedded struct{ *cl.Buffer[float32] }
	)
	const types = `
		typedef struct { float3 position; float mass; uint id; } Particle;
		typedef struct { float x, y; } Point;
		typedef struct { Point corners[2]; } Box;
		typedef union { int i; float f; } Either;`
	type test struct {
		parameter string
		arg       any
		refusal   string // empty if it is accepted
	}
	tests := []test{
		{"float a", float32(1), ""},
		{"float a", int32(1), "int32 does not match the kernel's float"},
		{"float a", 1, "int does not match"},
		{"float a", 1e300, "cannot hold 1e+300"},
		{"float a", nil, "not nil"},
		{"float a", "1", "string"},
		{"float a", zeros[float32](r), "takes a value"},
		{"double a", float32(1), "float32 does not match"},
		{"int a", uint32(1), "uint32 does not match"},
		{"int a", 1.0, "float64 does not match"},
		{"int a", true, "bool"},
		{"uint a", -1, "cannot hold -1"},
		{"uchar a", 256, "cannot hold 256"},
		{"char a", 128, "cannot hold 128"},
		{"float3 a", [4]float32{}, ""},
		{"float3 a", [3]float32{}, "takes 12 bytes, but the kernel's float3 takes 16"},
		{"float4 a", [4]int32{}, "does not match"},
		{"Either a", [4]byte{}, ""},
		{"Particle a", particle{}, ""},
		{"Particle a", [32]cl.Raw{}, ""},
		{"Particle a", unpadded{}, "unpadded.Mass is at byte 12, but the kernel's Particle.mass is at byte 16"},
		{"global Particle *a", zeros[particle](r), ""},
		{"global Particle *a", zeros[cl.Raw](r), ""},
		{"global Particle *a", zeros[float32](r), "float32 does not match"},
		{"global Particle *a", zeros[short](r), "takes 24 bytes, but the kernel's Particle takes 32"},
		{"global Particle *a", zeros[signed](r), "signed.ID is int32, but the kernel's Particle.id is uint"},
		{"global Point *a", zeros[float32](r), ""},
		{"global Point *a", zeros[renamed](r), ""},
		{"global Point *a", zeros[swapped](r), "swapped.X is at byte 4"},
		{"global Point *a", zeros[extra](r), "extra.Z is not in the kernel's Point"},
		{"Point a", missing{}, "no field for the kernel's Point.y"},
		{"global Box *a", zeros[struct{ Corners [2]swapped }](r), "Corners[0].X is at byte 4"},
		{"global float4 *a", zeros[float32](r), ""},
		{"global float *a", zeros[complex64](r), ""},
		{"global char *a", zeros[byte](r), ""},
		{"global half *a", zeros[uint16](r), ""},
		{"global void *a", zeros[particle](r), ""},
		{"global float3 *a", zeros[[3]float32](r), "takes 12 bytes"},
		{"global float *a", zeros[float64](r), "float64 does not match"},
		{"global float *a", zeros[byte](r), "uint8 does not match"},
		{"global float *a", []float32{1}, "takes a *cl.Buffer, not []float32"},
		{"global float *a", embedded{zeros[float32](r)}, "takes a *cl.Buffer"},
		{"global float *a", zeros[float32](open(t)), "context"},
		{"local float *a", cl.Local[int32](1), "int32 does not match"},
		{"local float *a", cl.Local[float32](-1), "negative"},
		{"local float *a", new(cl.Local[float32]), "takes a cl.Local"},
		{"image2d_t a", zeros[float32](r), "takes a *cl.Image"},
		{"sampler_t a", 0, "takes a cl.Sampler"},
	}
	source := types
	if r.hasHalves() {
		source += "\n" + enableHalves
		tests = append(tests, []test{
			{"global half4 *a", zeros[cl.Half](r), ""},
			{"half2 a", [2]cl.Half{}, ""},
			{"half a", 65520.0, "cannot hold"},
			{"half a", float32(1), "float32 does not match"},
		}...)
	}
	for i, test := range tests {
		source += fmt.Sprintf("kernel void k%d(%s) {}\n", i, test.parameter)
	}
	program := cl.Must(r.Build(source))
	for i, test := range tests {
		t.Run(fmt.Sprintf("%s given %T", test.parameter, test.arg), func(t *testing.T) {
			r := &rig{t, r.Device, r.q}
			k := cl.Must(program.Kernel(fmt.Sprint("k", i)))
			for range 2 { // the second time, from what the kernel remembers
				if _, err := r.q.Launch(k, cl.Global(0), test.arg); test.refusal == "" {
					r.ok(err)
				} else if test.refusal != "context" {
					r.fails(err, cl.ErrArgument, "Launch k", "argument 0", " a)", test.refusal)
				} else {
					r.fails(err, cl.ErrInvalid, "context")
				}
			}
		})
	}
	r.fails(errOf(r.q.Task(r.kernel(addSource), r.ints(0))), cl.ErrArgument, "1 arguments", "add(global int* p, int n)")
	r.fails(errOf(r.q.Task(open(t).kernel(addSource), nil, 1)), cl.ErrInvalid, "context")
}

func TestAccessOutOfBoundsFailsTheEvent(t *testing.T) {
	devicetest.NeedBuiltIn(t, "bounds checks")
	r := open(t)
	add, b := cl.Must(r.BuildKernel("\n"+addSource, cl.FileName("add.cl"))), r.ints(0, 0)
	r.fails(r.q.Run(background, add, cl.Global(3), b, 0), cl.ErrFault, "add.cl:2")
	r.ok(r.q.Run(background, add, cl.Global(2), b, 1))
	r.holds(b, 1, 1)
}

func TestKernelsPrint(t *testing.T) {
	devicetest.NeedBuiltIn(t, "a choice of where to print")
	var printed bytes.Buffer
	dev := cl.Must(cl.Open(cl.PrintTo(&printed)))
	defer dev.Close()
	err := dev.Queue().Run(background, cl.Must(dev.BuildKernel(`kernel void k(int n) { printf("n is %d\n", n); }`)), cl.Global(1), 4)
	if err != nil || printed.String() != "n is 4\n" {
		t.Errorf("got %q, %v", printed.String(), err)
	}
}

func TestGoFunctionsSeeTheirBuffers(t *testing.T) {
	r := open(t)
	type samples []int32
	backing := count(3)
	in, out := cl.Must(cl.Wrap(r.Device, backing)), r.ints(0, 0, 0)
	cl.Must(r.q.Launch(r.kernel(addSource), cl.Global(3), in, 1))
	cl.Must(r.q.Call(func(ctx context.Context, out []int32, in samples, again []int32) error {
		if &in[0] != &backing[0] {
			return errors.New("the wrapped slice was copied")
		}
		out[0], again[2] = in[0]+in[2], in[1]
		return ctx.Err()
	}, out, in, out))
	r.holds(out, 4, 0, 2)

	r.fails(cl.Must(r.q.Call(func() error { return errPlanted })).Wait(background), errPlanted)
	if err := cl.Must(r.q.Call(func() { panic("on purpose") })).Wait(background); !bytes.Contains(fmt.Append(nil, err), []byte("on purpose")) {
		t.Errorf("a panic gave %v", err)
	}
	for _, f := range []any{nil, 1, (func([]int32))(nil), func() {}, func([]float32) {}, func(...int32) {}, func([]int32) int { return 0 }} {
		r.fails(errOf(r.q.Call(f, out)), cl.ErrArgument)
	}
}

func TestAGoFunctionLeavesWhatLiesBetweenItsSubBuffers(t *testing.T) {
	r := open(t)
	step := r.Info().Alignment / 4
	whole := r.ints(make([]int32, 3*step)...)
	first, between, last := cl.Must(whole.Sub(0, 1)), cl.Must(whole.Sub(step, 1)), cl.Must(whole.Sub(2*step, 1))
	r.done(r.q.Call(func(last, first []int32) error {
		first[0], last[0] = 1, 3
		return cl.Must(between.Fill(r.Queue(), 2)).Wait(background)
	}, last, first))
	all := cl.Must(whole.Download(background, r.q))
	same(t, []int32{all[0], all[step], all[2*step]}, []int32{1, 2, 3})
}
