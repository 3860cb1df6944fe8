// The ChaCha20 stream cipher, one 64-byte block per item.
// @kernel chacha20
// @global 128*1024
// @local 64
// @arg key in uint 8 fill=0:4294967296
// @arg text inout uint 128*1024*16 fill=0:4294967296

#define QUARTER(a, b, c, d) \
    x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 16u); x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 12u); \
    x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 8u); x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 7u);

__kernel void chacha20(__constant uint *key, __global uint *text)
{
    uint block = get_global_id(0);
    uint start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16];
    for (int i = 0; i < 8; i++)
        start[4 + i] = key[i];
    start[12] = block;
    for (int i = 0; i < 16; i++)
        x[i] = start[i];
    for (int round = 0; round < 10; round++) {
        QUARTER(0, 4, 8, 12) QUARTER(1, 5, 9, 13) QUARTER(2, 6, 10, 14) QUARTER(3, 7, 11, 15)
        QUARTER(0, 5, 10, 15) QUARTER(1, 6, 11, 12) QUARTER(2, 7, 8, 13) QUARTER(3, 4, 9, 14)
    }
    for (int i = 0; i < 16; i++)
        text[block * 16 + i] ^= x[i] + start[i];
}
