// Sub-groups, and the collective functions of work-groups.

=lanes (uint)__env(${launch_sub_group})
=items (uint)(get_local_size(0u) * get_local_size(1u) * get_local_size(2u))
@ yields
uint get_max_sub_group_size(void) { return ${lanes}; }
uint get_sub_group_local_id(void) { return (uint)__sub_group_id(0); }
uint get_sub_group_id(void) { return (uint)__sub_group_id(1); }
uint get_sub_group_size(void) { return ${items} % ${lanes} == 0 ? ${lanes} : min(${items} - get_sub_group_id() * ${lanes}, ${lanes}); }
uint get_num_sub_groups(void) { return (${items} + ${lanes} - 1) / ${lanes}; }
uint get_enqueued_num_sub_groups(void) {
	return ((uint)(get_enqueued_local_size(0u) * get_enqueued_local_size(1u) * get_enqueued_local_size(2u)) + ${lanes} - 1) / ${lanes};
}

void sub_group_barrier(uint flags) { __sg_wait(); }
void sub_group_barrier(uint flags, int scope) {
	atomic_work_item_fence(flags, ${memory_order_acq_rel}, scope);
	__sg_wait();
}

// Votes and ballots. A sub-group's bits fit in the first word.

=lane get_sub_group_local_id()
=first_lane ctz(__sg_ballot(1))
=every_lane ((1u << ${lanes}) - 1)
@ yields K=,non_uniform_
int sub_group_$Kall(int p) { return __sg_ballot(p == 0) == 0; }
int sub_group_$Kany(int p) { return __sg_ballot(p) != 0; }
@ yields T=numbers
int sub_group_non_uniform_all_equal($T x) { return __sg_ballot(x != sub_group_broadcast_first(x)) == 0; }
@ yields
int sub_group_elect(void) { return ${lane} == ${first_lane}; }
uint4 sub_group_ballot(int p) { return (uint4)(__sg_ballot(p), 0, 0, 0); }
int sub_group_inverse_ballot(uint4 bits) { return sub_group_ballot_bit_extract(bits, ${lane}); }
int sub_group_ballot_bit_extract(uint4 bits, uint lane) { return bits.x >> lane & 1; }
uint sub_group_ballot_bit_count(uint4 bits) { return popcount(bits.x & ${every_lane}); }
uint sub_group_ballot_inclusive_scan(uint4 bits) { return popcount(bits.x & get_sub_group_le_mask().x); }
uint sub_group_ballot_exclusive_scan(uint4 bits) { return popcount(bits.x & get_sub_group_lt_mask().x); }
uint sub_group_ballot_find_lsb(uint4 bits) { return ctz(bits.x & ${every_lane}); }
uint sub_group_ballot_find_msb(uint4 bits) { return 31 - clz(bits.x & ${every_lane}); }
=mask_eq 1u << ${lane}
=mask_lt (1u << ${lane}) - 1
=mask_le (2u << ${lane}) - 1
=mask_ge ${every_lane} & ~0u << ${lane}
=mask_gt ${every_lane} & ~1u << ${lane}
@ yields K=eq,lt,le,ge,gt
uint4 get_sub_group_$K_mask(void) { return (uint4)(${mask_$K}, 0, 0, 0); }

// Shuffles. A broadcast takes its lane from one item, which tells the vectoriser that all agree.

