// The half_ and native_ functions. They keep nearly full accuracy, because
// programs written for GPUs expect it, and drop what is dear and seldom needed.

@ K=half,native O=exp,exp2,exp10,log,log2,log10,sqrt N=any
float$N $K_$O(float$N x) { return $O(x); }
float$N $K_recip(float$N x) { return 1 / x; }
float$N $K_divide(float$N x, float$N y) { return x / y; }
float$N $K_powr(float$N x, float$N y) { return exp2(y * log2(x)); }
// One step of Newton's method, which would spoil an estimate of zero or infinity.
float$N $K_rsqrt(float$N x) {
	float$N y = __op_rsqrtapprox(x), better = __op_fma(y * 0.5f, __op_fma(-(x * y), y, 1), y);
	return better > 0 ? better : y;
}

// Far from zero the reduction fails. Bounding what it leaves keeps the results in range.
@ T=float
float2 __sincos_rough(float x) {
	float t = __op_fma(x, 2 * ${inv_pi}, ${rounder});
	return __sincos_quadrant(__bound(__reduce_angle(x, t - ${rounder}), 1.0f), as_uint(t));
}
@ each K=half,native
float $K_sin(float x) { return __sincos_rough(x).x; }
float $K_cos(float x) { return __sincos_rough(x).y; }
float $K_tan(float x) { return __ratio(__sincos_rough(x)); }
