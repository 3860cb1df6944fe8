package builtin_test

import (
	"math"
	"slices"
	"sort"
	"testing"
)

const halfInfinity, halfSign = 0x7c00, 0x8000

func fromHalf(bits uint64) float64 {
	fraction, e := float64(bits&1023), int(bits>>10&31)
	x := math.Ldexp(fraction+1024*truth(e > 0), max(e, 1)-25)
	if e == 31 {
		x = pick(inf, nan, fraction == 0, true, 0)
	}
	return math.Copysign(x, 0.5-float64(bits>>15))
}

// toHalf rounds to nearest by searching, which owes nothing to the compiler's way.
func toHalf(x float64) uint64 {
	if math.IsNaN(x) {
		return 0x7e00
	}
	a := math.Abs(x)
	bits := sort.Search(halfInfinity, func(i int) bool {
		tie := (fromHalf(uint64(i)) + min(fromHalf(uint64(i+1)), 65536)) / 2
		return a < tie || a == tie && i%2 == 0
	})
	return uint64(bits) | math.Float64bits(x)>>48&halfSign
}

func nextHalf(x, y float64) float64 {
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return nan
	case x == 0:
		return math.Copysign(0x1p-24, y)
	case x < y == (x > 0):
		return fromHalf(toHalf(x) + 1)
	}
	return fromHalf(toHalf(x) - 1)
}

func TestHalfArithmeticRoundsOnce(t *testing.T) {
	r, operands := seeded(), make([][]uint64, 3)
	for i := range 6000 {
		x, y, z := r.Uint64()&0xffff, r.Uint64()&0xffff, r.Uint64()&0xffff
		if i%2 == 0 { // a product that is often a tie, which the addend only just decides
			x, y, z = 0x5000|x&0x87e0, 0x5000|y&0x87f0, z&0x8003
		}
		operands[0], operands[1], operands[2] = append(operands[0], x), append(operands[1], y), append(operands[2], z)
	}
	for expression, want := range map[string]func(x, y, z float64) float64{
		"x + y":  func(x, y, _ float64) float64 { return x + y },
		"x - y":  func(x, y, _ float64) float64 { return x - y },
		"x * y":  func(x, y, _ float64) float64 { return x * y },
		"x / y":  func(x, y, _ float64) float64 { return x / y },
		"-x":     func(x, _, _ float64) float64 { return -x },
		"x <= y": func(x, y, _ float64) float64 { return truth(x <= y) },
		"fma(x, y, z)": func(x, y, z float64) float64 {
			if !ordinary(x*y) || !ordinary(z) || x*y == -z {
				return x*y + z
			}
			return roundTo(lift(x*y).add(lift(z)), 0, 11, -13, 65504)
		},
	} {
		for i, got := range evaluate(t, half, operands, half.pattern("(half)("+expression+")"))[0] {
			x, y, z := fromHalf(operands[0][i]), fromHalf(operands[1][i]), fromHalf(operands[2][i])
			if want := fromHalf(toHalf(want(x, y, z))); !identical(fromHalf(got), want) {
				t.Errorf("%s is %x, not %x, for %x, %x, %x", expression, fromHalf(got), want, x, y, z)
				break
			}
		}
	}
}

const halfSweep = `
half narrow(half x, half y) { half other; return %[1]s; }
double reference(double x, double y) { double other; return %[1]s; }
kernel void k(global float *errors) {
	uint bits = get_global_id(0);
	half x = as_half((ushort)bits), y = (int)(bits * 2654435761u) * 0x1p-26f / (bits & 1 ? log2(fabs(x)) : 1);
	double got = narrow(x, y), want = reference(x, y);
	double ulp = fmax(as_double(as_ulong(want) & 0x7fful << 52), 0x1p-14) * 0x1p-10;
	float error = fabs((isinf(got) ? copysign(0x1p16, got) : got) - want) / ulp;
	errors[bits] = as_ushort((half)got) == as_ushort((half)want) | isnan(got) & isnan(want) ? 0 : isnan(error) | want == 0 ? INFINITY : error;
}`

func TestEveryHalf(t *testing.T) {
	for _, f := range approximate {
		errors := make([]float32, 1<<16)
		build(t, halfSweep, f.expression).run(len(errors), errors)
		worst := slices.Max(errors)
		t.Logf("%s: %.2f ulp", f.expression, worst)
		if worst > 1 {
			t.Errorf("%s is %g ulp out at %x", f.expression, worst, fromHalf(uint64(slices.Index(errors, worst))))
		}
	}
}
