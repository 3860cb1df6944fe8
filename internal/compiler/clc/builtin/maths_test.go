package builtin_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

var samples = flag.Int("samples", 250, "random arguments for each maths function")

var inf, nan = math.Inf(1), math.NaN()

// edges are the magnitudes where a function changes course, or its reduction is hardest.
var edges = []float64{
	0, inf, nan, 0.25, 0.5, 1, 1.5, 2, 3, 0x1p-149, 0x1p-1074, 0x1p-126, 0x1p-1022, math.MaxFloat32, math.MaxFloat64,
	0x1p23 + 1, 0x1p52 + 1, 88.7, 103.9, 709.7, 745.1, 35.03, 171.6, 0x1.6ac5b262ca1ffp849, 0x1.f37c8ap95,
}

func (n number) sample(r *rand.Rand) uint64 {
	var x float64
	switch r.IntN(8) {
	case 0, 1:
		return n.cut(r.Uint64())
	case 2:
		x = 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(53))
	case 3:
		x = float64(r.Uint64()>>(20+r.IntN(44))) * math.Pi / 2
	case 4:
		x = math.Ldexp(r.Float64(), r.IntN(12))
	case 5:
		x = float64(r.IntN(400)) / 4
	default:
		x = math.Ldexp(r.Float64(), 2-r.IntN(4))
	}
	return n.encode(math.Copysign(x, r.Float64()-0.5))
}

// operands gives the edges, in pairs if there are two operands, and then random numbers.
func (n number) operands(count int) [][]uint64 {
	var signed []uint64
	for _, e := range edges {
		signed = append(signed, n.encode(e), n.encode(-e))
	}
	var x, y []uint64
	for i, a := range signed {
		for j, b := range signed {
			if i == j || count == 2 && (min(i, j) < 6 || max(i, j) < 18) {
				x, y = append(x, a), append(y, b)
			}
		}
	}
	r := seeded()
	for i := range *samples {
		a, b := n.sample(r), n.sample(r)
		if i%3 == 0 { // so that a power is finite, and often far from 1
			b = n.encode((r.Float64() - 0.5) * 2 * math.Log2(n.largest()) / math.Log2(math.Abs(n.float(a))))
		}
		x, y = append(x, a), append(y, b)
	}
	return [][]uint64{x, y}
}

func (n number) largest() float64 { return n.float(n.encode(inf) - 1) }

// format gives the bits of precision and the least normal exponent, as big.Float counts them.
func (n number) format() (digits, least int) {
	switch n {
	case half:
		return 11, -13
	case single:
		return 24, -125
	}
	return 53, -1021
}

func (n number) ulps(got float64, want wide) float64 {
	digits, least := n.format()
	rounded := n.float(n.encode(want.float()))
	switch {
	case got == rounded && (got == 0 || math.IsInf(got, 0)) && math.Signbit(got) == math.Signbit(rounded):
		return 0
	case math.IsNaN(got) || math.IsInf(got, 0) || want.IsInf() || want.Sign() == 0:
		return inf
	}
	return math.Abs(lift(got).sub(want).scale(digits - max(want.MantExp(nil), least)).float())
}

func ordinary(x float64) bool { return x != 0 && math.Abs(x) < inf }

// function is an expression of x and y with its references. Where precise is nil,
// or an operand or rough's result is zero, infinite or NaN, rough decides.
type function struct {
	expression string
	ulps       float64
	rough      func(x, y float64) float64
	precise    func(x, y wide) wide
}

func unary(name string, ulps float64, rough func(float64) float64, precise func(wide) wide) function {
	f := function{expression: name + "(x)", ulps: ulps, rough: func(x, _ float64) float64 { return rough(x) }}
	if precise != nil {
		f.precise = func(x, _ wide) wide { return precise(x) }
	}
	return f
}

func (f function) error(n number, x, y, got float64) float64 {
	want := f.rough(x, y)
	switch {
	case math.IsNaN(want) && math.IsNaN(got):
		return 0
	case math.IsNaN(want):
		return inf
	case f.precise == nil:
		return n.ulps(got, lift(n.float(n.encode(want))))
	case !ordinary(x) || !ordinary(y) || !ordinary(want):
		return n.ulps(got, lift(want))
	}
	return n.ulps(got, f.precise(lift(x), lift(y)))
}

func inHalfTurns(name string, ulps float64, rough func(float64) float64, precise func(wide) wide) function {
	return unary(name, ulps, func(x float64) float64 { return rough(x) / math.Pi }, func(x wide) wide { return precise(x).div(pi()) })
}

// finite stands in for a rough reference that is only wanted for its special cases.
func finite(special func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if ordinary(x) {
			return 1
		}
		return special(x)
	}
}

