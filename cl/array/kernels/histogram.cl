kernel void count_globally(global uint *counts, int bins, global const element_t *src)
{
    int bin = bin_of(src[get_global_id(0)], bins);
    if (bin >= 0)
        atomic_inc(&counts[bin]);
}

kernel void count_locally(global uint *counts, int bins, global const element_t *src, int count, int length, local uint *own)
{
    int lane = get_local_id(0), lanes = get_local_size(0), first = get_group_id(0) * length;
    for (int b = lane; b < bins; b += lanes)
        own[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = lane; i < min(length, count - first); i += lanes) {
        int bin = bin_of(src[first + i], bins);
        if (bin >= 0)
            atomic_inc(&own[bin]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = lane; b < bins; b += lanes)
        atomic_add(&counts[b], own[b]);
}
