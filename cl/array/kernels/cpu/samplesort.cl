// Keys of eight bytes would take eight passes through memory. Here one pass deals them into
// buckets, whose bounds come from a sample, and then each bucket is sorted in a core's cache.

// sample has room for two samples.
kernel void take_sample(global element_t *sample, global const element_t *keys, int count)
{
    uint spacing = count / SAMPLE;
    for (uint i = 0; i < SAMPLE; i++) // unevenly, in case the keys have a period
        sample[i] = keys[i * spacing + mul_hi(i * 0x9E3779B9, spacing)];
    sort_alone((elements_t){sample}, (elements_t){sample + SAMPLE}, SAMPLE);
}

// Each step of a binary search waits for the last, so several keys take their steps together.
// The remainder changes nothing, but shows the compiler that the index needs no check.
INLINE_ void search(global uchar *bucket_of, global const element_t *keys, const ulong *bounds, int together)
{
    size_t found[4] = {0};
#pragma unroll
    for (int step = BUCKETS / 2; step > 0; step /= 2)
#pragma unroll
        for (int j = 0; j < together; j++) {
            size_t above = (found[j] + step) % BUCKETS;
            found[j] = bounds[above] <= ordinal(keys[j]) ? above : found[j];
        }
#pragma unroll
    for (int j = 0; j < together; j++)
        bucket_of[j] = found[j];
}

kernel void find_buckets(global uchar *bucket_of, global const element_t *keys, global const element_t *sample, int count, int length)
{
    ulong bounds[BUCKETS];
    for (int b = 0; b < BUCKETS; b++)
        bounds[b] = ordinal(sample[b * (SAMPLE / BUCKETS)]);
    int i = PIECE * length, left = min(length, count - i);
    for (; left >= 4; left -= 4, i += 4)
        search(bucket_of + i, keys + i, bounds, 4);
    for (; left > 0; left--, i++)
        search(bucket_of + i, keys + i, bounds, 1);
}

kernel void tally_buckets(global uint *places, global const element_t *keys, int count, int length, global const uchar *bucket_of)
{
    TALLY(bucket_of[i]);
}

kernel void scatter_buckets(global element_t *sorted_keys, global value_t *sorted_values, global element_t *keys,
                            global value_t *values, global const uint *places, int count, int length, global const uchar *bucket_of)
{
    SCATTER(bucket_of[i]);
}

// There are more digits than buckets, so the last bucket too ends where the next digit starts.
kernel void sort_buckets(global element_t *keys, global value_t *values, global element_t *dealt_keys,
                         global value_t *dealt_values, global const uint *places, int pieces)
{
    int first = places[PIECE * pieces], count = places[(PIECE + 1) * pieces] - first;
    elements_t own = ELEMENTS(keys, values, first), dealt = ELEMENTS(dealt_keys, dealt_values, first);
    for (int i = 0; i < count; i++)
        move(own, i, dealt, i);
    sort_alone(own, dealt, count);
}
