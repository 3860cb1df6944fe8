// Steps of Floyd and Warshall's all-pairs shortest paths, on a matrix of odd size.
// @kernel shortest_paths
// @global 1001 1001
// @launches 8
// @arg from in uint 1001*1001 fill=1:1000
// @arg to out uint 1001*1001
// @arg n scalar uint 1001
// @arg via scalar uint 0 step=1

__kernel void shortest_paths(__global const uint *from, __global uint *to, uint n, uint via)
{
    uint j = get_global_id(0), i = get_global_id(1);
    uint direct = from[i * n + j], detour = from[i * n + via] + from[via * n + j];
    to[i * n + j] = detour < direct ? detour : direct;
}
