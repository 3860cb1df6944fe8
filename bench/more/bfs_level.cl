// One level of a breadth-first search: each vertex on the frontier marks its neighbours.
// @kernel bfs_level
// @global 500000
// @arg first in int 500001 step=6 fill=0:6
// @arg edges in int 3000020 fill=0:500000
// @arg depth in int 500000 fill=0:4
// @arg reached inout uchar 500000
// @arg level scalar int 1
// @arg vertices scalar int 500000

__kernel void bfs_level(__global const int *first, __global const int *edges, __global const int *depth,
                        __global uchar *reached, int level, int vertices)
{
    int v = get_global_id(0);
    if (v >= vertices || depth[v] != level)
        return;
    for (int e = first[v]; e < first[v + 1]; e++) {
        int to = edges[e];
        if (depth[to] > level)
            reached[to] = 1;
    }
}
