// Integer functions.

@ T=signeds N=any
$U$N abs($T$N x) { return as_$U$N(__op_abs(x)); }
@ T=unsigneds N=any
$T$N abs($T$N x) { return x; }

@ T=integers N=any
$U$N abs_diff($T$N x, $T$N y) { return as_$U$N(__op_max$S(x, y)) - as_$U$N(__op_min$S(x, y)); }
$T$N add_sat($T$N x, $T$N y) { return __op_addsat$S(x, y); }
$T$N sub_sat($T$N x, $T$N y) { return __op_subsat$S(x, y); }
$T$N hadd($T$N x, $T$N y) { return (x & y) + ((x ^ y) >> 1); }
$T$N rhadd($T$N x, $T$N y) { return (x | y) - ((x ^ y) >> 1); }
$T$N min($T$N x, $T$N y) { return __op_min$S(x, y); }
$T$N max($T$N x, $T$N y) { return __op_max$S(x, y); }
$T$N clamp($T$N x, $T$N low, $T$N high) { return __op_min$S(__op_max$S(x, low), high); }
$T$N clz($T$N x) { return __op_clz(x); }
$T$N popcount($T$N x) { return __op_popcount(x); }
$T$N rotate($T$N x, $T$N count) { return __op_rotl(x, count); }
$T$N mul_hi($T$N x, $T$N y) { return __op_mulhi$S(x, y); }
$T$N mad_hi($T$N x, $T$N y, $T$N z) { return __op_add(__op_mulhi$S(x, y), z); }
@ since=200 T=integers N=any
$T$N ctz($T$N x) { return __op_ctz(x); }

@ T=char,uchar,short,ushort,int,uint N=any
$T$N mad_sat($T$N x, $T$N y, $T$N z) { return convert_$T$N_sat(($W$N)(__convert($W$N, x) * __convert($W$N, y) + __convert($W$N, z))); }
$W$N upsample($T$N high, $U$N low) { return __convert($W$N, high) << (int)(8 * sizeof($T)) | __convert($W$N, low); }
@ each
ulong mad_sat(ulong x, ulong y, ulong z) { return __op_mulhiu(x, y) != 0 ? ${ULONG_MAX} : __op_addsatu(x * y, z); }
long mad_sat(long x, long y, long z) {
	ulong low = (ulong)x * (ulong)y + (ulong)z;
	long high = __op_mulhis(x, y) + (z >> 63) + (low < (ulong)z);
	return high == (long)low >> 63 ? (long)low : (high >> 63) ^ ${LONG_MAX};
}

@ T=int,uint N=any
$T$N mul24($T$N x, $T$N y) { return x * y; }
$T$N mad24($T$N x, $T$N y, $T$N z) { return x * y + z; }
