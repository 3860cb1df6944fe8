// Random walks with restart on a graph, recorded as training sentences for vertex embeddings.
// @kernel random_walks
// @global 30000
// @arg offsets in uint 50001 step=8 fill=0:8
// @arg targets in uint 400008 fill=0:50000
// @arg walks out uint 30000*40
// @arg vertices scalar uint 50000
// @arg walk_length scalar uint 40
// @arg restart_chance scalar float 0.15

uint next_random(uint *state)
{
    uint x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return *state = x;
}

__kernel void random_walks(__global const uint *offsets, __global const uint *targets, __global uint *walks,
                           uint vertices, uint walk_length, float restart_chance)
{
    size_t walker = get_global_id(0);
    uint state = (uint)(walker + 1) * 2654435761u;
    uint home = walker % vertices;
    uint here = home;

    for (size_t hop = 0; hop < walk_length; hop++) {
        walks[walker * walk_length + hop] = here;
        uint degree = offsets[here + 1] - offsets[here];
        float chance = (next_random(&state) >> 8) * 0x1p-24f;
        if (degree == 0 || chance < restart_chance)
            here = home;
        else
            here = targets[offsets[here] + next_random(&state) % degree];
    }
}