@ yields T=numbers
$T sub_group_shuffle($T x, uint lane) { return __sg_shuffle(x, lane); }
$T sub_group_broadcast_first($T x) { return __sg_shuffle(x, ${first_lane}); }
$T sub_group_rotate($T x, int by) { return __sg_shuffle(x, ${lane} + by); }
$T sub_group_clustered_rotate($T x, int by, uint size) { return __sg_shuffle(x, ${lane} & -size | ${lane} + by & size - 1); }
@ yields T=numbers N=2,4,8,16
$T$N sub_group_shuffle($T$N x, uint lane) { return ($T$N)(sub_group_shuffle(x.lo, lane), sub_group_shuffle(x.hi, lane)); }
@ yields T=numbers
$T3 sub_group_shuffle($T3 x, uint lane) { return ($T3)(sub_group_shuffle(x.xy, lane), sub_group_shuffle(x.z, lane)); }
@ yields T=numbers N=any
$T$N sub_group_shuffle_xor($T$N x, uint mask) { return sub_group_shuffle(x, ${lane} ^ mask); }
$T$N sub_group_shuffle_up($T$N x, uint by) { return sub_group_shuffle(x, ${lane} - by); }
$T$N sub_group_shuffle_down($T$N x, uint by) { return sub_group_shuffle(x, ${lane} + by); }
@ yields K=,non_uniform_ T=numbers N=any
$T$N sub_group_$Kbroadcast($T$N x, uint lane) { return sub_group_shuffle(x, sub_group_broadcast_first(lane)); }

// Reductions and scans. A minimum or maximum passes over NaNs, and halves are combined as floats.

=cluster_reduce , ${lanes}
=cluster_scan_inclusive /**/
=cluster_scan_exclusive /**/
=number_add x
=number_mul x
=number_min __op_fmin(x, ${inf})
=number_max __op_fmax(x, -${inf})

@ yields K=combinings O=add,min,max T=numbers
$T sub_group_$K_$O($T x) { return sub_group_non_uniform_$K_$O(x); }
@ yields K=combinings O=add,mul,and,or,xor T=integers
$T sub_group_non_uniform_$K_$O($T x) { return __sg_$K_$O(x ${cluster_$K}); }
$T sub_group_clustered_reduce_$O($T x, uint size) { return __sg_reduce_$O(x, size); }
@ yields K=combinings O=min,max T=integers
$T sub_group_non_uniform_$K_$O($T x) { return __sg_$K_$O$S(x ${cluster_$K}); }
$T sub_group_clustered_reduce_$O($T x, uint size) { return __sg_reduce_$O$S(x, size); }
@ yields halves K=combinings O=add,mul,min,max T=floats
$T sub_group_non_uniform_$K_$O($T x) { return __sg_$K_f$O(${number_$O} ${cluster_$K}); }
$T sub_group_clustered_reduce_$O($T x, uint size) { return __sg_reduce_f$O(${number_$O}, size); }
@ yields K=combinings O=and,or,xor
int sub_group_non_uniform_$K_logical_$O(int p) { return sub_group_non_uniform_$K_$O(p != 0) & 1; }
int sub_group_clustered_reduce_logical_$O(int p, uint size) { return sub_group_clustered_reduce_$O(p != 0, size); }

@ since=200 yields K=combinings O=add,mul,and,or,xor T=int,uint,long,ulong
$T work_group_$K_$O($T x) { return __wg_$K_$O(x); }
@ since=200 yields K=combinings O=min,max T=int,uint,long,ulong
$T work_group_$K_$O($T x) { return __wg_$K_$O$S(x); }
@ since=200 yields halves K=combinings O=add,mul,min,max T=floats
$T work_group_$K_$O($T x) { return __wg_$K_f$O(${number_$O}); }
@ since=200 yields K=combinings O=and,or,xor
int work_group_$K_logical_$O(int p) { return work_group_$K_$O(p != 0) & 1; }
@ since=200 yields
int work_group_all(int p) { return work_group_reduce_logical_and(p); }
int work_group_any(int p) { return work_group_reduce_logical_or(p); }
@ since=200 yields T=int,uint,long,ulong,reals
$T work_group_broadcast($T x, ulong i) { return as_$T(__wg_reduce_or(($U)((uint)get_local_linear_id() == (uint)i ? as_$U(x) : 0))); }
$T work_group_broadcast($T x, ulong i, ulong j) { return work_group_broadcast(x, j * get_local_size(0u) + i); }
$T work_group_broadcast($T x, ulong i, ulong j, ulong k) { return work_group_broadcast(x, i, k * get_local_size(1u) + j); }
