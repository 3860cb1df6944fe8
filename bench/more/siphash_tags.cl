// SipHash-2-4 authentication tags for packed messages of uneven length.
// @kernel siphash_tags
// @global 200000
// @arg bytes in uchar 200001*56 fill=0:256
// @arg starts in uint 200001 step=56 fill=0:48
// @arg key in uint 4 fill=0:4294967296
// @arg tags out ulong 200000

typedef struct {
    ulong v0, v1, v2, v3;
} SipState;

void sip_round(SipState *s)
{
    s->v0 += s->v1; s->v1 = rotate(s->v1, 13UL) ^ s->v0; s->v0 = rotate(s->v0, 32UL);
    s->v2 += s->v3; s->v3 = rotate(s->v3, 16UL) ^ s->v2;
    s->v0 += s->v3; s->v3 = rotate(s->v3, 21UL) ^ s->v0;
    s->v2 += s->v1; s->v1 = rotate(s->v1, 17UL) ^ s->v2; s->v2 = rotate(s->v2, 32UL);
}

void absorb(SipState *s, ulong word)
{
    s->v3 ^= word;
    sip_round(s);
    sip_round(s);
    s->v0 ^= word;
}

ulong little_endian(__global const uchar *from, size_t count)
{
    ulong word = 0;
    for (size_t i = 0; i < count; i++)
        word |= (ulong)from[i] << (8 * i);
    return word;
}

__kernel void siphash_tags(__global const uchar *bytes, __global const uint *starts, __constant uint *key,
                           __global ulong *tags)
{
    size_t id = get_global_id(0);
    __global const uchar *message = bytes + starts[id];
    size_t size = starts[id + 1] - starts[id];

    ulong k0 = upsample(key[1], key[0]), k1 = upsample(key[3], key[2]);
    SipState s = {k0 ^ 0x736f6d6570736575UL, k1 ^ 0x646f72616e646f6dUL,
                  k0 ^ 0x6c7967656e657261UL, k1 ^ 0x7465646279746573UL};

    size_t done = 0;
    for (; done + 8 <= size; done += 8)
        absorb(&s, little_endian(message + done, 8));
    absorb(&s, little_endian(message + done, size - done) | (ulong)size << 56);

    s.v2 ^= 0xff;
    for (int i = 0; i < 4; i++)
        sip_round(&s);
    tags[id] = s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
}
