// Moves each element to the next place for its digit.
INLINE_ void deal(elements_t dst, elements_t src, int count, uint *next, bits_t least, int shift)
{
    for (int i = 0; i < count; i++)
        move(dst, next[digit(ordinal(src.keys[i]) - least, shift)]++, src, i);
}

// Copies the elements, sorting by insertion until that has taken so many moves. It reports whether they were enough.
INLINE_ bool insert(elements_t dst, elements_t src, int count, long moves)
{
    bits_t greatest = 0;
    for (int i = 0; i < count; i++) {
        bits_t own = ordinal(src.keys[i]);
        int place = i;
        if (own >= greatest)
            greatest = own;
        else
            for (; place > 0 && moves > 0 && ordinal(dst.keys[place - 1]) > own; place--, moves--)
                move(dst, place, dst, place - 1);
        move(dst, place, src, i);
    }
    return moves > 0;
}

// Sorts stably in one work-item. A round sorts by three bytes. One round on the top bits of the keys'
// range nearly always leaves so little out of order that insertion ends the job. If not, rounds from
// the lowest bits up do. A byte past the top is taken as the highest again, which changes nothing.
INLINE_ void sort_alone(elements_t own, elements_t spare, int count)
{
    const int window = 24;
    bits_t least = ~(bits_t)0, greatest = 0;
    for (int i = 0; i < count; i++) {
        least = min(least, ordinal(own.keys[i]));
        greatest = max(greatest, ordinal(own.keys[i]));
    }
    int top = BITS - clz((bits_t)(greatest - least)), highest = max(top - 8, 0);
    for (int round = -1; top > 0 && round * window < top; round++) {
        int low = round < 0 ? max(top - window, 0) : round * window;
        int middle = min(low + 8, highest), high = min(low + 16, highest);
        uint next[3][DIGITS] = {{0}};
        for (int i = 0; i < count; i++) {
            bits_t number = ordinal(own.keys[i]) - least;
            next[0][digit(number, low)]++, next[1][digit(number, middle)]++, next[2][digit(number, high)]++;
        }
        uint starts[3] = {0};
        for (int d = 0; d < DIGITS; d++)
#pragma unroll
            for (int pass = 0; pass < 3; pass++) {
                uint those = next[pass][d];
                next[pass][d] = starts[pass];
                starts[pass] += those;
            }
        deal(spare, own, count, next[0], least, low);
        deal(own, spare, count, next[1], least, middle);
        deal(spare, own, count, next[2], least, high);
        if (insert(own, spare, count, round < 0 ? 2L * count : 0))
            return;
    }
}

kernel void sort_short(global element_t *keys, global value_t *values, global element_t *spare_keys,
                       global value_t *spare_values, int count)
{
    sort_alone(ELEMENTS(keys, values, 0), ELEMENTS(spare_keys, spare_values, 0), count);
}
