// Logarithms, powers, and the inverse hyperbolic functions.
//
// x is split into (1 + f) 2^e, with 1 + f between the roots of 1/2 and of 2.

=root_half ${0x3f3504f3u|0x3fe6a09e667f3bcdul}

@ T=float
float2 __split_normal(float x) {
	int d = as_uint(x) - ${root_half};
	return (float2)(as_float((d & 0x7fffff) + ${root_half}) - 1, (float)(d >> 23));
}
// The g for which ln(1 + f) = f + f g.
float __log_excess(float f) { return f * __log_poly(f); }

@ T=double
// The exponent becomes a double by being placed in one's low bits.
double2 __split_normal(double x) {
	ulong d = as_ulong(x) + (as_ulong(1.0) - ${root_half});
	return (double2)(as_double((d & 0xffffffffffffful) + ${root_half}) - 1, as_double(d >> 52 | as_ulong(0x1p52)) - (0x1p52 + 1023));
}
// ln(1 + f) = 2 atanh(s), and 2 s = f (1 - s).
double __log_excess(double f) {
	double s = f / (2 + f), z = s * s;
	return __op_fma(__op_fma(z, -s, z), __atanh_poly(z), -s);
}

@ T=floats
// (f, e). Where the logarithm is infinite or NaN, so is e.
$T2 __split($T x) {
	$T2 parts = __split_normal(x);
	$T f = parts.x, e = parts.y;
	if (__unlikely(!__finite_from(x, ${least_normal}))) {
		parts = __split_normal(x * 0x1p64f);
		f = parts.x;
		e = x == 0 ? -${inf} : x < 0 ? ${nan} : x < 1 ? parts.y - 64 : x;
	}
	return ($T2)(f, e);
}
// log2(x) as a head, a tail, and their rounded sum. It is 2 atanh(s) / ln 2 with
// s = f / (2 + f), whose leading terms are kept with their rounding errors.
$T3 __wide_log2($T x) {
	$T2 parts = __split(x);
	$T f = parts.x, inverse = 1 / (2 + f), s = f * inverse, z = s * s;
	$T s_error = __op_fma(-s, f, __op_fma(s, -2, f)) * inverse;
	$T head = __op_fma(s, 2 * ${log2e}, parts.y), tail = __op_fma(s, 2 * ${log2e}, parts.y - head);
	return __add_higher_terms(head, __op_fma(s_error, __op_fma(z, 2 * ${log2e}, 2 * ${log2e}), tail), s, z);
}
// 2^(y l) for a wide l. Its special values are those of powr.
$T __wide_exp2($T y, $T3 l) {
	$T w = y * l.z, t = __bound(w, ${200.0f|1500.0}) + ${biased_rounder};
	$T r = __op_fma(y, l.y, __op_fma(y, l.x, ${biased_rounder} - t));
	return __exp2_scaled(__op_fabs(w) >= ${200.0f|1500.0} ? 0 : r, t);
}
// |x|^(y + y excess).
$T __wide_power($T x, $T y, $T excess) {
	$T3 l = __wide_log2(__op_fabs(x));
	return __wide_exp2(y, ($T3)(l.x, __op_fma(l.z, excess, l.y), l.z));
}

@ T=float
float3 __add_higher_terms(float head, float tail, float s, float z) {
	float rest = __op_fma(z, __log2_poly(z), 2 * ${log2e_2});
	return (float3)(head, __op_fma(s, rest, tail), __op_fma(s, rest, head));
}
@ T=double
double3 __add_higher_terms(double head, double tail, double s, double z) {
	double cube = s * z, cube_error = __op_fma(s, __op_fma(s, s, -z), __op_fma(s, z, -cube));
	double sum = __op_fma(cube, ${log2_cubic}, head), rest = __op_fma(z * z, __log2_poly(z), 2 * ${log2e_2});
	tail += __op_fma(cube_error, ${log2_cubic}, __op_fma(cube, ${log2_cubic}, head - sum));
	return (double3)(sum, __op_fma(s, rest, tail), __op_fma(s, rest, sum));
}

