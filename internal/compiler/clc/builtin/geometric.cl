// Geometric functions, and the roots that they share with the maths functions.

@ halves T=floats
$T dot($T a, $T b) { return a * b; }
$T dot($T2 a, $T2 b) { return __op_fma(a.y, b.y, a.x * b.x); }
$T dot($T3 a, $T3 b) { return __op_fma(a.z, b.z, __op_fma(a.y, b.y, a.x * b.x)); }
$T dot($T4 a, $T4 b) { return __op_fma(a.w, b.w, __op_fma(a.z, b.z, __op_fma(a.y, b.y, a.x * b.x))); }
// Without fma, so that the product of a vector with itself is exactly zero.
$T3 cross($T3 a, $T3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
$T4 cross($T4 a, $T4 b) { return ($T4)(cross(a.xyz, b.xyz), ($T)0); }
$T length($T p) { return __op_fabs(p); }
$T normalize($T p) { return p == 0 | p != p ? p : __flip(($T)1, p); }

// A sum of squares below least_square may have lost bits to underflow. Scaling the
// vector brings any finite one back into range. It shrinks no more than it must,
// or its small components would vanish.
=least_square ${0x1p-100f|0x1p-900}
=grow ${0x1p100f|0x1p600}
=shrink ${0x1p-65f|0x1p-513}
@ halves T=floats N=2,3,4
$T length($T$N p) {
	$T square = dot(p, p), root = __op_sqrt(square);
	if (__unlikely(!__finite_from(square, ${least_square}))) {
		p *= square < 1 ? ${grow} : ${shrink};
		root = __op_sqrt(dot(p, p)) * (square < 1 ? 1 / ${grow} : 1 / ${shrink});
	}
	return root;
}
$T$N normalize($T$N p) {
	$T square = dot(p, p);
	if (__unlikely(!__finite_from(square, ${least_square}))) {
		p *= square < 1 ? ${grow} : ${shrink};
		if (dot(p, p) == ${inf}) p = __op_fabs(p) == ${inf} ? __flip(($T$N)1, p) : p * 0;
		square = __op_fmax(${least_normal}, dot(p, p));
	}
	return p * __rsqrt_of_normal(square);
}
@ halves T=floats N=,2,3,4
$T distance($T$N a, $T$N b) { return length(a - b); }
$T fast_length($T$N p) { return __op_sqrt(dot(p, p)); }
$T fast_distance($T$N a, $T$N b) { return fast_length(a - b); }
$T$N fast_normalize($T$N p) { return p * __rsqrt_of_normal(__op_fmax(${least_normal}, dot(p, p))); }

// With e = 1 - x y y, the root is y (1 + e/2 + 3 e e/8 + ...).
@
float __rsqrt_error(float x, float y) { return __op_fma(-(x * y), y, 1.0f); }
float __rsqrt_refined(float y, float e) { return __op_fma(y * e, __op_fma(e, 0.375f, 0.5f), y); }
float __rsqrt_of_normal(float x) {
	float y = __op_rsqrtapprox(x);
	return __rsqrt_refined(y, __rsqrt_error(x, y));
}
double __rsqrt_of_normal(double x) { return 1 / __op_sqrt(x); }
@ each halves T=float
$T rsqrt($T x) {
	float y = __op_rsqrtapprox(x), e = __rsqrt_error(x, y);
	float root = __rsqrt_refined(y, e);
	// The estimate is infinite or zero for zeros, infinities and denormals taken as zero. That leaves y e a NaN or minus infinity.
	if (__unlikely(!(y * e > as_float(0xff800000u)))) root = 1 / __op_sqrt(x);
	return root;
}
@ each
double rsqrt(double x) { return 1 / __op_sqrt(x); }

@ each halves T=floats
$T hypot($T x, $T y) { return __op_fabs(x) == ${inf} | __op_fabs(y) == ${inf} ? ${inf} : length(($T2)(x, y)); }
