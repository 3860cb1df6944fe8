// A tile has RUN_ elements for each work-item: side by side with its neighbours' on
// their way to and from global memory, and in a run of its own where order matters.
#define RUN_ (TILE / GROUP_SIZE)
#define FOR_TILES(first, left, count, length)                                  \
    for (int first = PIECE * length, left = min(length, count - first); left > 0; \
         first += min(left, TILE), left -= TILE)
#define FOR_STRIPE(at) _Pragma("unroll") for (int j_ = 0, at = get_local_id(0); j_ < RUN_; j_++, at += GROUP_SIZE)
#define FOR_RUN(j, at) _Pragma("unroll") for (int j = 0, at = get_local_id(0) * RUN_; j < RUN_; j++, at++)
