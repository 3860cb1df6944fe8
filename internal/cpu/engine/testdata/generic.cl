// @options -cl-std=CL3.0
// Pointers whose space is known only when they are used.

typedef struct { uint a, b; ushort c[5]; } record;

uint *pick(uint which, uint *a, uint *b, uint *c) { return which % 3 == 0 ? a : which % 3 == 1 ? b : c; }

#define SPACES \
    local uint shared[256 * 4]; \
    uint own[4]; \
    global uint *g = out + 16 * I; \
    local uint *l = shared + 4 * LID; \
    for (int k = 0; k < 4; k++) g[k] = l[k] = own[k] = in[4 * I + k];
#define REPORT for (int k = 0; k < 4; k++) g[4 + k] = l[k], g[8 + k] = own[k];

KERNEL(by_item)
{
    SPACES
    uint *p = pick(in[I], g, l, own);
    p[in[I] >> 30] += 1;
    ((uchar *)p)[5] ^= 0x55;
    vstore2(vload2(1, p) * 3, 0, p);
    g[12] = get_fence(p) + 4 * !to_private(p) + 8 * (p == l) + 16 * (p + 3 - p);
    REPORT
}

KERNEL(by_launch)
{
    local uint shared[256];
    for (int k = m; k < m + 2 + (n < 0); k++) {
        uint *p = k & 1 ? out : (uint *)shared;
        p[k & 1 ? I : LID] = in[I] + k;
    }
    out[ITEMS + I] = shared[LID];
}

KERNEL(in_memory_and_across_barriers)
{
    SPACES
    uint *all[4] = {g, l, own, 0};
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0, *p; (p = all[(in[I] + k) % 4]); k++) atomic_fetch_add(p + k, 7);
    REPORT
}

KERNEL(copied_whole)
{
    local record shared[256];
    record own = {in[I], 2, {3, 4, 5, 6, 7}}, *mine = shared + LID, *theirs = (global record *)(out + 16 * I);
    own.c[in[I] % 5] = 0;
    *mine = own;
    mine->b = 9;
    record *from = in[I] & 1 ? mine : &own, *to = in[I] & 2 ? theirs : &own;
    *to = *from;
    out[16 * I + 4] = own.b + own.c[4];
}

__attribute__((noinline)) uint *bump(uint *p, int by) { p[by & 1] += by; return p + 1; }
__attribute__((noinline)) uint *bump_twice(uint *p) { return bump(bump(p, 3), 4); }

KERNEL(through_calls)
{
    SPACES
    *bump_twice(g) += 1;
    *bump_twice(l) += 2;
    *bump_twice(own) += 3;
    *bump_twice(pick(in[I], g, l, own)) += 4;
    REPORT
}
