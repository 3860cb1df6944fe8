#define DIGITS 256
#define SIGN ((bits_t)1 << (8 * sizeof(bits_t) - 1))

// A byte of the key, in a form whose order as an unsigned number is the key's own.
uint digit(element_t key, int shift)
{
    bits_t bits = AS_BITS(key);
#if IS_FLOAT
    bits ^= bits & SIGN ? ~(bits_t)0 : SIGN;
#elif IS_SIGNED
    bits ^= SIGN;
#endif
    return (bits >> shift) & (DIGITS - 1);
}

// The counts go digit by digit, so that a scan turns each into the place for that piece's first such key.
kernel void tally(global uint *places, global const element_t *keys, int count, int length, int shift)
{
    uint counts[DIGITS] = {0};
    FOR_PIECE(i, count, length)
        counts[digit(keys[i], shift)]++;
    for (int d = 0; d < DIGITS; d++)
        places[d * get_global_size(0) + PIECE] = counts[d];
}

kernel void scatter(global element_t *sorted_keys, global value_t *sorted_values, global const element_t *keys,
                    global const value_t *values, global const uint *places, int count, int length, int shift)
{
    uint next[DIGITS];
    for (int d = 0; d < DIGITS; d++)
        next[d] = places[d * get_global_size(0) + PIECE];
    FOR_PIECE(i, count, length) {
        element_t key = keys[i];
        uint place = next[digit(key, shift)]++;
        sorted_keys[place] = key;
        if (values)
            sorted_values[place] = values[i];
    }
}
