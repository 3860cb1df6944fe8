// Elements are keys and, if there are any, the values that move with them.
typedef struct {
    global element_t *keys;
    global value_t *values;
    bool has_values;
} elements_t;

#define ELEMENTS(keys, values, first) ((elements_t){(keys) + (first), HAS_VALUES ? (values) + (first) : 0, HAS_VALUES})

INLINE_ void move(elements_t dst, uint to, elements_t src, int from)
{
    dst.keys[to] = src.keys[from];
    if (dst.has_values)
        dst.values[to] = src.values[from];
}

// These two make a pass, given an expression for the digit of keys[i].
#define TALLY(digit_of_key)                    \
    uint counts[DIGITS] = {0};                 \
    FOR_PIECE(i, count, length)                \
        counts[digit_of_key]++;                \
    for (int d = 0; d < DIGITS; d++)           \
        places[d * PIECES + PIECE] = counts[d]

#define SCATTER(digit_of_key)                 \
    uint next[DIGITS];                        \
    for (int d = 0; d < DIGITS; d++)          \
        next[d] = places[d * PIECES + PIECE]; \
    FOR_PIECE(i, count, length)               \
        move(ELEMENTS(sorted_keys, sorted_values, 0), next[digit_of_key]++, ELEMENTS(keys, values, 0), i)

kernel void tally(global uint *places, global const element_t *keys, int count, int length, int shift)
{
    TALLY(digit(ordinal(keys[i]), shift));
}

kernel void scatter(global element_t *sorted_keys, global value_t *sorted_values, global element_t *keys,
                    global value_t *values, global const uint *places, int count, int length, int shift)
{
    SCATTER(digit(ordinal(keys[i]), shift));
}
