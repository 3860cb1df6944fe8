// One HyperANF step: merges the HyperLogLog counters of a vertex's neighbours and estimates how many vertices it reaches.
// @kernel hyperanf_step
// @global 128*1024
// @arg offsets in uint 128*1024+1 step=10 fill=0:10
// @arg neighbours in uint 1280*1024+10 fill=0:131072
// @arg current in uchar 128*1024*32 fill=0:12
// @arg next out uchar 128*1024*32
// @arg reach out float 128*1024 tol=1e-5

#define REGISTERS 32
#define ALPHA 0.697f

static float harmonic_sum(uchar16 ranks)
{
    float16 terms = 1.0f / convert_float16((uint16)(1) << convert_uint16(ranks));
    float8 eight = terms.lo + terms.hi;
    float4 four = eight.lo + eight.hi;
    return four.x + four.y + four.z + four.w;
}

__kernel void hyperanf_step(__global const uint *offsets, __global const uint *neighbours,
                            __global const uchar16 *current, __global uchar16 *next, __global float *reach)
{
    size_t v = get_global_id(0);
    uchar16 low = current[2 * v], high = current[2 * v + 1];
    for (size_t e = offsets[v], end = offsets[v + 1]; e < end; e++) {
        size_t u = neighbours[e];
        low = max(low, current[2 * u]);
        high = max(high, current[2 * u + 1]);
    }
    next[2 * v] = low;
    next[2 * v + 1] = high;
    reach[v] = ALPHA * REGISTERS * REGISTERS / (harmonic_sum(low) + harmonic_sum(high));
}
