// One round of k-core decomposition: each vertex lowers its estimate to the h-index of its neighbours' estimates.
// @kernel core_numbers
// @global 150016
// @arg offsets in int 150002 step=12 fill=0:12
// @arg neighbours in int 150002*12 fill=0:150001
// @arg estimate in int 150001 fill=1:20
// @arg refined out int 150001
// @arg vertex_count scalar int 150001

__kernel void core_numbers(__global const int *offsets, __global const int *neighbours,
                           __global const int *estimate, __global int *refined, int vertex_count)
{
    int vertex = get_global_id(0);
    if (vertex >= vertex_count)
        return;

    int begin = offsets[vertex], end = offsets[vertex + 1];
    int core = min(estimate[vertex], end - begin);
    while (core > 0) {
        int support = 0;
        for (int edge = begin; edge < end; edge++)
            if (estimate[neighbours[edge]] >= core)
                support++;
        if (support >= core)
            break;
        core--;
    }
    refined[vertex] = core;
}
