// Encrypts 128-bit blocks with RC6-32/20, given the expanded key.
// @kernel rc6_encrypt
// @global 512*1024
// @local 128
// @arg plain in uint 4*512*1024 fill=0:4294967296
// @arg cipher out uint 4*512*1024
// @arg schedule in uint 44 fill=0:4294967296

#define ROUNDS 20

__kernel void rc6_encrypt(__global const uint4 *plain, __global uint4 *cipher, __constant uint *schedule)
{
    size_t block = get_global_id(0);
    uint4 in = plain[block];
    uint a = in.x, b = in.y + schedule[0], c = in.z, d = in.w + schedule[1];
    for (int i = 1; i <= ROUNDS; i++) {
        uint t = rotate(b * (2 * b + 1), 5u);
        uint u = rotate(d * (2 * d + 1), 5u);
        uint mixed = rotate(a ^ t, u) + schedule[2 * i];
        a = b;
        b = rotate(c ^ u, t) + schedule[2 * i + 1];
        c = d;
        d = mixed;
    }
    cipher[block] = (uint4)(a + schedule[2 * ROUNDS + 2], b, c + schedule[2 * ROUNDS + 3], d);
}
