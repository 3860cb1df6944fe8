// Conversions, and the loads and stores of vectors and halves.

=round +
=round_rtz +
=round_rte __op_rint
=round_rtp __op_ceil
=round_rtn __op_floor

@ D=integers N=any R=roundings T=integers
$D$N convert_$D$N$R($T$N x) { return __convert($D$N, x); }
$D$N convert_$D$N_sat$R($T$N x) { return __convert($D$N, __op_max$S(__op_min$S(x, ($T)${highest}), ($T)${lowest})); }
@ halves D=integers N=any R=roundings T=floats
$D$N convert_$D$N$R($T$N x) { return __convert($D$N, ${round$R}(x)); }

// The maximum of a NaN and a bound is the bound, which is right when that is zero.
@ halves D=uchar,ushort N=any R=roundings T=floats
$D$N convert_$D$N_sat$R($T$N x) { return __convert($D$N, ${round$R}(__op_fmin(__op_fmax(x, ($T)0), ($T)${highest}))); }
@ halves D=char,short N=any R=roundings T=floats
$D$N convert_$D$N_sat$R($T$N x) { return __convert($D$N, ${round$R}(__op_fmin(__op_fmax(x == x ? x : ($T$N)0, ($T)${lowest}), ($T)${highest}))); }
@ halves D=int,uint,long,ulong N=any R=roundings T=floats
$D$N convert_$D$N_sat$R($T$N x) { return __saturated_$D(${round$R}(x)); }
@ each D=int,uint,long,ulong T=floats
$D __saturated_$D($T x) { return x >= ($T)${highest} ? ($D)${highest} : x == x ? ($D)__op_fmax(x, ($T)${lowest}) : 0; }

// A directed rounding rounds to nearest, and steps back if that went the wrong way.
// These take the bits of the nearest value, and whether it is above or below the exact one.
@ T=short,int,long
$T __step_rtz($T bits, bool above, bool below) { return (bits < 0 ? below : above) ? bits - 1 : bits; }
$T __step_rtp($T bits, bool above, bool below) { return below ? bits + (bits < 0 ? -1 : 1) : bits; }
$T __step_rtn($T bits, bool above, bool below) { return above ? bits + (bits < 0 ? 1 : -1) : bits; }

@ T=floats N=any R=,_rte D=numbers
$T$N convert_$T$N$R($D$N x) { return __convert($T$N, x); }
@ yields N=any R=,_rte D=numbers
half$N convert_half$N$R($D$N x) { return __convert(half$N, x); }
@ yields N=any R=directions D=char,uchar,half
half$N convert_half$N$R($D$N x) { return __convert(half$N, x); }
@ N=any R=directions D=char,uchar,short,ushort,half,float
float$N convert_float$N$R($D$N x) { return __convert(float$N, x); }
@ N=any R=directions D=char,uchar,short,ushort,int,uint,reals
double$N convert_double$N$R($D$N x) { return __convert(double$N, x); }
// An integer that a float would round is beyond every half.
@ yields N=any R=directions D=short,ushort,int,uint,long,ulong
half$N convert_half$N$R($D$N x) { return __directed_half$R(__convert(float$N, x)); }
@ yields N=any R=directions D=floats
half$N convert_half$N$R($D$N x) { return __directed_half$R(x); }
@ N=any R=directions D=int,uint,long,ulong,double
float$N convert_float$N$R($D$N x) { return __directed_float$R(x); }
@ N=any R=directions D=long,ulong
double$N convert_double$N$R($D$N x) { return __directed_double$R(x); }
@ each T=floats R=directions D=int,uint,long,ulong
$T __directed_$T$R($D x) {
	$T near = ($T)x;
	bool beyond = near >= ($T)${highest};
	return as_$T(__step$R(as_$I(near), beyond | (($D)near > x), !beyond & (($D)near < x)));
}
@ each T=half,float R=directions D=floats
$T __directed_$T$R($D x) {
	$T near = ($T)x;
	return as_$T(__step$R(as_$I(near), near > x, near < x));
}

@ N=vectors T=numbers A=readable
$T$N vload$N(ulong i, const $A $T *p) { return __load($T$N, p + i * $N); }
@ N=vectors T=numbers A=writable
void vstore$N($T$N x, ulong i, $A $T *p) { __store(p + i * $N, x); }

=stride $L
=stridea vec_step(half$N)
@ K=,a N=any A=readable
float$N vload$K_half$N(ulong i, const $A half *p) { return __convert(float$N, __load(half$N, p + i * ${stride$K})); }
@ K=,a N=any R=roundings T=floats A=writable
void vstore$K_half$N$R($T$N x, ulong i, $A half *p) { __store(p + i * ${stride$K}, convert_half$N$R(x)); }
