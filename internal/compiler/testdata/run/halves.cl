#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define ONE (ZERO + 1)

constant half table[] = {0.1, 0.1f, 0.1h, -HALF_MAX, 1 + HALF_EPSILON, 1.00048828125 + 0x1p-40};
constant half2 pair = (half2)(1, 2) * 1.5h;
typedef struct { char tag; half3 v; half h; } record;

half twice(half h) { return h + h; }
__attribute__((overloadable)) int rank(float x) { return 1; }
__attribute__((overloadable)) int rank(double x) { return 2; }

TEST(literals)
{
    CHECK(sizeof(1.0h) == 2 && sizeof(1.0h + 1L) == 2 && sizeof(1.0h + 1.0f) == 4 && sizeof(record) == 24);
    CHECK(as_ushort(table[ONE - 1]) == 0x2e66 && table[ONE] == table[2] && table[3 * ONE] == -65504);
    CHECK(as_ushort(table[4 * ONE]) == 0x3c01 && as_ushort(table[5 * ONE]) == 0x3c01 && pair.y == 3);
    CHECK(as_ushort(M_PI_H) == 0x4248 && as_ushort(HALF_MIN) == 0x400 && as_ushort(0x1p-24h) == 1 && rank(1.0h) == 1);
}

TEST(arithmetic)
{
    half h = 2048 * ONE, zero = ONE - 1;
    CHECK(h + 1 == h && h + 3 == 2052 && h + 1.0f == 2049 && twice(h) == 4096 && isinf(h * h));
    CHECK(as_ushort(-zero) == 0x8000 && !-zero && -zero == zero && h / zero > HALF_MAX && zero / zero != zero / zero);
    h = ONE, h++, h *= 1.25, h -= 1;
    CHECK(h == 1.5h && (int)h == 1 && (uchar)(h * 100) == 150 && (long)-h == -1 && (bool)(h / 4));
    half4 v = (half4)(h, 2, 3.0f, 4.0) * 2 - h;
    CHECK(all(v == (half4)(1.5h, 2.5h, 4.5h, 6.5h)) && all((v > 3) == (short4)(0, 0, -1, -1)));
    CHECK(all((v > 3 ? v : -v).wx == (half2)(6.5h, -1.5h)) && as_uint(v.xx) == 0x3e003e00);
}

TEST(contraction)
{
    half a = ONE + HALF_EPSILON, c = -(1 + 2 * HALF_EPSILON);
    CHECK(a * a + c == 0x1p-20h && -c - a * a == -0x1p-20h);
    {
#pragma OPENCL FP_CONTRACT OFF
        CHECK(a * a + c == 0);
    }
}

TEST(name)
{
    int half = 4 * ONE / 2;
    CHECK(half == 2);
}
