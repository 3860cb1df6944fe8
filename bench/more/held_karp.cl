// The shortest round trip from a depot through nine stops, by Held-Karp over subsets; one route per work-group.
// @kernel held_karp
// @global 400*64
// @local 64
// @arg distances in int 400*10*10 fill=1:1000
// @arg tour_length out int 400

#define STOPS 9
#define DEPOT STOPS
#define PLACES (STOPS + 1)
#define SUBSETS (1 << STOPS)

__kernel void held_karp(__global const int *distances, __global int *tour_length)
{
    __local int leg[PLACES * PLACES];
    __local int cost[SUBSETS][STOPS];
    int route = get_group_id(0), lid = get_local_id(0), stride = get_local_size(0);

    for (int i = lid; i < PLACES * PLACES; i += stride)
        leg[i] = distances[route * PLACES * PLACES + i];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int size = 1; size <= STOPS; size++) {
        for (int visited = lid; visited < SUBSETS; visited += stride) {
            if (popcount(visited) != size)
                continue;
            for (int last = 0; last < STOPS; last++) {
                if (!(visited & (1 << last)))
                    continue;
                int before = visited ^ (1 << last);
                int best = before ? INT_MAX : leg[DEPOT * PLACES + last];
                for (int previous = 0; previous < STOPS; previous++)
                    if (before & (1 << previous))
                        best = min(best, cost[before][previous] + leg[previous * PLACES + last]);
                cost[visited][last] = best;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (lid == 0) {
        int best = INT_MAX;
        for (int last = 0; last < STOPS; last++)
            best = min(best, cost[SUBSETS - 1][last] + leg[last * PLACES + DEPOT]);
        tour_length[route] = best;
    }
}
