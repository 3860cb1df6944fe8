// A step of Boruvka's spanning forest: each vertex finds its lightest edge that leaves its component.
// @kernel boruvka_edges
// @global 300032
// @local 128
// @arg offsets in uint 300008 step=8 fill=0:8
// @arg targets in uint 300008*8 fill=0:300007
// @arg weights in float 300008*8 fill=0.1:100
// @arg component in uint 300007 fill=0:12
// @arg best_edge out uint 300007
// @arg best_weight out float 300007
// @arg vertex_count scalar uint 300007

#define NO_EDGE 0xffffffffu

__kernel void boruvka_edges(__global const uint *offsets, __global const uint *targets,
                            __global const float *weights, __global const uint *component,
                            __global uint *best_edge, __global float *best_weight, uint vertex_count)
{
    size_t vertex = get_global_id(0);
    if (vertex >= vertex_count)
        return;

    uint own = component[vertex];
    uint chosen = NO_EDGE;
    float lightest = FLT_MAX;
    for (size_t edge = offsets[vertex]; edge < offsets[vertex + 1]; edge++) {
        if (component[targets[edge]] == own)
            continue;
        if (weights[edge] < lightest) {
            lightest = weights[edge];
            chosen = (uint)edge;
        }
    }
    best_edge[vertex] = chosen;
    best_weight[vertex] = chosen == NO_EDGE ? 0.0f : lightest;
}
