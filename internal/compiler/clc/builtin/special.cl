// The error and gamma functions.

@ T=floats
$T __erfc_of_magnitude($T a) {
	a = __op_fmin(${10.3f|27.5}, a);
	$T inverse = 1 / (a + 3), square = a * a, scaled = __erfc_poly(__op_fma(inverse * a, 2, -1)) * inverse;
	return exp(-square) * __op_fma(scaled, __op_fma(-a, a, square), scaled);
}

@ each halves T=floats
$T erfc($T x) {
	$T tail = __erfc_of_magnitude(__op_fabs(x));
	return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}
$T erf($T x) {
	if (__op_fabs(x) < 1) return x * __erf_poly(x * x);
	return __flip(1 - __erfc_of_magnitude(__op_fabs(x)), x);
}
// With x = n + r, gamma(1 + r) is multiplied or divided by the factors between
// the two. Their product carries its rounding error, and is scaled to stay finite.
$T tgamma($T x) {
	$T n = __op_rint(x), r = x - n, limit = ${48|200};
	// Past the limit only the sign matters, which the parity of n decides.
	n = n < -limit ? __op_fma(__op_rint(n * 0.5f), -2, n) - limit : __op_fmin(n, limit);
	$T scale = __op_fabs(n) > 20 ? ${0x1p-90f|0x1p-300} : 1, product = scale, error = 0;
	for ($T i = __op_fmin(n, 1); i < __op_fmax(n, 1); i++) {
		$T factor = r + i, next = product * factor;
		error = __op_fma(error, factor, __op_fma(product, factor, -next));
		product = next;
	}
	product += error;
	$T inverse = __op_fma(r, __gamma_poly(r), 1), gamma = n > 0 ? product / inverse / scale : 1 / (product * inverse) * scale;
	return x == 0 ? 1 / x : x > limit ? ${inf} : x < 0 & r == 0 ? ${nan} : gamma;
}
$T lgamma($T x) {
	$T a = __op_fabs(x), r = x - __op_rint(x);
	// Around the zeros at 1 and 2, gamma itself has too few digits.
	if (x > 0.5f & x < 2.5f) return log1p(x >= 1.5f ? r : 0) - log1p(r * __gamma_poly(r));
	if (a < 20) return x < 0 & r == 0 ? ${inf} : a < 0x1p-60f ? -log(a) : log(__op_fabs(tgamma(x)));
	// Stirling's series, reflected for a negative x.
	$T t = 1 / a, z = t * t;
	$T series = t * __op_fma(z, __op_fma(z, __op_fma(z, ($T)-1 / 1680, ($T)1 / 1260), ($T)-1 / 360), ($T)1 / 12);
	$T large = __op_fma(a - 0.5f, log(a) - 1, ${ln_sqrt_2pi} - 0.5f + series);
	if (x < 0) large = x == __op_rint(x) ? ${inf} : log(${pi} / (a * __op_fabs(sinpi(a)))) - large;
	return large;
}

@ each halves T=floats A=writable
$T lgamma_r($T x, $A int *sign) {
	$T below = __op_floor(x);
	*sign = x > 0 ? 1 : !(below < x) ? 0 : __op_rint(below * 0.5f) == below * 0.5f ? 1 : -1;
	return lgamma(x);
}
