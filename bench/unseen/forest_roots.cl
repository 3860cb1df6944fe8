// Finds every node's root and weighted depth in small forests, by pointer jumping in local memory; a forest per work-group.
// @kernel forest_roots
// @global 2048*256
// @local 256
// @arg steps_back in uchar 2048*256 fill=0:24
// @arg edge_length in uint 2048*256 fill=1:1000
// @arg root out uint 2048*256
// @arg depth out uint 2048*256

#define NODES 256

__kernel void forest_roots(__global const uchar *steps_back, __global const uint *edge_length,
                           __global uint *root, __global uint *depth)
{
    __local uint ancestor[NODES], span[NODES];
    const size_t gid = get_global_id(0);
    const size_t node = get_local_id(0);

    // Nodes are in topological order and name their parent by a backward offset. A root is its own parent.
    uint back = steps_back[gid];
    bool is_root = back == 0 || back > node;
    uint up = is_root ? node : node - back;
    uint total = is_root ? 0 : edge_length[gid];

    for (size_t reach = 1; reach < get_local_size(0); reach *= 2) {
        ancestor[node] = up;
        span[node] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        total += span[up];
        up = ancestor[up];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    root[gid] = get_group_id(0) * NODES + up;
    depth[gid] = total;
}
