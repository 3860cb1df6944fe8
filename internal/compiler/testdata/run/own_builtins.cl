#include "check.h"

// Programs often have their own version of an extension's function or constant.
#define HALF_MAX 65504.0f
uint bit_reverse(uint x) { return (x & 1) << 1 | x >> 1 & 1; }
float convert_half(ushort bits) { return vload_half(0, (half *)&bits); }

TEST(own)
{
    CHECK(bit_reverse(ZERO + 1) == 2 && bit_reverse((uchar)1) == 2 && bit_reverse((uint2)(1)).x == 0x80000000);
    CHECK(convert_half(0x3c00) == 1 && IS(HALF_MAX, float));
}
