// Functions on the representation of floating-point numbers, remainders, and the common functions.

=inf ${as_float(0x7f800000)|as_double(0x7ff0000000000000l)}
=nan ${as_float(0x7fc00000)|as_double(0x7ff8000000000000l)|as_half((ushort)0x7e00)}
=sign ${0x80000000u|0x8000000000000000ul|0x8000}
=exponent ${0x7f800000u|0x7ff0000000000000ul}
=least_normal ${0x1p-126f|0x1p-1022|0x1p-14h}
=fraction_bits ${23|52}
=bias ${127|1023}
// Adding this rounds a number to an integer, which the sum's low bits then hold.
=rounder ${0x1.8p23f|0x1.8p52}

@ T=reals N=any
$T$N fabs($T$N x) { return __op_fabs(x); }
$T$N fma($T$N x, $T$N y, $T$N z) { return __op_fma(x, y, z); }
$T$N copysign($T$N x, $T$N y) { return __flip(__op_fabs(x), y); }
$T$N nan($U$N code) { return as_$T$N(($U$N)(code & ~${sign} | as_$U(${nan}))); }
// x, negated if the sign bit of y is set.
$T$N __flip($T$N x, $T$N y) { return as_$T$N(($U$N)(as_$U$N(x) ^ as_$U$N(y) & ${sign})); }

@ halves T=floats N=any
$T$N floor($T$N x) { return __op_floor(x); }
$T$N ceil($T$N x) { return __op_ceil(x); }
$T$N trunc($T$N x) { return __op_ftruncate(x); }
$T$N rint($T$N x) { return __op_rint(x); }
$T$N round($T$N x) { return __op_ftruncate(x + __flip(($T$N)${0x1.fffffep-2f|0x1.fffffffffffffp-2}, x)); }
$T$N sqrt($T$N x) { return __op_sqrt(x); }
$T$N mad($T$N x, $T$N y, $T$N z) { return __op_fma(x, y, z); }
$T$N fmin($T$N x, $T$N y) { return y != y ? x : __op_fmin(x, y); }
$T$N fmax($T$N x, $T$N y) { return y != y ? x : __op_fmax(x, y); }
$T$N fdim($T$N x, $T$N y) { return x <= y ? ($T$N)0 : x - y; }
$T$N maxmag($T$N x, $T$N y) { return __op_fabs(x) > __op_fabs(y) ? x : __op_fabs(y) > __op_fabs(x) ? y : fmax(x, y); }
$T$N minmag($T$N x, $T$N y) { return __op_fabs(x) < __op_fabs(y) ? x : __op_fabs(y) < __op_fabs(x) ? y : fmin(x, y); }

$T$N min($T$N x, $T$N y) { return __op_fmin(y, x); }
$T$N max($T$N x, $T$N y) { return __op_fmax(y, x); }
$T$N clamp($T$N x, $T$N low, $T$N high) { return __op_fmin(__op_fmax(x, low), high); }
$T$N degrees($T$N x) { return x * ${radian}; }
$T$N radians($T$N x) { return x * ${degree}; }
$T$N mix($T$N x, $T$N y, $T$N a) { return __op_fma(y - x, a, x); }
$T$N step($T$N edge, $T$N x) { return x < edge ? ($T$N)0 : ($T$N)1; }
$T$N sign($T$N x) { return x != x ? ($T$N)0 : x == 0 ? x : __flip(($T$N)1, x); }
$T$N smoothstep($T$N from, $T$N to, $T$N x) {
	$T$N t = __op_fmin(__op_fmax((x - from) / (to - from), 0), 1);
	return t * t * __op_fma(t, -2, 3);
}

@ T=reals N=any A=writable
$T$N modf($T$N x, $A $T$N *whole) {
	$T$N cut = __op_ftruncate(x);
	*whole = cut;
	return copysign(x == cut ? ($T$N)0 : x - cut, x);
}
$T$N fract($T$N x, $A $T$N *whole) {
	$T$N below = __op_floor(x), part = __op_fmin(($T$N)${0x1.fffffep-1f|0x1.fffffffffffffp-1|0x1.ffcp-1h}, x - below);
	*whole = below;
	return x == 0 | __op_fabs(x) == ${inf} ? __flip(($T$N)0, x) : part;
}

