// Normalise each row of a matrix to mean 0 and variance 1. A sub-group takes a row at a time, whatever its size.
// @kernel sub_group_rows
// @global 4*1024
// @local 64
// @options -cl-std=CL3.0
// @launches 32
// @arg src in float 4096*128 fill=-1:3
// @arg dst out float 4096*128 tol=1e-4
// @arg columns scalar int 128

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

__kernel void sub_group_rows(__global const float *src, __global float *dst, int columns)
{
    int lane = get_sub_group_local_id(), lanes = get_sub_group_size(), rows = get_local_size(0);
    for (int row = get_sub_group_id(); row < rows; row += get_num_sub_groups()) {
        int start = (get_group_id(0) * rows + row) * columns;
        float sum = 0, squares = 0;
        for (int i = lane; i < columns; i += lanes) {
            float x = src[start + i];
            sum += x;
            squares += x * x;
        }
        float mean = sub_group_reduce_add(sum) / columns;
        float scale = rsqrt(sub_group_reduce_add(squares) / columns - mean * mean);
        for (int i = lane; i < columns; i += lanes)
            dst[start + i] = (src[start + i] - mean) * scale;
    }
}
