// One call of each instruction of OpenCL.std, and the conversions.

#define PUT(x) (*out++ = as_uint(x))
#define PUT_INT(x) PUT((int)(x))
#define SIGNS(f) PUT_INT(f(i, j)), PUT_INT(f(u, v))
#define SIGNS3(f) PUT_INT(f(i, j, 77)), PUT_INT(f(u, v, 77u))
#define FAST(f) PUT(half_##f), PUT(native_##f)

kernel void test(global uint *out)
{
    int id = get_global_id(0), i = (id - 20) * 104729003, j = id * -7919, e;
    uint u = i, v = j;
    float x = (id - 20) / 37.0f, y = 1 + id / 8.0f, z = 3 - x, f;
    float4 a = (float4)(x, y, z, 1), b = a.wzyx * y, c;
    out += 256 * id;

    PUT(acos(x / 2)), PUT(acosh(y)), PUT(acospi(x / 2)), PUT(asin(x / 2)), PUT(asinh(x)), PUT(asinpi(x / 2)), PUT(atan(x)), PUT(atan2(x, y));
    PUT(atanh(x / 2)), PUT(atanpi(x)), PUT(atan2pi(x, y)), PUT(cbrt(x)), PUT(ceil(x)), PUT(copysign(y, x)), PUT(cos(x)), PUT(cosh(x));
    PUT(cospi(x)), PUT(erfc(x)), PUT(erf(x)), PUT(exp(x)), PUT(exp2(x)), PUT(exp10(x)), PUT(expm1(x)), PUT(fabs(x)), PUT(fdim(y, z));
    PUT(floor(x)), PUT(fma(x, y, z)), PUT(fmax(y, z)), PUT(fmin(y, z)), PUT(fmod(y, z)), PUT(hypot(x, y)), PUT(ilogb(y)), PUT(ldexp(x, id));
    PUT(lgamma(y)), PUT(log(y)), PUT(log2(y)), PUT(log10(y)), PUT(log1p(y)), PUT(logb(y)), PUT(mad(x, y, z)), PUT(maxmag(x, y));
    PUT(minmag(x, y)), PUT(isnan(nan(u))), PUT(nextafter(x, y)), PUT(pow(y, x)), PUT(pown(y, id - 9)), PUT(powr(y, x)), PUT(remainder(y, z));
    PUT(rint(y)), PUT(rootn(y, id + 1)), PUT(round(y)), PUT(rsqrt(y)), PUT(sin(x)), PUT(sinh(x)), PUT(sinpi(x)), PUT(sqrt(y)), PUT(tan(x));
    PUT(tanh(x)), PUT(tanpi(x / 3)), PUT(tgamma(y)), PUT(trunc(y));
    PUT(fract(x, &f)), PUT(f), PUT(modf(y, &f)), PUT(f), PUT(sincos(x, &f)), PUT(f);
    PUT(frexp(y, &e)), PUT(e), PUT(lgamma_r(y, &e)), PUT(e), PUT(remquo(y, z, &e)), PUT(e), PUT(modf(b, &c).y), PUT(c.z);
    FAST(cos(x)), FAST(divide(x, y)), FAST(exp(x)), FAST(exp2(x)), FAST(exp10(x)), FAST(log(y)), FAST(log2(y)), FAST(log10(y));
    FAST(powr(y, x)), FAST(recip(y)), FAST(rsqrt(y)), FAST(sin(x)), FAST(sqrt(y)), FAST(tan(x));
    PUT(clamp(x, -0.25f, 0.5f)), PUT(degrees(x)), PUT(max(y, z)), PUT(min(a, z).y), PUT(mix(a, b, x).z), PUT(radians(x)), PUT(step(z, y));
    PUT(smoothstep(-1.0f, 2.0f, x)), PUT(sign(x)), PUT(cross(a, b).y), PUT(distance(a, b)), PUT(length(a.xyz)), PUT(normalize(a).z);
    PUT(fast_distance(a, b)), PUT(fast_length(a)), PUT(fast_normalize(a.xy).y), PUT(dot(a, b));

    PUT(abs(i)), PUT(abs(u)), SIGNS(abs_diff), SIGNS(add_sat), SIGNS(hadd), SIGNS(rhadd), SIGNS(max), SIGNS(min), SIGNS(mul_hi);
    SIGNS(rotate), SIGNS(sub_sat), SIGNS3(mad_hi), SIGNS3(mad_sat), PUT(clamp(i, -5, 1 << 29)), PUT(clamp(u, 5u, 3u << 30));
    PUT(clz(i)), PUT(ctz(i)), PUT(popcount(i)), PUT(upsample((short)i, (ushort)j)), PUT_INT(upsample((uchar)i, (uchar)j));
    PUT(mul24(j, id)), PUT(mad24(v & 255, 3u, u)), PUT(bitselect(x, y, z)), PUT(select(x, y, id & 1)), PUT(select(a, b, (int4)(i, j, 1, -1)).x);
    PUT(shuffle(a, (uint2)(id, 1)).x), PUT(shuffle2(a, b, (uint8)id).s5);

    PUT(isfinite(1 / x)), PUT(isinf(1 / x)), PUT(isnormal(x)), PUT(signbit(a).x), PUT(isordered(x / x, y)), PUT(isunordered(a / a, b).x);
    PUT(islessgreater(x / x, y)), PUT(any(a > b)), PUT(all(a.xy < b.xy));
    PUT(convert_int_rtp(y)), PUT(convert_uint_sat_rte(x * 9)), PUT_INT(convert_char_sat(j)), PUT_INT(convert_ushort_sat(i)), PUT(convert_int_sat(u));
    PUT(convert_float_rtz(i)), PUT(convert_float_rtn(u)), PUT(convert_float_rtp((double)i / 3)), PUT(convert_int4_sat_rtn(b * 1e8f).y);

    float row[16];
    ushort halves[16];
    half *h = (half *)halves;
    vstore8((float8)(a, b), 0, row), vstore3(b.xyz, 3, row), PUT(vload2(3, row).y), PUT(vload3(3, row).z);
    vstore_half(x, 0, h), vstore_half_rtp(x, 1, h), vstore_half2(a.xy, 1, h), vstorea_half3_rtn(b.xyz, 1, h), vstore_half4_rtz(b, 2, h);
    PUT(vload_half(0, h)), PUT(vload_half(1, h)), PUT(vload_half2(1, h).y), PUT(vloada_half3(1, h).z), PUT(vload_half4(2, h).w);
    prefetch(out, 1);
}
