// A polynomial of run-time degree, on explicit 16-wide vectors.
// @kernel horner16
// @global 64*1024
// @arg x in float 1024*1024 fill=-1:1
// @arg coefficients in float 48 fill=-1:1
// @arg y out float 1024*1024 tol=1e-4
// @arg degree scalar int 47

__kernel void horner16(__global const float16 *x, __constant float *coefficients, __global float16 *y, int degree)
{
    size_t i = get_global_id(0);
    float16 v = x[i], sum = (float16)(coefficients[degree]);
    for (int d = degree - 1; d >= 0; d--)
        sum = mad(sum, v, coefficients[d]);
    y[i] = sum;
}
