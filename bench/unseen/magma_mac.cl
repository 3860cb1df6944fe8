// A CBC authentication tag for each message with a 32-round GOST 28147 (Magma) cipher, whose S-boxes are a parameter.
// @kernel magma_mac
// @global 4096
// @arg messages in uint 4096*12*2 fill=0:4294967296
// @arg key in uint 8 fill=0:4294967296
// @arg sboxes in uchar 8*16 fill=0:16
// @arg tags out uint 4096*2
// @arg blocks scalar int 12

static uint round_function(uint x, __constant uchar *sboxes)
{
    uint y = 0;
    for (int nibble = 0; nibble < 8; nibble++)
        y |= (uint)sboxes[16 * nibble + ((x >> (4 * nibble)) & 15)] << (4 * nibble);
    return rotate(y, 11u);
}

static uint2 encrypt(uint2 block, __constant uint *key, __constant uchar *sboxes)
{
    uint left = block.y, right = block.x;
    for (int r = 0; r < 32; r++) {
        uint subkey = key[r < 24 ? r % 8 : 31 - r];
        uint mixed = left ^ round_function(right + subkey, sboxes);
        left = right;
        right = mixed;
    }
    return (uint2)(left, right);
}

__kernel void magma_mac(__global const uint2 *messages, __constant uint *key, __constant uchar *sboxes,
                        __global uint2 *tags, int blocks)
{
    int id = get_global_id(0);
    uint2 state = (uint2)(0);
    for (int b = 0; b < blocks; b++)
        state = encrypt(state ^ messages[id * blocks + b], key, sboxes);
    tags[id] = state;
}
