#define FOR_DIGITS(d) for (int d = get_local_id(0); d < DIGITS; d += GROUP_SIZE)

kernel void tally(global uint *places, global const element_t *keys, int count, int length, int shift)
{
    local uint counts[DIGITS];
    FOR_DIGITS(d)
        counts[d] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_TILES(first, left, count, length)
        FOR_STRIPE(at)
            if (at < left)
                atomic_inc(&counts[digit(ordinal(keys[first + at]), shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_DIGITS(d)
        places[d * PIECES + PIECE] = counts[d];
}

// An entry is a key's digit above its index in the tile.
#define DIGIT_AT 16
// Each work-item counts four bits in a column of eight words: 0 to 7 in their
// lower halves, and 8 to 15 in the upper. A ninth keeps runs in different banks.
#define WORDS 9

// Sorts the entries stably by four bits.
INLINE_ void sort_entries(local uint *entries, local uint *counters, local uint *shared, int shift)
{
    local uint *column = counters + get_local_id(0), *run = counters + get_local_id(0) * WORDS;
    uint own[RUN_], ranks[RUN_], words[WORDS], sum = 0, all;
#define COUNTER(entry) column[((entry) >> shift & 7) * GROUP_SIZE]
#define HALF(entry) (((entry) >> shift & 8) * 2)
#pragma unroll
    for (int w = 0; w < WORDS; w++)
        column[w * GROUP_SIZE] = 0;
    FOR_RUN(j, at) {
        own[j] = entries[at];
        ranks[j] = COUNTER(own[j]);
        COUNTER(own[j]) = ranks[j] + (1u << HALF(own[j]));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int w = 0; w < WORDS; w++)
        sum += words[w] = run[w];
    sum = scan_group_(shared, sum, &all);
    sum += all << 16;
#pragma unroll
    for (int w = 0; w < WORDS; w++) {
        run[w] = sum;
        sum += words[w];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_RUN(j, at)
        entries[(ranks[j] + COUNTER(own[j])) >> HALF(own[j]) & 0xffff] = own[j];
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A tile is sorted in local memory first, so that the keys of one digit are stored side by side.
kernel void scatter(global element_t *sorted_keys, global value_t *sorted_values, global const element_t *keys,
                    global const value_t *values, global const uint *places, int count, int length, int shift)
{
    local element_t tile[TILE];
    local uint entries[TILE], counters[WORDS * GROUP_SIZE], shared[2 * GROUP_SIZE], next[DIGITS];
    FOR_DIGITS(d)
        next[d] = places[d * PIECES + PIECE];
    FOR_TILES(first, left, count, length) {
        int present = min(left, TILE);
        FOR_STRIPE(at) // those that are absent sort last
            entries[at] = (at < present ? digit(ordinal(tile[at] = keys[first + at]), shift) : DIGITS - 1) << DIGIT_AT | at;
        barrier(CLK_LOCAL_MEM_FENCE);
        sort_entries(entries, counters, shared, DIGIT_AT);
        sort_entries(entries, counters, shared, DIGIT_AT + 4);
        // While the tile is stored, a digit's next place is less the place of its first entry.
        FOR_STRIPE(at)
            if (at < present && (at == 0 || entries[at - 1] >> DIGIT_AT != entries[at] >> DIGIT_AT))
                next[entries[at] >> DIGIT_AT] -= at;
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_STRIPE(at)
            if (at < present) {
                uint place = next[entries[at] >> DIGIT_AT] + at, index = entries[at] & 0xffff;
                sorted_keys[place] = tile[index];
                if (HAS_VALUES)
                    sorted_values[place] = values[first + index];
            }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_STRIPE(at)
            if (at < present && (at + 1 == present || entries[at + 1] >> DIGIT_AT != entries[at] >> DIGIT_AT))
                next[entries[at] >> DIGIT_AT] += at + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
