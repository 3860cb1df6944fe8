// Atomics. All are sequentially consistent, which satisfies any order and scope.

@ K=,ic O=add,and,or,xor,xchg T=int,uint,long,ulong A=shared
$T atom$K_$O(volatile $A $T *p, $T x) { return __atomic(${atomic_$O}, p, x); }
@ K=,ic O=min,max T=int,uint,long,ulong A=shared
$T atom$K_$O(volatile $A $T *p, $T x) { return __atomic(${atomic_$O$S}, p, x); }
$T atom$K_sub(volatile $A $T *p, $T x) { return __atomic(${atomic_add}, p, ($T)-($U)x); }
$T atom$K_inc(volatile $A $T *p) { return __atomic(${atomic_add}, p, ($T)1); }
$T atom$K_dec(volatile $A $T *p) { return __atomic(${atomic_add}, p, ($T)-1); }
$T atom$K_cmpxchg(volatile $A $T *p, $T expected, $T x) { return __atomic(${atomic_cmpxchg}, p, x, expected); }
@ K=,ic T=floats A=shared
$T atom$K_xchg(volatile $A $T *p, $T x) { return as_$T(__atomic(${atomic_xchg}, (volatile $A $I *)p, as_$I(x))); }

@ since=200 hints=2 E=,_explicit O=add,sub,and,or,xor,min,max T=int,uint,long,ulong A=shared
$T atomic_fetch_$O$E(volatile $A $T *p, $T x) { return atomic_$O(p, x); }
@ since=200 hints=2 E=,_explicit T=int,uint,long,ulong,floats A=shared
void atomic_init(volatile $A $T *p, $T x) { *p = x; }
$T atomic_load$E(volatile $A $T *p) { return as_$T(atomic_or((volatile $A $I *)p, ($I)0)); }
void atomic_store$E(volatile $A $T *p, $T x) { atomic_xchg(p, x); }
$T atomic_exchange$E(volatile $A $T *p, $T x) { return atomic_xchg(p, x); }
bool atomic_flag_test_and_set$E(volatile $A int *p) { return atomic_xchg(p, 1) != 0; }
void atomic_flag_clear$E(volatile $A int *p) { atomic_xchg(p, 0); }
@ since=200 hints=3 E=,_explicit K=strong,weak T=int,uint,long,ulong,floats A=shared Z=writable
bool atomic_compare_exchange_$K$E(volatile $A $T *p, $Z $T *expected, $T x) {
	$I want = as_$I(*expected), old = atomic_cmpxchg((volatile $A $I *)p, want, as_$I(x));
	if (old != want) *expected = as_$T(old);
	return old == want;
}
