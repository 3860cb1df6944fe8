// @options -cl-std=CL2.0
local int /* error: global or constant address space */ nowhere;
int counter;
int copy = /* error: not a compile-time constant */ counter;
int through = /* error: not a compile-time constant */ *&counter;
constant int /* error: conflicting types */ counter = 1;
char /* error: cannot be larger than */ huge[1 << 29];
global event_t /* error: cannot be in the global */ done;
kernel void takes(int */* error: must point to */ p) {}
kernel void reads(read_only /* error: pipes are not supported */ pipe int p) {}
void f(int *p, constant int *c, global int *g, local int *l)
{
    generic int /* error: generic address space */ x;
    global int /* error: global address space */ y;
    g = /* error: needs a cast */ p;
    p = /* error: changes the address space */ c;
    c = /* error: changes the address space */ (constant int *)p;
    int **nested = /* error: nested pointer */ &l;
    bool same = g /* error: different address spaces */ == l;
    to_global(/* error: takes a pointer to generic */ c);
    /* error: device-side enqueue is not supported */ queue_t q;
    void (/* error: blocks are not supported */ ^block)(void);
}
