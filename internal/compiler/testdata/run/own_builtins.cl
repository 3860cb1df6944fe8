#include "check.h"

// Programs often have their own version of an extension's function.
uint bit_reverse(uint x) { return (x & 1) << 1 | x >> 1 & 1; }

TEST(own)
{
    CHECK(bit_reverse(ZERO + 1) == 2 && bit_reverse((uchar)1) == 2 && bit_reverse((uint2)(1)).x == 0x80000000);
}
