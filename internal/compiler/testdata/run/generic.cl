// @options -cl-std=CL3.1
#include "check.h"

int twice(int *p) { return *p *= 2; }
int *either(bool first, int *a, int *b) { return first ? a : b; }
__attribute__((overloadable)) int kind(int *p) { return 0; }
__attribute__((overloadable)) int kind(local int *p) { return 1; }
typedef struct { int a[3]; } triple;
int shared_one = 1;

TEST(types)
{
    int x = 0, *p = &x;
    local int l;
    CHECK(CL_VERSION_3_1 == 310 && __OPENCL_C_VERSION__ == 310 && __opencl_c_generic_address_space);
    CHECK(IS(p, generic int *) && IS(&x, private int *) && !IS(&x, int *));
    CHECK(IS(ZERO ? p : &l, int *) && IS(to_local(p), local int *));
    CHECK(kind(&x) == 0 && kind(&l) == 1 && kind(verdicts) == 0);
    CHECK(sizeof(atomic_ulong) == 8 && sizeof(atomic_flag) == 4);
}

TEST(each_space)
{
    local int l;
    int x = 3;
    l = 2;
    int *all[] = {&shared_one, &l, &x};
    for (int i = ZERO; i < 3; i++) {
        int *p = all[i];
        CHECK(twice(p) == 2 * (i + 1));
        CHECK(!!to_global(p) == (i == 0) && !!to_local(p) == (i == 1) && !!to_private(p) == (i == 2));
        CHECK(get_fence(p) == (i == 0 ? CLK_GLOBAL_MEM_FENCE : i == 1 ? CLK_LOCAL_MEM_FENCE : 0));
        CHECK(atomic_fetch_add(p, 1) == 2 * (i + 1) && atomic_load(p) == 2 * i + 3);
    }
    CHECK(*(global int *)all[ZERO] == 3 && *(local int *)all[ZERO + 1] == 5 && *(private int *)all[ZERO + 2] == 7);
    CHECK(all[ZERO + 1] == &l && &x == all[ZERO + 2] && all[ZERO + 1] != all[ZERO + 2]);
    int n = 0;
    CHECK(to_private(all[2 + n++]) == &x && n == 1);
}

TEST(null_stays_null)
{
    local int l;
    int x;
    local int *no_local = ZERO ? &l : 0;
    private int *no_private = ZERO ? &x : NULL;
    int *p = either(ZERO, no_local, no_private), *q = either(!ZERO, no_local, no_private);
    CHECK(!p && !q && p == q && p == NULL);
    CHECK(!(local int *)p && !(private int *)q && !to_global(p) && !to_local(q) && !to_private(p));
}

TEST(arithmetic)
{
    int a[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    int *p = either(ZERO, verdicts, a), *before = p - 100;
    CHECK(before[103] == 3 && (p + 5) - a == 5 && a + 1 > p && to_private(before) == a - 100);
    char bytes[32];
    int *aligned = (int *)((size_t)bytes + 15 & ~15ul);
    *aligned = 9;
    CHECK(*(private int *)(size_t)aligned == 9 && (size_t)p == (size_t)a);
}

TEST(whole_objects_and_built_ins)
{
    local triple l;
    triple t = {{1, 2, 3}}, u;
    triple *to = ZERO ? &u : (triple *)&l, *from = ZERO ? to : &t;
    *to = *from;
    CHECK(l.a[2] == 3 && vload2(0, to->a + 1).x == 2);
    vstore2((int2)(8, 9), 0, from->a);
    CHECK(frexp(8.0f, to->a) == 0.5f && l.a[0] == 4 && t.a[1] == 9);
}
