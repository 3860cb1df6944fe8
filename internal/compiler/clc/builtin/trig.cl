// Trigonometric functions and their inverses.
//
// An angle is reduced to r = x - k pi/2, with pi/2 in three parts. That is accurate
// up to near_angle; the few lanes beyond it start again in __sincos_far.

=near_angle ${0x1p17f|0x1p40}

@ T=floats
$T __reduce_angle($T x, $T k) { return __op_fma(k, -${half_pi_3}, __op_fma(k, -${half_pi_2}, __op_fma(k, -${half_pi}, x))); }
// The sine and cosine of r + quadrant pi/2.
$T2 __sincos_quadrant($T r, $U quadrant) {
	$T z = r * r, s = r * __op_fma(z, __sin_poly(z), 1), c = __op_fma(z, __cos_poly(z), 1);
	$U odd = quadrant << ${31|63}, opposite = quadrant << ${30|62} & ${sign};
	bool swap = as_$I(odd) < 0;
	return ($T2)(as_$T(as_$U(swap ? c : s) ^ opposite), as_$T(as_$U(swap ? s : c) ^ opposite ^ odd));
}
$T2 __sincos_near($T x) {
	$T t = __op_fma(x, 2 * ${inv_pi}, ${rounder});
	return __sincos_quadrant(__reduce_angle(x, t - ${rounder}), as_$U(t));
}
// The branch comes last, so that a sine and a cosine of one angle share all before it.
$T2 __sincos($T x) {
	$T2 both = __sincos_near(x);
	if (__unlikely(__op_fabs(x) > ${near_angle})) both = __sincos_far(x);
	return both;
}
$T2 __sincospi($T x) {
	$T turn = __op_fma(__op_rint(x * 0.5f), -2, x), t = __op_fma(turn, 2, ${rounder});
	$T r = __op_fma(t - ${rounder}, -0.5f, turn);
	$T2 both = __sincos_quadrant(__op_fma(r, ${pi}, r * ${pi_2}), as_$U(t));
	return ($T2)(both.x == 0 ? __flip(($T)0, x) : both.x, both.y == 0 ? 0 : both.y);
}

// These multiply by 2/pi a digit at a time. Each product is exact, and whole
// quadrants leave the sum at once, so it rounds only after all cancellation.
@ noinline
float2 __sincos_far(float x) {
	double scaled = x, sum = 0, quadrant = 0;
	for (int i = 0; i < 8; i++) {
		scaled *= 0x1p-24;
		sum = __op_fma(scaled, __two_over_pi[i], sum);
		double k = __op_rint(sum);
		sum -= k;
		quadrant += __op_fma(__op_rint(k * 0.25), -4, k);
	}
	return __sincos_quadrant((float)(sum * ${M_PI_2}), (uint)(int)quadrant);
}
// The two halves of x take turns.
double2 __sincos_far(double x) {
	double part = as_double(as_ulong(x) & ~0x7fffffful), other = x - part, sum = 0, lost = 0, quadrant = 0;
	for (int i = 0; i < 100; i++) {
		double scaled = part * 0x1p-24, digit = __two_over_pi[i >> 1], next = __op_fma(scaled, digit, sum), k = __op_rint(next);
		lost += __op_fma(scaled, digit, sum - next);
		sum = next - k;
		quadrant += __op_fma(__op_rint(k * 0.25), -4, k);
		part = other;
		other = scaled;
	}
	return __sincos_quadrant(__op_fma(sum, ${M_PI_2}, lost * ${M_PI_2}), as_ulong(quadrant + 0x1.8p52));
}

@ each halves T=float
$T sin($T x) {
	float s = __sincos_near(x).x;
	if (__unlikely(__op_fabs(x) > 0x1p17f)) s = __sincos_far(x).x;
	return s;
}
$T cos($T x) {
	float c = __sincos_near(x).y;
	if (__unlikely(__op_fabs(x) > 0x1p17f)) c = __sincos_far(x).y;
	return c;
}

