int /* error: constant address space */ counter;
constant int /* error: must be initialized */ blank;
/* error: unknown type name 'real' */ real half_of(int x) { return x / 2; }
struct bits { int a /* error: bit-fields */ : 3; };
typedef int (/* error: pointers to functions */ *callback)(void);
int /* error: variadic */ any_number(int n, ...);
int once(void);
float /* error: conflicting types */ once(void);
constant int now = /* error: not a compile-time constant */ once();
kernel int /* error: return type void */ k(int */* error: must point to */ p, bool /* error: 'bool' cannot */ b) { return 0; }
__attribute__((/* warning: unknown attribute 'shiny' */ shiny(1, (2)))) void g(int n)
{
    int a[/* error: variable length */ n];
    local int /* error: only a kernel */ shared;
    global int /* error: global address space */ everywhere;
    int /* error: redefinition of 'n' */ n;
    int few[1] = {1, /* warning: excess elements */ 2};
    struct later /* error: incomplete type */ l;
}
/* warning: no matching push */ #pragma pack(pop)
/* warning: an alignment of 1, 2 */ #pragma pack(push, 3)
