// Atomics, fences and get_fence. Every update is sequentially consistent, which satisfies any order.
// Scopes are ignored: a kernel that cannot observe work-groups may have one spread over several threads.

@ K=,ic O=add,and,or,xor,xchg T=int,uint,long,ulong A=shared,__generic
$T atom$K_$O(volatile $A $T *p, $T x) { return __atomic(${atomic_$O}, p, x); }
@ K=,ic O=min,max T=int,uint,long,ulong A=shared,__generic
$T atom$K_$O(volatile $A $T *p, $T x) { return __atomic(${atomic_$O$S}, p, x); }
$T atom$K_sub(volatile $A $T *p, $T x) { return __atomic(${atomic_add}, p, ($T)-($U)x); }
$T atom$K_inc(volatile $A $T *p) { return __atomic(${atomic_add}, p, ($T)1); }
$T atom$K_dec(volatile $A $T *p) { return __atomic(${atomic_add}, p, ($T)-1); }
$T atom$K_cmpxchg(volatile $A $T *p, $T expected, $T x) { return __atomic(${atomic_cmpxchg}, p, x, expected); }
@ K=,ic T=floats A=shared,__generic
$T atom$K_xchg(volatile $A $T *p, $T x) { return as_$T(__atomic(${atomic_xchg}, (volatile $A $I *)p, as_$I(x))); }

// One thread runs a whole work-group, so the processor need not order local memory.
=order_around if (__points_into(p, ${local})) __weak_fence(${fence_implied}); else __weak_fence(${fence_order})
=before_update if (order >= ${memory_order_release}) __weak_fence(${fence_implied})

// Loads and stores are plain ones between fences, so that a gang makes one of each for all its lanes.
@ since=200 hints=1 T=int,uint,long,ulong,reals A=writable
$T atomic_load_explicit(volatile $A $T *p, int order) {
	if (order == ${memory_order_seq_cst}) { ${order_around}; }
	$T x = __atomic_load(p);
	if (order != ${memory_order_relaxed}) { ${order_around}; }
	return x;
}
void atomic_store_explicit(volatile $A $T *p, $T x, int order) {
	if (order != ${memory_order_relaxed}) { ${order_around}; }
	__atomic_store(p, x);
	if (order == ${memory_order_seq_cst} && __points_into(p, ${global})) __fence();
}
$T atomic_exchange_explicit(volatile $A $T *p, $T x, int order) {
	${before_update};
	return as_$T(__atomic(${atomic_xchg}, (volatile $A $I *)p, as_$I(x)));
}
@ since=200 T=int,uint,long,ulong,reals A=writable
void atomic_init(volatile $A $T *p, $T x) { *($A $T *)p = x; }
$T atomic_load(volatile $A $T *p) { return atomic_load_explicit(p, ${memory_order_seq_cst}); }
void atomic_store(volatile $A $T *p, $T x) { atomic_store_explicit(p, x, ${memory_order_seq_cst}); }
$T atomic_exchange(volatile $A $T *p, $T x) { return atomic_exchange_explicit(p, x, ${memory_order_seq_cst}); }

@ since=200 hints=1 O=add,and,or,xor T=int,uint,long,ulong A=writable
$T atomic_fetch_$O_explicit(volatile $A $T *p, $T x, int order) { ${before_update}; return __atomic(${atomic_$O}, p, x); }
@ since=200 hints=1 O=min,max T=int,uint,long,ulong A=writable
$T atomic_fetch_$O_explicit(volatile $A $T *p, $T x, int order) { ${before_update}; return __atomic(${atomic_$O$S}, p, x); }
@ since=200 hints=1 O=add,min,max T=reals A=writable
$T atomic_fetch_$O_explicit(volatile $A $T *p, $T x, int order) {
	${before_update};
	return as_$T(__atomic(${atomic_f$O}, (volatile $A $I *)p, as_$I(x)));
}
@ since=200 hints=1 T=int,uint,long,ulong A=writable
$T atomic_fetch_sub_explicit(volatile $A $T *p, $T x, int order) { return atomic_fetch_add_explicit(p, ($T)-($U)x, order); }
@ since=200 hints=1 T=reals A=writable
$T atomic_fetch_sub_explicit(volatile $A $T *p, $T x, int order) { return atomic_fetch_add_explicit(p, -x, order); }
@ since=200 O=add,sub,min,max T=int,uint,long,ulong,reals A=writable
$T atomic_fetch_$O(volatile $A $T *p, $T x) { return atomic_fetch_$O_explicit(p, x, ${memory_order_seq_cst}); }
@ since=200 O=and,or,xor T=int,uint,long,ulong A=writable
$T atomic_fetch_$O(volatile $A $T *p, $T x) { return atomic_fetch_$O_explicit(p, x, ${memory_order_seq_cst}); }

@ since=200 hints=2 K=strong,weak T=int,uint,long,ulong,floats A=writable Z=writable
bool atomic_compare_exchange_$K_explicit(volatile $A $T *p, $Z $T *expected, $T x, int order) {
	${before_update};
	$I want = as_$I(*expected), old = __atomic(${atomic_cmpxchg}, (volatile $A $I *)p, as_$I(x), want);
	if (old != want) *expected = as_$T(old);
	return old == want;
}
@ since=200 K=strong,weak T=int,uint,long,ulong,floats A=writable Z=writable
bool atomic_compare_exchange_$K(volatile $A $T *p, $Z $T *expected, $T x) {
	return atomic_compare_exchange_$K_explicit(p, expected, x, ${memory_order_seq_cst});
}

@ since=200 hints=1 A=writable
bool atomic_flag_test_and_set_explicit(volatile $A int *p, int order) { return atomic_exchange_explicit(p, 1, order) != 0; }
void atomic_flag_clear_explicit(volatile $A int *p, int order) { atomic_store_explicit(p, 0, order); }
@ since=200 A=writable
bool atomic_flag_test_and_set(volatile $A int *p) { return atomic_exchange(p, 1) != 0; }
void atomic_flag_clear(volatile $A int *p) { atomic_store(p, 0); }
uint get_fence(const $A void *p) {
	return __points_into(p, ${global}) ? ${CLK_GLOBAL_MEM_FENCE} : __points_into(p, ${local}) ? ${CLK_LOCAL_MEM_FENCE} : 0;
}

@ since=200
void atomic_work_item_fence(uint flags, int order, int scope) {
	if (order == ${memory_order_relaxed}) return;
	if (!(flags & ~${CLK_LOCAL_MEM_FENCE}) || scope == ${memory_scope_work_item}) __weak_fence(${fence_implied});
	else if (order == ${memory_order_seq_cst}) __fence();
	else __weak_fence(${fence_order});
}