// A second polynomial is dear in double precision, so these cover half a turn with one.
@ T=double
double __sin_half_turn(double r, double t) {
	double z = r * r;
	return as_double(as_ulong(r * __op_fma(z, __wide_sin_poly(z), 1)) ^ as_ulong(t) << 63);
}
@ each T=double
double sin(double x) {
	double t = __op_fma(x, ${inv_pi}, ${rounder}), s = __sin_half_turn(__reduce_angle(x, __op_fma(t, 2, -2 * ${rounder})), t);
	if (__unlikely(__op_fabs(x) > ${near_angle})) s = __sincos_far(x).x;
	return s;
}
double cos(double x) {
	double t = __op_fma(x, ${inv_pi}, 0.5) + ${rounder}, c = __sin_half_turn(__reduce_angle(x, __op_fma(t - ${rounder}, 2, -1)), t);
	if (__unlikely(__op_fabs(x) > ${near_angle})) c = __sincos_far(x).y;
	return c;
}

@ each halves T=floats A=writable
$T sincos($T x, $A $T *cosine) {
	$T2 both = __sincos(x);
	*cosine = both.y;
	return both.x;
}

@ T=floats
$T __ratio($T2 both) { return both.x / both.y; }
// The arctangent of the lesser of two magnitudes over the greater; NaN if either is.
$T __atan_octant($T a, $T b) {
	$T q = __op_fmin(a, b) / __op_fmax(b, a);
	q = a == b ? (a == 0 ? 0 : ($T)1) : q;
	return __atan_unit(q);
}
$T __atan_unit($T q) {
	$T z = q * q;
	return __op_fma(q * z, __atan_poly(z), q);
}
// Moves an angle from the first octant to that of (x, y).
$T __unfold($T angle, $T y, $T x, $T half_turn) {
	angle = __op_fabs(y) > __op_fabs(x) ? half_turn * 0.5f - angle : angle;
	return __flip(as_$I(x) < 0 ? half_turn - angle : angle, y);
}
// The arcsine of a up to 1/2, and beyond that half of its arccosine.
$T __asin_folded($T a) {
	$T z = a > 0.5f ? __op_fma(a, -0.5f, 0.5f) : a * a, s = a > 0.5f ? __op_sqrt(z) : a;
	return __op_fma(s * z, __asin_poly(z), s);
}
$T __asin_unfolded($T x, $T p, $T half_turn) { return __flip(__op_fabs(x) > 0.5f ? __op_fma(p, -2, half_turn * 0.5f) : p, x); }
$T __acos_unfolded($T x, $T p, $T half_turn) { return __op_fabs(x) > 0.5f ? __op_fma(__flip(p, x), 2, x < 0 ? half_turn : 0) : half_turn * 0.5f - __flip(p, x); }

@ each halves T=floats
$T tan($T x) { return __ratio(__sincos(x)); }
$T sinpi($T x) { return __sincospi(x).x; }
$T cospi($T x) { return __sincospi(x).y; }
$T tanpi($T x) { return __ratio(__sincospi(x)); }
$T asin($T x) { return __asin_unfolded(x, __asin_folded(__op_fabs(x)), ${pi}); }
$T acos($T x) { return __acos_unfolded(x, __asin_folded(__op_fabs(x)), ${pi}); }
$T asinpi($T x) { return __asin_unfolded(x, __asin_folded(__op_fabs(x)) * ${inv_pi}, ($T)1); }
$T acospi($T x) { return __acos_unfolded(x, __asin_folded(__op_fabs(x)) * ${inv_pi}, ($T)1); }
$T atan($T x) { return __unfold(__atan_unit(__op_fmin(1 / __op_fabs(x), __op_fabs(x))), x, ($T)1, ${pi}); }
$T atanpi($T x) { return atan2pi(x, ($T)1); }
$T atan2($T y, $T x) { return __unfold(__atan_octant(__op_fabs(y), __op_fabs(x)), y, x, ${pi}); }
$T atan2pi($T y, $T x) {
	$T angle = __atan_octant(__op_fabs(y), __op_fabs(x)) * ${inv_pi};
	return __unfold(__op_fabs(y) == __op_fabs(x) & x != 0 ? 0.25f : angle, y, x, ($T)1);
}
