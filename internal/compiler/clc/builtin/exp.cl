// Exponentials, and the hyperbolic functions.
//
// x is split into k ln 2 + r, and a polynomial in r is scaled by 2^k. None of them branches.

// A rounder that also adds twice the exponent's bias, for __scale.
=biased_rounder (${rounder} + 2 * ${bias})

@ T=floats
// Unlike clamp, this keeps a NaN.
$T __bound($T x, $T limit) { return __op_fmin(limit, __op_fmax(-limit, x)); }
$T __reduce_ln2($T x, $T k) { return __op_fma(k, -${ln2_2}, __op_fma(k, -${ln2}, x)); }
// p 2^k, where t = k + biased_rounder. Two factors reach both overflow and the denormals.
$T __scale($T p, $T t) {
	$U halved = as_$U(t) << (${fraction_bits} - 1), first = halved & ${exponent};
	return p * as_$T(first) * as_$T(halved + halved - first);
}
$T __exp2_scaled($T r, $T t) { return __scale(__op_fma(r, __exp2_poly(r), 1), t); }
// The hyperbolic cosine of a magnitude if sign is 1, and its sine if it is -1.
$T __hyperbolic($T a, $T sign) {
	a = __op_fmin(${89.6f|710.6}, a);
	$T t = __op_fma(a, ${log2e}, ${rounder} + (${bias} - 2)), r = __reduce_ln2(a, t - (${rounder} + (${bias} - 2))), z = r * r;
	// A quarter of 2^k and of 2^-k, which stay finite; the latter soon stops mattering.
	$T up = as_$T(as_$U(t) << ${fraction_bits}), down = sign * as_$T(2 * as_$U(($T)0.25f) - as_$U(__op_fmin(up, 0x1p60f)));
	$T even = up + down, odd = __op_fma(r * z, __sinh_poly(z), r);
	return 2 * (even + __op_fma(up - down, odd, even * (z * __cosh_poly(z))));
}

@ each halves T=floats
$T exp($T x) {
	x = __bound(x, ${128.0f|1024.0});
	$T t = __op_fma(x, ${log2e}, ${biased_rounder}), r = __reduce_ln2(x, t - ${biased_rounder});
	return __scale(__op_fma(r, __exp_poly(r), 1), t);
}
$T exp2($T x) {
	x = __bound(x, ${200.0f|1500.0});
	$T t = x + ${biased_rounder};
	return __exp2_scaled(x - (t - ${biased_rounder}), t);
}
$T exp10($T x) {
	x = __bound(x, ${60.0f|400.0});
	$T t = __op_fma(x, ${log2_10}, ${biased_rounder}), k = t - ${biased_rounder};
	$T r = __op_fma(k, -${log10_2_2}, __op_fma(k, -${log10_2}, x));
	return __scale(__op_fma(r, __exp10_poly(r), 1), t);
}
$T expm1($T x) {
	$T a = __op_fmin(${89.0f|710.0}, __op_fmax(($T)-40, x));
	$T t = __op_fma(a, ${log2e}, ${rounder} + (${bias} - 1)), r = __reduce_ln2(a, t - (${rounder} + (${bias} - 1)));
	$T half_scale = as_$T(as_$U(t) << ${fraction_bits});
	$T half_result = __op_fma(half_scale, __op_fma(r * r, __expm1_poly(r), r), half_scale - 0.5f);
	return __op_fabs(x) < 0x1p-60f ? x : 2 * half_result;
}
$T cosh($T x) { return __hyperbolic(__op_fabs(x), ($T)1); }
$T sinh($T x) { return __op_fabs(x) < 0x1p-60f ? x : __flip(__hyperbolic(__op_fabs(x), ($T)-1), x); }
$T tanh($T x) {
	$T e = expm1(2 * __op_fmin(($T)20, __op_fabs(x)));
	return __flip(e / (e + 2), x);
}
