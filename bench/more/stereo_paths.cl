// Semi-global stereo matching: aggregates 16-bit costs along each row, one work-item per disparity.
// @kernel stereo_paths
// @global 64 121
// @local 64 1
// @arg left in uchar 321*121 fill=0:256
// @arg right in uchar 321*121 fill=0:256
// @arg path_cost out ushort 321*121*64
// @arg width scalar int 321
// @arg small_penalty scalar ushort 10
// @arg large_penalty scalar ushort 120

#define DISPARITIES 64

__kernel void stereo_paths(__global const uchar *left, __global const uchar *right, __global ushort *path_cost,
                           int width, ushort small_penalty, ushort large_penalty)
{
    __local ushort previous[DISPARITIES];
    __local ushort lowest[DISPARITIES];
    int d = get_local_id(0), row = get_global_id(1) * width;
    ushort cost = 0;
    for (int x = 0; x < width; x++) {
        previous[d] = cost;
        lowest[d] = cost;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int stride = DISPARITIES / 2; stride > 0; stride /= 2) {
            if (d < stride)
                lowest[d] = min(lowest[d], lowest[d + stride]);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        ushort base = lowest[0];
        ushort best = min(cost, add_sat(base, large_penalty));
        if (d > 0)
            best = min(best, add_sat(previous[d - 1], small_penalty));
        if (d < DISPARITIES - 1)
            best = min(best, add_sat(previous[d + 1], small_penalty));
        cost = abs_diff(left[row + x], right[row + max(x - d, 0)]) + best - base;
        path_cost[(row + x) * DISPARITIES + d] = cost;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
