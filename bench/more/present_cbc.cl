// Encrypts sensor records with the PRESENT block cipher in CBC mode, one record per work-item.
// @kernel present_cbc
// @global 8192
// @local 64
// @arg records inout ulong 8191*7 fill=0:9000000000000000
// @arg ivs in ulong 8191 fill=0:9000000000000000
// @arg round_keys in ulong 32 fill=0:9000000000000000
// @arg count scalar int 8191
// @arg blocks scalar int 7

__constant uchar SBOX[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};

ulong encrypt_block(ulong state, __constant ulong *round_keys)
{
    for (int r = 0; r < 31; r++) {
        state ^= round_keys[r];
        ulong permuted = 0;
        for (int nibble = 0; nibble < 16; nibble++) {
            ulong s = SBOX[(state >> (4 * nibble)) & 15];
            ulong spread = (s & 1) | (s & 2) << 15 | (s & 4) << 30 | (s & 8) << 45;
            permuted |= spread << nibble;
        }
        state = permuted;
    }
    return state ^ round_keys[31];
}

__kernel void present_cbc(__global ulong *records, __global const ulong *ivs, __constant ulong *round_keys,
                          int count, int blocks)
{
    int record = get_global_id(0);
    if (record >= count)
        return;
    ulong chain = ivs[record];
    for (int b = 0; b < blocks; b++) {
        chain = encrypt_block(records[record * blocks + b] ^ chain, round_keys);
        records[record * blocks + b] = chain;
    }
}
