// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
uint4 philox(uint4 counter, uint2 key)
{
    const uint m0 = 0xD2511F53, m1 = 0xCD9E8D57;
    for (int i = 0; i < 10; i++) {
        counter = (uint4)(mul_hi(m1, counter.z) ^ counter.y ^ key.x, m1 * counter.z,
                          mul_hi(m0, counter.x) ^ counter.w ^ key.y, m0 * counter.x);
        key += (uint2)(0x9E3779B9, 0xBB67AE85);
    }
    return counter;
}

#define WIDE (sizeof(element_t) == 8)
#define PER_BLOCK (WIDE ? 2 : 4)

element_t uniform(uint first, uint second)
{
#if IS_FLOAT
    if (WIDE)
        return (element_t)(long)(upsample(second, first) >> 11) * 0x1p-53f;
    return (element_t)(int)(first >> 8) * 0x1p-24f;
#else
    return upsample(second, first);
#endif
}

kernel void generate(global element_t *dst, int count, ulong seed)
{
    int block = get_global_id(0);
    uint4 bits = philox((uint4)(block, 0, 0, 0), (uint2)((uint)seed, (uint)(seed >> 32)));
    element_t x[4] = {uniform(bits.x, bits.y), WIDE ? uniform(bits.z, bits.w) : uniform(bits.y, 0),
                      uniform(bits.z, 0), uniform(bits.w, 0)};
#ifdef NORMAL
    for (int i = 0; i < PER_BLOCK; i += 2) { // the Box-Muller transform
        element_t radius = sqrt(-2 * log(1 - x[i])), turn = 2 * x[i + 1];
        x[i] = radius * cospi(turn);
        x[i + 1] = radius * sinpi(turn);
    }
#endif
    for (int i = 0; i < PER_BLOCK; i++)
        if (i < count - PER_BLOCK * block)
            dst[PER_BLOCK * block + i] = x[i];
}
