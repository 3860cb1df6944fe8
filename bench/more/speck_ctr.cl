// Speck128/128 in counter mode with expanded round keys, one 16-byte block per work-item.
// @kernel speck_ctr
// @global 2*1024*1024
// @local 256
// @arg plain in ulong 4*1024*1024 fill=0:9000000000000000
// @arg cipher out ulong 4*1024*1024
// @arg round_keys in ulong 32 fill=0:9000000000000000
// @arg nonce scalar ulong 738104629517

#define ROUNDS 32

__kernel void speck_ctr(__global const ulong2 *plain, __global ulong2 *cipher, __constant ulong *round_keys,
                        ulong nonce)
{
    size_t block = get_global_id(0);
    ulong x = nonce, y = block;
    for (int r = 0; r < ROUNDS; r++) {
        x = (rotate(x, 56UL) + y) ^ round_keys[r];
        y = rotate(y, 3UL) ^ x;
    }
    cipher[block] = plain[block] ^ (ulong2)(y, x);
}