@ T=floats
// Whether low <= x < infinity, for a positive normal low, in one comparison.
bool __finite_from($T x, $T low) { return as_$I(as_$U(x) + as_$U(${least_normal})) >= as_$I(low) + as_$I(${least_normal}); }
// x, scaled to be normal if it is denormal.
$T __normal($T x) { return __op_fabs(x) < ${least_normal} ? x * 0x1p64f : x; }
// The exponent of a finite x other than zero.
int __exponent($T x) { return (int)((as_$U(__normal(x)) & ${exponent}) >> ${fraction_bits}) - (__op_fabs(x) < ${least_normal} ? ${bias} + 64 : ${bias}); }

@ each halves T=floats
int ilogb($T x) { return x == 0 ? ${FP_ILOGB0} : __op_fabs(x) < ${inf} ? __exponent(x) : ${INT_MAX}; }
$T logb($T x) { return x == 0 ? -${inf} : __op_fabs(x) < ${inf} ? ($T)__exponent(x) : __op_fabs(x); }
// The largest factor comes last, so that only one product rounds.
$T ldexp($T x, int n) {
	int last = clamp(n, 1 - ${bias}, ${bias}), second = clamp(n - last, 1 - ${bias}, ${bias}), first = clamp(n - last - second, 1 - ${bias}, ${bias});
	x *= as_$T(($U)(first + ${bias}) << ${fraction_bits});
	x *= as_$T(($U)(second + ${bias}) << ${fraction_bits});
	return x * as_$T(($U)(last + ${bias}) << ${fraction_bits});
}
$T fmod($T x, $T y) { return __flip(__divide(__op_fabs(x), __op_fabs(y)).x, x); }
$T remainder($T x, $T y) { return __flip(__divide_to_nearest(__op_fabs(x), __op_fabs(y)).x, x); }
@ each T=reals
$T nextafter($T x, $T y) {
	$T next = as_$T(($U)(as_$U(x) + (($U)((x < y) == (x > 0)) * 2 - 1)));
	next = x == 0 ? __flip(as_$T(($U)1), y) : next;
	return x == y ? y : x != x | y != y ? x + y : next;
}

@ each halves T=floats A=writable
$T frexp($T x, $A int *exponent) {
	bool ordinary = x != 0 & __op_fabs(x) < ${inf};
	*exponent = ordinary ? __exponent(x) + 1 : 0;
	return ordinary ? as_$T(as_$U(__normal(x)) & ~${exponent} | as_$U(($T)0.5f)) : x;
}
$T remquo($T x, $T y, $A int *quotient) {
	$T2 d = __divide_to_nearest(__op_fabs(x), __op_fabs(y));
	int low = d.x == d.x ? (int)d.y & 127 : 0;
	*quotient = (as_$I(x) ^ as_$I(y)) < 0 ? -low : low;
	return __flip(d.x, x);
}

// Division of magnitudes gives the exact remainder, and a quotient that is right modulo 128.
@ T=floats
$T2 __divide_near($T a, $T b) {
	$T q = __op_ftruncate(a / b), r = a < b ? a : __op_fma(-q, b, a);
	return r < 0 ? ($T2)(r + b, q - 1) : ($T2)(r, q);
}
$T2 __divide($T a, $T b) {
	if (__unlikely(a > b * 0x1p22f)) a = __shrink(a, b);
	return __divide_near(a, b);
}
$T2 __divide_to_nearest($T a, $T b) {
	$T2 d = __divide(a, b);
	return d.x > b - d.x | d.x == b - d.x & (int)d.y & 1 ? ($T2)(d.x - b, d.y + 1) : d;
}
// Takes multiples of 128 b from a until the quotient is small.
@ noinline T=floats
$T __shrink($T a, $T b) {
	if (a == ${inf} | b == 0) return ${nan};
	do a = __divide_near(a, ldexp(b, max(__exponent(a) - __exponent(b) - 20, 7))).x;
	while (a > b * 0x1p22f);
	return a;
}