func roughSinpi(x float64) float64 {
	if math.Mod(x, 1) == 0 {
		return math.Copysign(0, x)
	}
	return math.Sin(math.Mod(x, 2) * math.Pi)
}

func roughCospi(x float64) float64 {
	if math.Abs(math.Mod(x, 1)) == 0.5 {
		return 0
	}
	return math.Cos(math.Mod(x, 2) * math.Pi)
}

func roughPow(x, y float64) float64 {
	if ordinary(x) && ordinary(y) && (x > 0 || y == math.Trunc(y)) {
		return 1
	}
	return math.Pow(x, y)
}

func roughPowr(x, y float64) float64 {
	if x < 0 || math.IsNaN(y*math.Log(x)) {
		return nan
	}
	return roughPow(math.Abs(x), y)
}

func roughRootn(x, y float64) float64 {
	switch n := saturated(y); {
	case math.Mod(n, 2) != 0:
		return math.Copysign(roughPow(math.Abs(x), 1/n), x)
	case n != 0 && x >= 0:
		return roughPow(math.Abs(x), 1/n)
	}
	return nan
}

func saturated(y float64) float64 {
	if math.IsNaN(y) {
		return 0
	}
	return math.Trunc(max(min(y, math.MaxInt32), math.MinInt32))
}

func atan(x wide) wide { return atan2(x, one) }

// Go's Atan2 loses the sign of a quotient that underflows.
func roughAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

var approximate = []function{
	unary("sin", 4, math.Sin, sin),
	unary("cos", 4, math.Cos, cos),
	unary("tan", 5, math.Tan, func(x wide) wide { return sin(x).div(cos(x)) }),
	{"sincos(x, &other)", 4, func(x, _ float64) float64 { return math.Sin(x) }, func(x, _ wide) wide { return sin(x) }},
	{"(sincos(x, &other), other)", 4, func(x, _ float64) float64 { return math.Cos(x) }, func(x, _ wide) wide { return cos(x) }},
	unary("sinpi", 4, roughSinpi, sinpi),
	unary("cospi", 4, roughCospi, cospi),
	unary("tanpi", 6, func(x float64) float64 { return roughSinpi(x) / roughCospi(x) }, func(x wide) wide { return sinpi(x).div(cospi(x)) }),
	unary("asin", 4, math.Asin, asin),
	unary("acos", 4, math.Acos, acos),
	unary("atan", 5, math.Atan, atan),
	inHalfTurns("asinpi", 5, math.Asin, asin),
	inHalfTurns("acospi", 5, math.Acos, acos),
	inHalfTurns("atanpi", 5, math.Atan, atan),
	{"atan2(x, y)", 6, roughAtan2, atan2},
	{"atan2pi(x, y)", 6, func(x, y float64) float64 { return roughAtan2(x, y) / math.Pi }, func(x, y wide) wide { return atan2(x, y).div(pi()) }},
	unary("exp", 3, finite(math.Exp), exp),
	unary("exp2", 3, math.Exp2, func(x wide) wide { return exp(x.mul(ln2)) }),
	unary("exp10", 3, finite(math.Exp), func(x wide) wide { return exp(x.mul(log(lift(10)))) }),
	unary("expm1", 3, finite(math.Expm1), expm1),
	unary("sinh", 4, finite(math.Sinh), sinh),
	unary("cosh", 4, finite(math.Cosh), cosh),
	unary("tanh", 5, math.Tanh, func(x wide) wide { return sinh(x).div(cosh(x)) }),
	unary("log", 3, math.Log, log),
	unary("log2", 3, math.Log, func(x wide) wide { return log(x).div(ln2) }),
	unary("log10", 3, math.Log, func(x wide) wide { return log(x).div(log(lift(10))) }),
	unary("log1p", 2, math.Log1p, log1p),
	unary("asinh", 4, math.Asinh, func(x wide) wide { return log1p(x.abs().add(x.mul(x).div(one.add(hypot(x, one))))).signedAs(x) }),
	unary("acosh", 4, math.Acosh, func(x wide) wide { return log(x.add(x.mul(x).sub(one).sqrt())) }),
	unary("atanh", 5, math.Atanh, func(x wide) wide { return log1p(x).sub(log1p(x.neg())).scale(-1) }),
	{"pow(x, y)", 16, roughPow, func(x, y wide) wide { return power(x, y, y.float()) }},
	{"powr(x, y)", 16, roughPowr, func(x, y wide) wide { return power(x, y, 0) }},
	unary("cbrt", 2, math.Cbrt, func(x wide) wide { return power(x, one.over(3), 1) }),
	unary("rsqrt", 2, func(x float64) float64 { return 1 / math.Sqrt(x) }, func(x wide) wide { return one.div(x.sqrt()) }),
	{"hypot(x, y)", 4, math.Hypot, hypot},
	unary("erf", 16, math.Erf, erf),
	unary("erfc", 16, math.Erfc, erfc),
	unary("tgamma", 16, func(x float64) float64 {
		if x != math.Trunc(x) && ordinary(x) && x < 172 {
			return 1
		}
		return math.Gamma(x)
	}, gamma),
	unary("degrees", 2, func(x float64) float64 { return x }, func(x wide) wide { return x.mul(lift(180)).div(pi()) }),
	unary("radians", 2, func(x float64) float64 { return x }, func(x wide) wide { return x.over(180).mul(pi()) }),
}

