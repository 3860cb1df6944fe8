// Relational functions, selection and shuffles.

@ T=reals N=any
$B$N isequal($T$N x, $T$N y) { return x == y; }
$B$N isnotequal($T$N x, $T$N y) { return x != y; }
$B$N isgreater($T$N x, $T$N y) { return x > y; }
$B$N isgreaterequal($T$N x, $T$N y) { return x >= y; }
$B$N isless($T$N x, $T$N y) { return x < y; }
$B$N islessequal($T$N x, $T$N y) { return x <= y; }
$B$N islessgreater($T$N x, $T$N y) { return (x < y) | (x > y); }
$B$N isordered($T$N x, $T$N y) { return (x == x) & (y == y); }
$B$N isunordered($T$N x, $T$N y) { return (x != x) | (y != y); }
$B$N isfinite($T$N x) { return __op_fabs(x) < ${inf}; }
$B$N isinf($T$N x) { return __op_fabs(x) == ${inf}; }
$B$N isnan($T$N x) { return x != x; }
$B$N isnormal($T$N x) { return (__op_fabs(x) >= ${least_normal}) & (__op_fabs(x) < ${inf}); }
$B$N signbit($T$N x) { return as_$I$N(x) < 0; }

@ T=signeds
int any($T x) { return x < 0; }
int all($T x) { return x < 0; }
int any($T3 x) { return (x.x | x.y | x.z) < 0; }
int all($T3 x) { return (x.x & x.y & x.z) < 0; }
@ T=signeds N=2,4,8,16
int any($T$N x) { return any(__op_or(x.lo, x.hi)); }
int all($T$N x) { return all(__op_and(x.lo, x.hi)); }

@ T=integers N=any
$T$N bitselect($T$N a, $T$N b, $T$N c) { return a ^ ((a ^ b) & c); }
@ T=reals N=any
$T$N bitselect($T$N a, $T$N b, $T$N c) { return as_$T$N(bitselect(as_$U$N(a), as_$U$N(b), as_$U$N(c))); }
// The operator tests a scalar against zero and a vector's lanes by their top bits, as select must.
@ T=numbers N=any
$T$N select($T$N a, $T$N b, $I$N c) { return c ? b : a; }
$T$N select($T$N a, $T$N b, $U$N c) { return as_$I$N(c) ? b : a; }

@ T=numbers M=2,4,8,16
$T2 shuffle($T$M x, $U2 mask) { return ($T2)(x[(int)mask.x & ($M - 1)], x[(int)mask.y & ($M - 1)]); }
@ T=numbers M=2,4,8,16 N=4,8
$T$N shuffle($T$M x, $U$N mask) { return ($T$N)(shuffle(x, mask.lo), shuffle(x, mask.hi)); }
@ T=short,ushort,int,uint,long,ulong,reals M=2,4,8,16
$T16 shuffle($T$M x, $U16 mask) { return ($T16)(shuffle(x, mask.lo), shuffle(x, mask.hi)); }
@ T=char,uchar
$T16 shuffle($T2 x, uchar16 mask) { return shuffle(($T4)(x, x), mask); }
$T16 shuffle($T4 x, uchar16 mask) { return shuffle(($T8)(x, x), mask); }
$T16 shuffle($T8 x, uchar16 mask) { return shuffle(($T16)(x, x), mask); }
$T16 shuffle($T16 x, uchar16 mask) { return __look_up(x, as_$T16(mask & (uchar)15)); }
@ T=numbers M=2,4,8,16 N=2,4,8,16
$T$N shuffle2($T$M x, $T$M y, $U$N mask) { return (mask & ($U)$M) != ($U)0 ? shuffle(y, mask) : shuffle(x, mask); }
