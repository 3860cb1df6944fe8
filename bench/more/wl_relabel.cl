// One Weisfeiler-Lehman round on a CSR graph: each vertex hashes its label with the multiset of its neighbours' labels.
// @kernel wl_relabel
// @global 200064
// @local 128
// @arg first_edge in int 200004 step=12 fill=0:12
// @arg neighbour in int 200004*12 fill=0:200003
// @arg label in uint 200003 fill=0:64
// @arg new_label out uint 200003
// @arg vertices scalar int 200003

uint scramble(uint h)
{
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    return h ^ (h >> 16);
}

__kernel void wl_relabel(__global const int *first_edge, __global const int *neighbour, __global const uint *label,
                         __global uint *new_label, int vertices)
{
    int v = get_global_id(0);
    if (v >= vertices)
        return;
    uint signature = 0;
    for (int e = first_edge[v]; e < first_edge[v + 1]; e++) {
        int u = neighbour[e];
        if (u != v)
            signature += scramble(label[u] + 1);
    }
    new_label[v] = scramble(label[v] * 31 + signature);
}
