kernel void tally(global uint *places, global const element_t *keys, int count, int length, int shift)
{
    uint counts[DIGITS] = {0};
    FOR_PIECE(i, count, length)
        counts[digit(ordinal(keys[i]), shift)]++;
    for (int d = 0; d < DIGITS; d++)
        places[d * PIECES + PIECE] = counts[d];
}

// Moves each element of a piece to the next place for its digit.
INLINE_ void deal(global element_t *sorted_keys, global value_t *sorted_values, global const element_t *keys,
                  global const value_t *values, uint *next, bits_t least, int count, int length, int shift)
{
    FOR_PIECE(i, count, length) {
        element_t key = keys[i];
        uint place = next[digit(ordinal(key) - least, shift)]++;
        sorted_keys[place] = key;
        if (HAS_VALUES)
            sorted_values[place] = values[i];
    }
}

kernel void scatter(global element_t *sorted_keys, global value_t *sorted_values, global const element_t *keys,
                    global const value_t *values, global const uint *places, int count, int length, int shift)
{
    uint next[DIGITS];
    for (int d = 0; d < DIGITS; d++)
        next[d] = places[d * PIECES + PIECE];
    deal(sorted_keys, sorted_values, keys, values, next, 0, count, length, shift);
}

// Copies the elements, sorting by insertion until that has taken so many moves. It reports whether they were enough.
INLINE_ bool insert(global element_t *sorted_keys, global value_t *sorted_values, global const element_t *keys,
                    global const value_t *values, int count, int moves)
{
    bits_t greatest = 0;
    for (int i = 0; i < count; i++) {
        element_t key = keys[i];
        int place = i;
        if (ordinal(key) >= greatest)
            greatest = ordinal(key);
        else
            for (; place > 0 && moves > 0 && ordinal(sorted_keys[place - 1]) > ordinal(key); place--, moves--) {
                sorted_keys[place] = sorted_keys[place - 1];
                if (HAS_VALUES)
                    sorted_values[place] = sorted_values[place - 1];
            }
        sorted_keys[place] = key;
        if (HAS_VALUES)
            sorted_values[place] = values[i];
    }
    return moves > 0;
}

// Sorts a short buffer in one work-item. A round sorts by three bytes. One round on the top bits of the
// keys' range nearly always leaves so little out of order that insertion ends the job. If not, rounds
// from the lowest bits up do. A byte past the top is taken as the highest again, which changes nothing.
kernel void sort_alone(global element_t *keys, global value_t *values, global element_t *spare_keys,
                       global value_t *spare_values, int count)
{
    const int window = 24;
    bits_t least = ~(bits_t)0, greatest = 0;
    for (int i = 0; i < count; i++) {
        least = min(least, ordinal(keys[i]));
        greatest = max(greatest, ordinal(keys[i]));
    }
    int top = BITS - clz((bits_t)(greatest - least)), highest = max(top - 8, 0);
    for (int round = -1; round * window < top; round++) {
        int low = round < 0 ? max(top - window, 0) : round * window;
        int middle = min(low + 8, highest), high = min(low + 16, highest);
        uint next[3][DIGITS] = {{0}};
        for (int i = 0; i < count; i++) {
            bits_t number = ordinal(keys[i]) - least;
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
        deal(spare_keys, spare_values, keys, values, next[0], least, count, count, low);
        deal(keys, values, spare_keys, spare_values, next[1], least, count, count, middle);
        deal(spare_keys, spare_values, keys, values, next[2], least, count, count, high);
        if (insert(keys, values, spare_keys, spare_values, count, round < 0 ? 2 * count + 1 : 0))
            return;
    }
}
