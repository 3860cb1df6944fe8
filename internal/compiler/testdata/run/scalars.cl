#include "check.h"

TEST(literals)
{
    CHECK(IS(2147483647, int) && IS(2147483648, long) && IS(0x80000000, uint) && IS(1ull, ulong) && IS('a', int));
    CHECK(017 == 15 && 0b101 == 5 && '\n' == 10 && '\377' == -1 && '\x41' == 'A' && 'ab' == 0x6162);
    CHECK(as_uint(0x1.8p1f) == 0x40400000 && as_uint(1e-45f) == 1 && IS(1., double) && IS(.5f, float));
    CHECK(as_uint(1.00000005960464477539062500001f) == 0x3f800001);
    CHECK(sizeof "a" "bc" == 4 && "abc"[1] == 'b' && __func__[0] == 'l');
    CHECK(sizeof(long long) == 8 && sizeof(size_t) == 8 && sizeof(half) == 2 && sizeof(bool) == 1);
}

TEST(conversions)
{
    int z = ZERO;
    char c = 200 + z;
    uchar u = -1 + z;
    bool b = 256 + z, f = 0.25f + z;
    CHECK(c == -56 && u == 255 && b == 1 && f && IS(c + u, int) && IS(1u + 1l, long));
    CHECK(-1 + z > 1u && -1l + z < 1u && (ulong)c == 0xffffffffffffffc8 && (long)(uint)c == 0xffffffc8);
    CHECK((int)(-2.9f + z) == -2 && (uchar)(200.5 + z) == 200 && (float)u == 255 && (double)b == 1);
    CHECK((float)(ULONG_MAX + z) == 0x1p64f && (ulong)(0x1p63 + z) == 1ul << 63);
    c += 100, u++, b--;
    CHECK(c == 44 && u == 0 && !b);
    int i = 7;
    i *= 0.5f;
    CHECK(i == 3);
}

int bump(int *p) { return ++*p; }

TEST(operators)
{
    int z = ZERO, n = z;
    CHECK((-7 + z) / 2 == -3 && (-7 + z) % 2 == -1 && (7u + z) / 2 == 3 && -7 / 2 == -3);
    CHECK(1 << (33 + z) == 2 && 1 << 33 == 2 && 1l << (33 + z) == 0x200000000 && (-8 + z) >> 1 == -4 && (uchar)128 << 1 == 256);
    CHECK(!(NAN + z < 1) && !(NAN + z >= 1) && NAN + z != NAN && (bool)(NAN + z) && as_uint(-(0.0f + z)) == 0x80000000);
    CHECK((z && bump(&n)) == 0 && (!z || bump(&n)) && n == 0 && (z ? bump(&n) : 5) == 5 && n == 0);
    CHECK((bump(&n) ?: 9) == 1 && n == 1 && (z ?: 9) == 9);
    CHECK(n++ == 1 && ++n == 3 && (n--, n) == 2);
    n += bump(&n);
    CHECK(n == 6);
    CHECK(bump(&n) + bump(&n) * 2.0f == 7 + 8 * 2 && !(bump(&n) > bump(&n)));
    CHECK(sizeof(n++) == 4 && n == 10);
    CHECK(({ int t = n; t * t; }) == 100);
    CHECK(__builtin_clz(1 + z) == 31 && __builtin_popcountl(-1l + z) == 64 && __builtin_ctz(8) == 3);
    CHECK(__builtin_bswap32(0x01020304 + z) == 0x04030201 && __builtin_bswap16(0x0102) == 0x0201 && __builtin_rotateright32(1, 1 + z) == 1u << 31);
    CHECK(__builtin_expect(z + 5, 0) == 5 && __builtin_fabsf(-2) == 2 && __builtin_inff() > FLT_MAX);
    __builtin_prefetch(verdicts + n++, 0), __builtin_assume(n++);
    CHECK(n == 11);
}

float unfused(float a, float c)
{
#pragma OPENCL FP_CONTRACT OFF
    return a * a - c;
}

TEST(contraction)
{
    float a = 1 + 0x1p-12f + ZERO, c = 1 + 0x1p-11f, product = a * a;
    CHECK(a * a - c == 0x1p-24f && c - a * a == -0x1p-24f);
    CHECK(unfused(a, c) == 0 && product - c == 0);
    c -= a * a;
    CHECK(c == -0x1p-24f);
}

enum colour { RED, GREEN = 5, BLUE, };
enum { NEGATIVE = -1 };
enum __attribute__((packed)) small { SMALL = 200 };
enum wide { TOP = 1ul << 63, ABOVE, EVERY = ~0ul };
_Static_assert(BLUE == 6, "counts on");

TEST(constants)
{
    const int n = BLUE * 2;
    int a[n + sizeof(enum colour)];
    CHECK(sizeof a == 64 && NEGATIVE < 0 && sizeof(enum small) == 1);
    CHECK(EVERY > 0 && EVERY >> 63 == 1 && ABOVE >> 62 == 2 && IS(TOP, ulong) && IS(enum wide, ulong));
    {
        typedef char n;
        int uint = sizeof(n);
        CHECK(uint == 1);
    }
}

#define KIND(x) _Generic(x, const int: 0, int: 1, default: 2, float4: 3, global int *: 4, constant char *: 5, private int *: 6)
constant int kind_of_sum = KIND('a' + (short)1);
int unchosen(int x) { return _Generic(x, default: unchosen(x), float: unchosen(x), int: x); }

TEST(generic_selection)
{
    const int fixed = 1;
    int count = 0, list[2];
    CHECK(kind_of_sum == 1 && KIND(fixed) == 1 && KIND(*verdicts) == 1 && KIND(1u) == 2 && KIND((float4)0) == 3);
    CHECK(KIND(verdicts) == 4 && KIND("text") == 5 && KIND(list) == 6 && unchosen(7) == 7);
    _Generic(count++, long: count--, default: count) += 5;
    CHECK(count == 5);
}