// withInteger take y as an int.
var withInteger = []function{
	{"pown(x, convert_int_sat(y))", 16, roughPow, func(x, n wide) wide { return power(x, n, n.float()) }},
	{"rootn(x, convert_int_sat(y))", 16, roughRootn, func(x, n wide) wide { return power(x, one.div(n), n.float()) }},
	{"ldexp(x, convert_int_sat(y))", 0, func(x, n float64) float64 { return math.Ldexp(x, int(n)) }, nil},
}

func fmax(x, y float64) float64 {
	if x > y || math.IsNaN(y) {
		return x
	}
	return y
}

// pick gives x if first, else y if second, else tie.
func pick(x, y float64, first, second bool, tie float64) float64 {
	switch {
	case first:
		return x
	case second:
		return y
	}
	return tie
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// quotient is the low seven bits of the quotient that remquo gives, with its sign.
func quotient(x, y float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return 0
	}
	q, _ := lift(x).bits(2200).sub(lift(math.Remainder(x, y))).div(lift(y)).Int(nil)
	sign := q.Sign()
	return float64(sign * int(q.Abs(q).Uint64()&127))
}

var exactly = []function{
	unary("sqrt", 0, math.Sqrt, nil),
	unary("fabs", 0, math.Abs, nil),
	unary("floor", 0, math.Floor, nil),
	unary("ceil", 0, math.Ceil, nil),
	unary("trunc", 0, math.Trunc, nil),
	unary("round", 0, math.Round, nil),
	unary("rint", 0, math.RoundToEven, nil),
	unary("logb", 0, math.Logb, nil),
	unary("ilogb", 0, func(x float64) float64 { return float64(math.Ilogb(x)) }, nil),
	unary("sign", 0, func(x float64) float64 { return pick(0, x, math.IsNaN(x), x == 0, math.Copysign(1, x)) }, nil),
	unary("isinf", 0, func(x float64) float64 { return truth(math.IsInf(x, 0)) }, nil),
	unary("isnan", 0, func(x float64) float64 { return truth(math.IsNaN(x)) }, nil),
	unary("isfinite", 0, func(x float64) float64 { return truth(math.Abs(x) < inf) }, nil),
	{"islessgreater(x, y)", 0, func(x, y float64) float64 { return truth(x < y || x > y) }, nil},
	{"isunordered(x, y)", 0, func(x, y float64) float64 { return truth(math.IsNaN(x) || math.IsNaN(y)) }, nil},
	{"copysign(x, y)", 0, math.Copysign, nil},
	{"fmod(x, y)", 0, math.Mod, nil},
	{"remainder(x, y)", 0, math.Remainder, nil},
	{"remquo(x, y, &integer)", 0, math.Remainder, nil},
	{"(remquo(x, y, &integer), integer)", 0, quotient, nil},
	{"fmax(x, y)", 0, fmax, nil},
	{"fmin(x, y)", 0, func(x, y float64) float64 { return -fmax(-x, -y) }, nil},
	{"fdim(x, y)", 0, func(x, y float64) float64 { return pick(0, 0, x <= y, false, x-y) }, nil},
	{"maxmag(x, y)", 0, func(x, y float64) float64 {
		return pick(x, y, math.Abs(x) > math.Abs(y), math.Abs(y) > math.Abs(x), fmax(x, y))
	}, nil},
	{"minmag(x, y)", 0, func(x, y float64) float64 {
		return pick(x, y, math.Abs(x) < math.Abs(y), math.Abs(y) < math.Abs(x), -fmax(-x, -y))
	}, nil},
	{"frexp(x, &integer)", 0, func(x, _ float64) float64 { f, _ := math.Frexp(x); return f }, nil},
	{"(frexp(x, &integer), integer)", 0, func(x, _ float64) float64 { _, e := math.Frexp(x); return float64(e) }, nil},
	{"(modf(x, &other), other)", 0, func(x, _ float64) float64 { return math.Trunc(x) }, nil},
	{"(fract(x, &other), other)", 0, func(x, _ float64) float64 { return math.Floor(x) }, nil},
	{"modf(x, &other)", 0, func(x, _ float64) float64 {
		return math.Copysign(pick(0, 0, math.IsInf(x, 0), false, math.Mod(x, 1)), x)
	}, nil},
}

