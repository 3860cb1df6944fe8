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

// Bit fields. A count may be the whole width, and then an offset of zero; or zero, and then any offset.
=width (8 * sizeof($T))
=low_bits (count == 0 ? 0 : ($U)-1 >> (${width} - count))
@ yields T=integers N=any
$T$N bitfield_insert($T$N base, $T$N insert, uint offset, uint count) { return bitselect(base, ($T$N)(insert << offset), ($T$N)($T)(${low_bits} << offset)); }
$U$N bitfield_extract_unsigned($T$N base, uint offset, uint count) { return as_$U$N(base) >> offset & ($U)${low_bits}; }
$I$N bitfield_extract_signed($T$N base, uint offset, uint count) {
	$I$N top = as_$I$N(base) << (${width} - offset - count);
	return top >> (${width} - count) & ($I)-(count != 0);
}
$T$N bit_reverse($T$N base) {
	$U$N x = __swap_bits(__swap_bits(as_$U$N(base), 1), 2);
	if (sizeof($T) > 1) x = __swap_bits(x, 4);
	if (sizeof($T) > 2) x = __swap_bits(x, 8);
	if (sizeof($T) > 4) x = __swap_bits(x, 16);
	return as_$T$N(__op_rotl(x, ${width} / 2));
}
// Exchanges neighbouring runs of n bits.
@ T=unsigneds N=any
$T$N __swap_bits($T$N x, int n) {
	$T even = ~0ul / ((1ul << n) + 1);
	return x >> n & even | (x & even) << n;
}

// Dot products of four bytes.
@ yields
uint dot_4x8packed_uu_uint(uint a, uint b) { return __op_dotuu(a, b, 0); }
int dot_4x8packed_ss_int(uint a, uint b) { return __op_dotss(a, b, 0); }
int dot_4x8packed_us_int(uint a, uint b) { return __op_dotus(a, b, 0); }
int dot_4x8packed_su_int(uint a, uint b) { return __op_dotus(b, a, 0); }
uint dot(uchar4 a, uchar4 b) { return dot_4x8packed_uu_uint(as_uint(a), as_uint(b)); }
int dot(char4 a, char4 b) { return dot_4x8packed_ss_int(as_uint(a), as_uint(b)); }
int dot(uchar4 a, char4 b) { return dot_4x8packed_us_int(as_uint(a), as_uint(b)); }
int dot(char4 a, uchar4 b) { return dot_4x8packed_su_int(as_uint(a), as_uint(b)); }
uint dot_acc_sat(uchar4 a, uchar4 b, uint sum) { return add_sat(dot(a, b), sum); }
int dot_acc_sat(char4 a, uchar4 b, int sum) { return add_sat(dot(a, b), sum); }
uint dot_acc_sat_4x8packed_uu_uint(uint a, uint b, uint sum) { return add_sat(dot_4x8packed_uu_uint(a, b), sum); }
@ yields T=char,uchar
int dot_acc_sat($T4 a, char4 b, int sum) { return add_sat(dot(a, b), sum); }
@ yields K=ss,us,su
int dot_acc_sat_4x8packed_$K_int(uint a, uint b, int sum) { return add_sat(dot_4x8packed_$K_int(a, b), sum); }
