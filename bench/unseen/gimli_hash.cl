// Hashes fixed-length records with a sponge over the Gimli permutation, holding each row of the state in a uint4.
// @kernel gimli_hash
// @global 16384
// @local 64
// @arg records in uint 16384*8*4 fill=0:4294967296
// @arg digests out uint 16384*8
// @arg blocks scalar uint 8

typedef struct {
    uint4 a, b, c;
} State;

static void permute(State *s)
{
    for (uint r = 24; r > 0; r--) {
        uint4 x = rotate(s->a, (uint4)(24));
        uint4 y = rotate(s->b, (uint4)(9));
        uint4 z = s->c;
        s->c = x ^ (z << 1) ^ ((y & z) << 2);
        s->b = y ^ x ^ ((x | z) << 1);
        s->a = z ^ y ^ ((x & y) << 3);
        if (r % 4 == 0) {
            s->a = s->a.yxwz;
            s->a.x ^= 0x9e377900u | r;
        } else if (r % 4 == 2) {
            s->a = s->a.zwxy;
        }
    }
}

__kernel void gimli_hash(__global const uint *records, __global uint *digests, uint blocks)
{
    size_t id = get_global_id(0);
    State s = {(uint4)(0), (uint4)(0), (uint4)(0)};
    for (size_t b = 0; b < blocks; b++) {
        s.a ^= vload4(id * blocks + b, records);
        permute(&s);
    }
    s.a.x ^= 1u;
    s.c.w ^= 1u << 24;
    for (size_t part = 0; part < 2; part++) {
        permute(&s);
        vstore4(s.a, 2 * id + part, digests);
    }
}
