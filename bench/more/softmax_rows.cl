// Softmax of each row of a matrix, by a work-group that strides along the row.
// @kernel softmax_rows
// @global 2048*64
// @local 64
// @arg logits in float 2048*1000 fill=-8:8
// @arg result out float 2048*1000 tol=1e-4
// @arg columns scalar int 1000

float across_group(__local float *part, float x, bool largest)
{
    int lid = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    part[lid] = x;
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < half_size)
            part[lid] = largest ? fmax(part[lid], part[lid + half_size]) : part[lid] + part[lid + half_size];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return part[0];
}

__kernel void softmax_rows(__global const float *logits, __global float *result, int columns)
{
    __local float part[64];
    size_t start = get_group_id(0) * columns;
    float top = -INFINITY, sum = 0.0f;
    for (int c = get_local_id(0); c < columns; c += get_local_size(0))
        top = fmax(top, logits[start + c]);
    top = across_group(part, top, true);
    for (int c = get_local_id(0); c < columns; c += get_local_size(0))
        sum += exp(logits[start + c] - top);
    sum = across_group(part, sum, false);
    for (int c = get_local_id(0); c < columns; c += get_local_size(0))
        result[start + c] = exp(logits[start + c] - top) / sum;
}
