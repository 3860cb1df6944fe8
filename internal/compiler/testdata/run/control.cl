#include "check.h"

int duff(int n)
{
    int done = 0, rounds = (n + 3) / 4;
    switch (n % 4) {
    case 0: do { done++;
    case 3:      done++;
    case 2:      done++;
    case 1:      done++;
            } while (--rounds > 0);
    }
    return done;
}

int classify(long x)
{
    switch (x) {
        int unreached = 1;
    case -5: case -4: return 1;
    default: return 0;
    case 'a' ... 'z': return 2;
    case 7: x = 100;
    case 9: unreached = x; return unreached;
    case 1l << 40: break;
    }
    return -1;
}

int irreducible(int n, bool inside)
{
    int steps = 0;
    if (inside)
        goto middle;
    while (n > 0) {
        steps += 10;
        if (0) {
        middle:
            steps++;
        }
        n--;
    }
    return steps;
}

int early(int x) { return 1 + ({ if (x) return -1; 2; }); }
int undefined(void);

TEST(jumps)
{
    int z = ZERO;
    CHECK(duff(7 + z) == 7 && duff(8) == 8 && duff(1) == 1);
    CHECK(classify(-4) == 1 && classify(-3) == 0 && classify('q') == 2 && classify('{') == 0 && classify(7) == 100 && classify(9) == 9 && classify(1l << 40) == -1);
    CHECK(irreducible(3, z) == 30 && irreducible(3, !z) == 21 && early(z) == 3 && early(1) == -1);
    int total = 0;
#pragma unroll 2
    for (int i = 0;; i++) {
        switch (i) {
        case 1: continue;
        case 2: break;
        default: total += i;
        }
        do { if (i == 3) continue; total += 100; } while (0);
        if (__builtin_expect(i == 4, 0))
            break;
    }
    CHECK(total == 307);
    if (0)
        undefined();
    __attribute__((opencl_unroll_hint)) while (total > 5) total /= 2;
again:
    if (++total < 9) goto again;
    CHECK(total == 9);
}

__attribute__((overloadable)) int which(int x) { return 1; }
__attribute__((overloadable)) int which(float x) { return 2; }
__attribute__((overloadable)) int which(global int *x) { return 3; }
__attribute__((overloadable)) int which(int4 x) { return 4; }
inline int mix(int a) { return a + 1; }
int step(int a, int b) { return 42; }
float fabs(float), sign(float);
#define which(x) 0
kernel void called(global int *verdicts) { local int shared[2]; shared[1] = 3; CHECK(shared[1] == 3); }

TEST(functions)
{
    CHECK((which)('a') == 1 && (which)((short)1) == 1 && (which)(1.0f) == 2 && (which)(verdicts) == 3 && (which)((int4)0) == 4);
    CHECK(mix(1) == 2 && mix(0.0f, 4.0f, 0.5f) == 2 && step(1, 2) == 42 && step(1.0f, 2.0f) == 1 && fabs(-1.0f) == 1);
    CHECK(sign(2.0f) == 7);
    called(verdicts);
}

float sign(float x) { return 7; }

#define ENDS_IN_LABEL(x) { if (x) goto end; x = 1; end: }

TEST(labels)
{
    int x = ZERO;
    ENDS_IN_LABEL(x)
    CHECK(x == 1 && ({ last: 2; }) == 2);
}

TEST(loops_that_nothing_enters)
{
    int fuel = ZERO + 3, never = ZERO & 0;
    goto out;
spin:
    if (fuel-- > 0) goto spin;
    verdicts[0] = fuel - 1;
out:
    for (int i = 0; i < 2; i++) never += never;
    if (!never) goto done;
    if (ZERO) goto right;
left:
    fuel += 1;
right:
    if (ZERO < fuel - 2) goto left;
done:
    CHECK(fuel == 3);
}
