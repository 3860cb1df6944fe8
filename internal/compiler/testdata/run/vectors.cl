#include "check.h"
#define SAME(a, ...) all((a) == (__VA_ARGS__))

constant float4 table[] = {(float4)(1, 2, 3, 4), 5, {6, 7, 8, 9}, (float4)((float2)(1, 2).yx, 0, 1) * 2};

TEST(literals)
{
    int z = ZERO;
    int2 pair = (int2)(1, 2 + z);
    CHECK(SAME((int8)(pair, 3, (int3)(4), pair.yx), (int8)(1, 2, 3, 4, 4, 4, 2, 1)));
    CHECK(SAME((int4)true, -1) && SAME((float2)z, 0) && SAME((uchar2)(257 + z), 1) && (int4){1, 2, 3, 4}.z == 3);
    CHECK(SAME(table[1 + z], 5) && table[2].w == 9 && SAME(table[3 + z], (float4)(4, 2, 0, 2)));
    CHECK(sizeof(float3) == 16 && vec_step(float3) == 4 && vec_step(pair) == 2 && vec_step(int) == 1 && __alignof__(long16) == 128);
    CHECK(as_uint((uchar4)(1, 2, 3, 4 + z)) == 0x04030201 && SAME(as_int3((uint4)(1, 2, 3, 4)), (int3)(1, 2, 3)));
    CHECK(as_short8((int3)(1, 2, 3 + z)).s4 == 3);
    CHECK(SAME(__builtin_shufflevector(pair, pair * 10, 3, 0, 2), (int3)(20, 1, 10)));
}

TEST(operators)
{
    int4 v = (int4)(1, -2, 0, 4) + ZERO;
    uchar2 small = (uchar2)(200, 1);
    CHECK(SAME(v > 0, (int4)(-1, 0, 0, -1)) && SAME(!v, (int4)(0, 0, -1, 0)) && SAME(v && v.wzyx, (int4)(-1, 0, 0, -1)));
    CHECK(IS((double2)0 < 1, long2) && IS(small == small, char2) && SAME(small + small, (uchar2)(144, 2)) && SAME(small << 9, (uchar2)(144, 2)));
    CHECK(SAME(v ? 1.0f : 2.0f, (float4)(2, 1, 2, 2)) && SAME(v > 1 ? v : -v, (int4)(-1, 2, 0, 4)) && SAME(ZERO ? v : 3, 3));
    v++, v *= 2;
    CHECK(SAME(~v, (int4)(-5, 1, -3, -11)));
}

TEST(components)
{
    int z = ZERO;
    int8 v = (int8)(0, 1, 2, 3, 4, 5, 6, 7), kept = v, *p = &kept;
    CHECK(SAME(v.hi.even, (int2)(4, 6)) && v.odd.lo.y == 3 && SAME(v.S70, (int2)(7, 0)) && v.lo.b == 2 && v[5 + z] == 5 && v.hi[1 + z] == 5);
    v.hi.wx = (int2)(10, 20), v.s12 += 100, v[z] = -1, v.odd[2 + z]++;
    p->hi.wx = (int2)(10, 20), p->s12 += 100, (*p)[z] = -1, p->odd[2 + z]++;
    CHECK(SAME(v, (int8)(-1, 101, 102, 3, 20, 6, 6, 10)) && SAME(kept, v));
    v.s01 = v.s10;
    CHECK(v.s0 == 101 && v.s1 == -1);
    int3 three = (int3)(1, 2, 3);
    three.hi = (int2)(8, 9);
    CHECK(SAME(three, (int3)(1, 2, 8)) && three.odd.x == 2 && three.hi.x == 8);
}
