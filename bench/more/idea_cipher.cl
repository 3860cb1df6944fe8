// The IDEA block cipher on 16-bit words, one 64-bit block per item, with an expanded key.
// @kernel idea_cipher
// @global 768*1024
// @local 256
// @arg plain in ushort 768*1024*4 fill=0:65536
// @arg subkeys in ushort 52 fill=0:65536
// @arg cipher out ushort 768*1024*4

#define ROUNDS 8

// Multiplication modulo 65537, where 0 stands for 65536.
ushort multiply(ushort a, ushort b)
{
    if (a == 0)
        return 1 - b;
    if (b == 0)
        return 1 - a;
    uint product = (uint)a * b;
    ushort low = product, high = product >> 16;
    return low - high + (low < high);
}

__kernel void idea_cipher(__global const ushort4 *plain, __constant ushort *subkeys, __global ushort4 *cipher)
{
    size_t block = get_global_id(0);
    ushort4 words = plain[block];
    ushort a = words.x, b = words.y, c = words.z, d = words.w;

    __constant ushort *key = subkeys;
    for (int r = 0; r < ROUNDS; r++, key += 6) {
        a = multiply(a, key[0]);
        b += key[1];
        c += key[2];
        d = multiply(d, key[3]);

        ushort outer = multiply(a ^ c, key[4]);
        ushort inner = multiply((b ^ d) + outer, key[5]);
        outer += inner;

        ushort swapped = b ^ outer;
        a ^= inner;
        b = c ^ inner;
        c = swapped;
        d ^= outer;
    }
    cipher[block] = (ushort4)(multiply(a, key[0]), (ushort)(c + key[1]), (ushort)(b + key[2]), multiply(d, key[3]));
}
