struct s { int a; };
int two(int a, int b);

void f(global int *g, const int c, struct s s, float4 v, int4 i)
{
    c = /* error: undeclared identifier 'missing' */ missing + missing;
    c /* error: read-only */ = 1;
    (c + 1) /* error: not assignable */ = 1;
    s./* error: no member named 'b' */ b = 1;
    v = v /* error: between vector types */ + i;
    i = i /* error: greater rank */ * 0.5f;
    v = /* error: use convert_float4 or as_float4 */ (float4)i;
    v = /* error: needs 4 elements, but has 3 */ (float4)(1, 2, 3);
    v.xx /* error: duplicate components */ = 0;
    v.xy./* error: exceeds type 'float2' */ z;
    v./* error: invalid length 5 */ xyzwx;
    /* error: address of a vector component */ &v.x;
    /* error: must match */ as_int2(v);
    v.x /* error: invalid operands */ % 2;
    if (/* error: must have scalar type */ v) { g = 0; } else { g = 0; }
    local int *l = /* error: changes the address space */ g;
    global float *p = /* warning: incompatible pointer types */ g;
    /* error: too few arguments */ two(1);
    /* error: undeclared function 'three' */ three(1);
    float x = /* error: invalid suffix */ 1q;
}
