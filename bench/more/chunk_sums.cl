// Each of a few items sums the squares of its own long run of values.
// @kernel chunk_sums
// @global 64
// @launches 4
// @arg values in float 1000003 fill=-1:1
// @arg sums out float 64 tol=1e-4
// @arg n scalar int 1000003

__kernel void chunk_sums(__global const float *values, __global float *sums, int n)
{
    int id = get_global_id(0), chunk = (n + get_global_size(0) - 1) / get_global_size(0);
    int end = min(n, (id + 1) * chunk);
    float sum = 0.0f;
    for (int i = id * chunk; i < end; i++)
        sum += values[i] * values[i];
    sums[id] = sum;
}