// ofOneType have references that depend on the precision.
func ofOneType(n number) []function {
	next := math.Nextafter
	switch n {
	case half:
		next = nextHalf
	case single:
		next = func(x, y float64) float64 { return float64(math.Nextafter32(float32(x), float32(y))) }
	}
	_, least := n.format()
	return []function{
		{"nextafter(x, y)", 0, func(x, y float64) float64 { return pick(y, 0, x == y, false, next(x, y)) }, nil},
		{"fract(x, &other)", 0, func(x, _ float64) float64 {
			return pick(math.Copysign(0, x), 0, x == 0 || math.IsInf(x, 0), false, min(x-math.Floor(x), next(1, 0)))
		}, nil},
		unary("isnormal", 0, func(x float64) float64 { return truth(ordinary(x) && math.Ilogb(x) >= least-1) }, nil),
	}
}

func checkFunctions(t *testing.T, n number, functions []function, second func(float64) float64) {
	for _, f := range functions {
		count := 1
		if strings.Contains(f.expression, "y)") || strings.Contains(f.expression, "y,") {
			count = 2
		}
		operands := n.operands(count)
		worst, at := 0.0, 0
		results := evaluate(t, n, operands, n.pattern("("+n.name+")"+f.expression))[0]
		for i, got := range results {
			y := 1.0
			if count == 2 {
				y = second(n.float(operands[1][i]))
			}
			if e := f.error(n, n.float(operands[0][i]), y, n.float(got)); e > worst {
				worst, at = e, i
			}
		}
		t.Logf("%s %s: %.2f ulp", n, f.expression, worst)
		if worst > f.ulps {
			t.Errorf("%s %s is %x, %.3g ulp out, for x = %x, y = %x", n, f.expression, n.float(results[at]), worst, n.float(operands[0][at]), n.float(operands[1][at]))
		}
	}
}

func identity(y float64) float64 { return y }

func TestAccuracy(t *testing.T) {
	for _, n := range append(floats, half) {
		checkFunctions(t, n, approximate, identity)
		checkFunctions(t, n, withInteger, saturated)
		checkFunctions(t, n, exactly, identity)
		checkFunctions(t, n, ofOneType(n), identity)
	}
}

func TestReducedAccuracy(t *testing.T) {
	within := func(name string, f func(float64) float64) function {
		return function{name + "(fmod(x, 65536.0f))", 8, func(x, _ float64) float64 { return f(math.Mod(x, 65536)) }, nil}
	}
	for _, prefix := range []string{"half_", "native_"} {
		checkFunctions(t, single, []function{
			within(prefix+"sin", math.Sin), within(prefix+"cos", math.Cos), within(prefix+"tan", math.Tan),
			unary(prefix+"exp", 3, math.Exp, nil),
			unary(prefix+"log", 3, math.Log, nil),
			unary(prefix+"recip", 0, func(x float64) float64 { return 1 / x }, nil),
			{prefix + "rsqrt(isnormal(x) ? x : x * 0)", 8, func(x, _ float64) float64 { return 1 / math.Sqrt(x*truth(math.Abs(x) >= 0x1p-126 && ordinary(x))) }, nil},
			{prefix + "powr(x, y)", 512, roughPowr, func(x, y wide) wide { return power(x, y, 0) }},
		}, identity)
	}
}

// The specification leaves lgamma's accuracy open; it is held to an absolute error near its zeros.
func TestLogGamma(t *testing.T) {
	for _, n := range floats {
		operands := n.operands(1)
		digits, _ := n.format()
		rows := evaluate(t, n, operands, n.pattern("lgamma_r(x, &integer)"), "integer")
		for i, bits := range operands[0] {
			x, got := n.float(bits), n.float(rows[0][i])
			want, sign := math.Lgamma(x)
			if math.Abs(x) < 0x1p-1000 || math.IsInf(x, 0) { // where Go's is wrong
				want = math.Abs(math.Log(math.Abs(x)*0x1p100) - 100*math.Ln2)
			}
			if x > 0.5 && x < 2.5 && want != 0 { // where Go's loses digits
				want = log(gamma(lift(x))).float()
			}
			if signed := x > 0 || x < math.Ceil(x); !signed {
				sign = 0
			}
			same := rows[0][i] == n.encode(want) || math.IsNaN(got) && math.IsNaN(want)
			if !same && !(math.Abs(got-want) <= math.Ldexp(max(math.Abs(want), 1), 5-digits)) || int(rows[1][i]) != sign {
				t.Errorf("%s lgamma_r(%x) is %g and %d, not %g and %d", n, x, got, int(rows[1][i]), want, sign)
			}
		}
	}
}
