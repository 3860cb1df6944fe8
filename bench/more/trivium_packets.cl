// Encrypts packets of varying length in place with the Trivium stream cipher, 64 clocks at a time, one packet per work-item.
// @kernel trivium_packets
// @global 30011
// @arg packets inout uint 30011*96*2 fill=0:4294967296
// @arg lengths in uint 30011 fill=8:97
// @arg key in uint 3 fill=0:4294967296
// @arg nonces in uint 30011*3 fill=0:4294967296
// @arg pitch scalar uint 96

// A shift register's last 128 bits; the newest is the top bit of `recent`.
typedef struct {
    ulong recent, older;
} Register;

static inline ulong tap(const Register *r, int position)
{
    return r->recent << (position - 64) | r->older >> (128 - position);
}

static inline void push(Register *r, ulong bits)
{
    r->older = r->recent;
    r->recent = bits;
}

static Register load80(__global const uint *words)
{
    Register r = {upsample(words[2], words[1]), (ulong)words[0] << 48};
    return r;
}

static ulong keystream(Register *a, Register *b, Register *c)
{
    ulong t1 = tap(a, 66) ^ tap(a, 93);
    ulong t2 = tap(b, 69) ^ tap(b, 84);
    ulong t3 = tap(c, 66) ^ tap(c, 111);
    ulong z = t1 ^ t2 ^ t3;
    t1 ^= (tap(a, 91) & tap(a, 92)) ^ tap(b, 78);
    t2 ^= (tap(b, 82) & tap(b, 83)) ^ tap(c, 87);
    t3 ^= (tap(c, 109) & tap(c, 110)) ^ tap(a, 69);
    push(a, t3);
    push(b, t1);
    push(c, t2);
    return z;
}

__kernel void trivium_packets(__global ulong *packets, __global const uint *lengths, __global const uint *key,
                              __global const uint *nonces, uint pitch)
{
    size_t id = get_global_id(0);
    Register a = load80(key), b = load80(nonces + 3 * id), c = {0, 7UL << 17};
    for (int i = 0; i < 4 * 288 / 64; i++)
        keystream(&a, &b, &c);

    __global ulong *packet = packets + id * pitch;
    size_t words = lengths[id];
    for (size_t i = 0; i < words; i++)
        packet[i] ^= keystream(&a, &b, &c);
}
