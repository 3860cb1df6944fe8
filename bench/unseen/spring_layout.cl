// One step of a spring layout of a graph in CSR form: edges pull or push towards their rest length, and a temperature caps the move.
// @kernel spring_layout
// @global 200064
// @local 128
// @arg first_edge in int 200004 step=10 fill=0:10
// @arg neighbour in int 2000040 fill=0:200003
// @arg position in float 2*200003 fill=-100:100
// @arg moved out float 2*200003 tol=1e-4
// @arg vertices scalar int 200003
// @arg rest_length scalar float 12
// @arg temperature scalar float 5

__kernel void spring_layout(__global const int *first_edge, __global const int *neighbour,
                            __global const float2 *position, __global float2 *moved,
                            int vertices, float rest_length, float temperature)
{
    int v = get_global_id(0);
    if (v >= vertices)
        return;

    float2 here = position[v];
    float2 force = -0.01f * here;
    for (int e = first_edge[v]; e < first_edge[v + 1]; e++) {
        int u = neighbour[e];
        if (u == v)
            continue;
        float2 delta = position[u] - here;
        float apart = fmax(length(delta), 0.01f);
        force += delta * (0.02f * (apart - rest_length) / apart);
    }

    float strength = length(force);
    if (strength > temperature)
        force *= temperature / strength;
    moved[v] = here + force;
}
