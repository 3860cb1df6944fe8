// Ascon-128 authenticated encryption of fixed-length packets held as 64-bit words, one packet per item.
// @kernel ascon_encrypt
// @global 24000
// @arg key in ulong 2 fill=0:9000000000000000
// @arg plain in ulong 24000*45 fill=0:9000000000000000
// @arg cipher out ulong 24000*45
// @arg tags out ulong 24000*2
// @arg session scalar uint 20270104
// @arg packet_words scalar uint 45

#define ROTATE_RIGHT(x, n) rotate((x), (ulong)(64 - (n)))

typedef struct {
    ulong x0, x1, x2, x3, x4;
} State;

void permute(State *s, int rounds)
{
    for (int r = 12 - rounds; r < 12; r++) {
        ulong a = s->x0 ^ s->x4;
        ulong b = s->x1;
        ulong c = s->x2 ^ s->x1 ^ (ulong)((15 - r) << 4 | r);
        ulong d = s->x3;
        ulong e = s->x4 ^ s->x3;

        ulong t0 = a ^ (~b & c), t1 = b ^ (~c & d), t2 = c ^ (~d & e), t3 = d ^ (~e & a), t4 = e ^ (~a & b);
        t1 ^= t0;
        t0 ^= t4;
        t3 ^= t2;
        t2 = ~t2;

        s->x0 = t0 ^ ROTATE_RIGHT(t0, 19) ^ ROTATE_RIGHT(t0, 28);
        s->x1 = t1 ^ ROTATE_RIGHT(t1, 61) ^ ROTATE_RIGHT(t1, 39);
        s->x2 = t2 ^ ROTATE_RIGHT(t2, 1) ^ ROTATE_RIGHT(t2, 6);
        s->x3 = t3 ^ ROTATE_RIGHT(t3, 10) ^ ROTATE_RIGHT(t3, 17);
        s->x4 = t4 ^ ROTATE_RIGHT(t4, 7) ^ ROTATE_RIGHT(t4, 41);
    }
}

__kernel void ascon_encrypt(__constant ulong *key, __global const ulong *plain, __global ulong *cipher,
                            __global ulong *tags, uint session, uint packet_words)
{
    size_t packet = get_global_id(0);
    size_t start = packet * packet_words;

    State s = {0x80400c0600000000UL, key[0], key[1], session, packet};
    permute(&s, 12);
    s.x3 ^= key[0];
    s.x4 ^= key[1] ^ 1;

    for (size_t i = 0; i < packet_words; i++) {
        s.x0 ^= plain[start + i];
        cipher[start + i] = s.x0;
        permute(&s, 6);
    }

    s.x0 ^= 0x8000000000000000UL;
    s.x1 ^= key[0];
    s.x2 ^= key[1];
    permute(&s, 12);
    tags[2 * packet] = s.x3 ^ key[0];
    tags[2 * packet + 1] = s.x4 ^ key[1];
}
