// Inclusive prefix sum per work-group, with the group totals: kernels/scan.cl by the built-in function.
// @kernel group_prefix
// @global 4*1024*1024
// @local 256
// @options -cl-std=CL3.0
// @arg src in uint 4*1024*1024 fill=0:1000
// @arg dst out uint 4*1024*1024
// @arg totals out uint 16*1024

__kernel void group_prefix(__global const uint *src, __global uint *dst, __global uint *totals)
{
    uint sum = work_group_scan_inclusive_add(src[get_global_id(0)]);
    dst[get_global_id(0)] = sum;
    if (get_local_id(0) == get_local_size(0) - 1)
        totals[get_group_id(0)] = sum;
}
