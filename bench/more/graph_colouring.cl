// One round of speculative greedy graph colouring: each vertex in conflict takes the lowest colour its neighbours lack.
// @kernel graph_colouring
// @global 600064
// @local 128
// @arg row_start in int 600012 step=10 fill=0:10
// @arg neighbours in int 6000130 fill=0:600011
// @arg colour in int 600011 fill=0:12
// @arg next_colour out int 600011
// @arg vertices scalar int 600011

__kernel void graph_colouring(__global const int *row_start, __global const int *neighbours,
                              __global const int *colour, __global int *next_colour, int vertices)
{
    int v = get_global_id(0);
    if (v >= vertices)
        return;

    int mine = colour[v];
    uint taken = 0;
    bool must_change = false;
    for (int e = row_start[v]; e < row_start[v + 1]; e++) {
        int other = neighbours[e];
        int theirs = colour[other];
        taken |= 1u << theirs;
        if (theirs == mine && other < v)
            must_change = true;
    }
    if (must_change) {
        mine = 0;
        while (taken & (1u << mine))
            mine++;
    }
    next_colour[v] = mine;
}
