// A pass of tally and scatter sorts stably by one byte. The counts go digit by
// digit, so that a scan turns each into the place for that piece's first such key.

#define DIGITS 256
#define BITS (8 * (int)sizeof(bits_t))
#define SIGN ((bits_t)1 << (BITS - 1))

// The key in a form whose order as an unsigned number is the key's own.
bits_t ordinal(element_t key)
{
    bits_t bits = AS_BITS(key);
#if IS_FLOAT
    bits ^= -(bits >> (BITS - 1)) | SIGN;
#elif IS_SIGNED
    bits ^= SIGN;
#endif
    return bits;
}

uint digit(bits_t number, int shift) { return (number >> shift) & (DIGITS - 1); }