@ each halves T=floats
$T log($T x) {
	$T2 p = __split(x);
	return __op_fma(p.y, ${ln2}, __op_fma(p.x, __log_excess(p.x), p.x));
}
$T log2($T x) {
	$T2 p = __split(x);
	return __op_fma(p.x, __op_fma(__log_excess(p.x), ${log2e}, ${log2e}), p.y);
}
$T log10($T x) {
	$T2 p = __split(x);
	$T small = p.x * __op_fma(__log_excess(p.x), ${log10e}, ${log10e_2});
	small = __op_fma(__op_fabs(p.y) < ${inf} ? p.y : 0, ${log10_2_2}, small);
	return __op_fma(p.y, ${log10_2}, __op_fma(p.x, ${log10e}, small));
}
$T log1p($T x) {
	$T u = 1 + x;
	$T2 p = __split(u);
	// What 1 + x lost, scaled like f. The derivative of the logarithm there is about 1 - f.
	$T lost = (x - (u - 1)) * as_$T(as_$U(($T)1) + as_$U(p.x + 1) - as_$U(u));
	$T small = __op_fabs(p.y) < 60 ? __op_fma(p.y, ${ln2_2}, __op_fma(lost, -p.x, lost)) : 0;
	$T sum = __op_fma(p.y, ${ln2}, p.x) + __op_fma(p.x, __log_excess(p.x), small);
	return __op_fabs(x) < ${0x1p-24f|0x1p-53} ? x : sum;
}
$T asinh($T x) {
	$T a = __op_fabs(x), near = a + a * a / (1 + __op_sqrt(__op_fma(a, a, 1)));
	return __flip(log1p(a > 0x1p60f ? a : near) + (a > 0x1p60f ? ${ln2} : 0), x);
}
$T acosh($T x) {
	$T t = x - 1, near = t + __op_sqrt(__op_fma(t, t, 2 * t));
	return log1p(x > 0x1p60f ? x : near) + (x > 0x1p60f ? ${ln2} : x < 1 ? ${nan} : 0);
}
$T atanh($T x) { return __flip(0.5f * log1p(2 * __op_fabs(x) / (1 - __op_fabs(x))), x); }

$T powr($T x, $T y) { return __wide_exp2(y, __wide_log2(x)); }
$T pow($T x, $T y) {
	if (y == 2) return x * x;
	$T a = __op_fabs(x), power = __wide_exp2(y, __wide_log2(a));
	if (__unlikely(as_$I(x) < 0 | power != power)) {
		bool whole = __op_rint(y) == y;
		power = whole & __op_rint(y * 0.5f) != y * 0.5f ? __flip(power, x) : power;
		power = !whole & x < 0 & a < ${inf} ? ${nan} : power;
		power = y == 0 | x == 1 | a == 1 & __op_fabs(y) == ${inf} ? 1 : power;
	}
	return power;
}
$T pown($T x, int n) {
	if (n == 2) return x * x;
	$T y = __op_fmin(($T)n, 0x1.fffffep30f), power = __wide_power(x, y, ($T)(n - (int)y) / y);
	return n == 0 ? 1 : n & 1 ? __flip(power, x) : power;
}
$T rootn($T x, int n) {
	$T y = 1 / ($T)n, root = __wide_power(x, y, __op_fma(-y, ($T)n, 1));
	return n & 1 ? __flip(root, x) : n == 0 | x < 0 ? ${nan} : root;
}
// One step of Newton's method mends the error that the logarithm's size causes.
$T cbrt($T x) {
	$T a = __op_fabs(x), y = exp2(log2(a) * (($T)1 / 3));
	return a == 0 | a == ${inf} ? x : __flip(__op_fma(a / (y * y) - y, ($T)1 / 3, y), x);
}
