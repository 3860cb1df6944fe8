package builtin_test

import (
	"flag"
	"math"
	"slices"
	"testing"
)

var stride = flag.Uint("stride", 65521, "the sweep tries every nth float; 1 tries them all")

// The double-precision functions are a reference fast enough to try every float.
// The second operand makes powers finite, and often far from 1.
const sweep = `
float single(float x, float y) { float other; return %[1]s; }
double reference(double x, double y) { double other; return %[1]s; }
kernel void k(global float *errors, global float *places, uint stride) {
	float worst = 0, at = 0;
	for (ulong bits = get_global_id(0) * stride; bits >> 32 == 0; bits += get_global_size(0) * stride) {
		float x = as_float((uint)bits), y = (int)((uint)bits * 2654435761u) * 0x1p-24f / log2(fabs(x));
		double got = single(x, y), want = reference(x, y);
		double ulp = fmax(as_double(as_ulong(want) & 0x7fful << 52), 0x1p-126) * 0x1p-23;
		float error = fabs((isinf(got) ? copysign(0x1p128, got) : got) - want) / ulp;
		error = got == (float)want | isnan(got) & isnan(want) ? 0 : isnan(error) ? INFINITY : error;
		if (error > worst) worst = error, at = x;
	}
	errors[get_global_id(0)] = worst, places[get_global_id(0)] = at;
}`

func TestSweepOfFloats(t *testing.T) {
	for _, f := range approximate {
		t.Run(f.expression, func(t *testing.T) {
			t.Parallel()
			errors, places := make([]float32, 256), make([]float32, 256)
			build(t, sweep, f.expression).run(len(errors), errors, places, uint32(min(*stride, math.MaxUint32)))
			worst := slices.Max(errors)
			t.Logf("%s: %.2f ulp at %x", f.expression, worst, places[slices.Index(errors, worst)])
			if float64(worst) > f.ulps {
				t.Errorf("the bound is %g", f.ulps)
			}
		})
	}
}
