// Work-item functions, barriers, fences and copies by a whole work-group.

@
uint get_work_dim(void) { return (uint)__env(${launch_dims}); }
ulong get_global_id(uint d) { return d == 0 ? __global_id(0) : d == 1 ? __global_id(1) : d == 2 ? __global_id(2) : 0; }
ulong get_local_id(uint d) { return d == 0 ? __local_id(0) : d == 1 ? __local_id(1) : d == 2 ? __local_id(2) : 0; }
ulong get_group_id(uint d) { return d == 0 ? __group_id(0) : d == 1 ? __group_id(1) : d == 2 ? __group_id(2) : 0; }
ulong get_global_size(uint d) { return d == 0 ? __env(${launch_global}) : d == 1 ? __env(${launch_global} + 8) : d == 2 ? __env(${launch_global} + 16) : 1; }
ulong get_local_size(uint d) { return d == 0 ? __local_size(0) : d == 1 ? __local_size(1) : d == 2 ? __local_size(2) : 1; }
ulong get_num_groups(uint d) { return d == 0 ? __env(${launch_groups}) : d == 1 ? __env(${launch_groups} + 8) : d == 2 ? __env(${launch_groups} + 16) : 1; }
ulong get_global_offset(uint d) { return d == 0 ? __env(${launch_offset}) : d == 1 ? __env(${launch_offset} + 8) : d == 2 ? __env(${launch_offset} + 16) : 0; }
void barrier(uint flags) { __barrier(); }

@ since=200
ulong get_enqueued_local_size(uint d) { return d == 0 ? __env(${launch_local}) : d == 1 ? __env(${launch_local} + 8) : d == 2 ? __env(${launch_local} + 16) : 1; }
ulong get_local_linear_id(void) { return (__local_id(2) * get_local_size(1u) + __local_id(1)) * get_local_size(0u) + __local_id(0); }
ulong get_global_linear_id(void) {
	ulong row = (__global_id(2) - get_global_offset(2u)) * get_global_size(1u) + (__global_id(1) - get_global_offset(1u));
	return row * get_global_size(0u) + (__global_id(0) - get_global_offset(0u));
}

void work_group_barrier(uint flags) { __barrier(); }
void work_group_barrier(uint flags, int scope) {
	bool beyond = scope == ${memory_scope_device} || scope == ${memory_scope_all_devices};
	if (beyond) atomic_work_item_fence(flags, ${memory_order_release}, scope);
	__barrier();
	if (beyond) atomic_work_item_fence(flags, ${memory_order_acquire}, scope);
}

// One thread runs a whole work-group, so local memory needs no fence.
@ K=,read_,write_
void $Kmem_fence(uint flags) { if (flags & ~${CLK_LOCAL_MEM_FENCE}) __fence(); }

// Each work-item copies its share at once, and waiting is a barrier.
=each_share for (ulong i = get_local_linear_id(); i < count; i += get_local_size(0u) * get_local_size(1u) * get_local_size(2u))
@ T=numbers N=any
event_t async_work_group_copy(__local $T$N *to, const __global $T$N *from, ulong count, event_t event) { return async_work_group_strided_copy(to, from, count, 1ul, event); }
event_t async_work_group_copy(__global $T$N *to, const __local $T$N *from, ulong count, event_t event) { return async_work_group_strided_copy(to, from, count, 1ul, event); }
event_t async_work_group_strided_copy(__local $T$N *to, const __global $T$N *from, ulong count, ulong stride, event_t event) {
	${each_share} ((__local $T$P *)to)[i] = ((const __global $T$P *)from)[i * stride];
	return event;
}
event_t async_work_group_strided_copy(__global $T$N *to, const __local $T$N *from, ulong count, ulong stride, event_t event) {
	${each_share} ((__global $T$P *)to)[i * stride] = ((const __local $T$P *)from)[i];
	return event;
}
// The processor's own prefetcher follows a run of addresses.
void prefetch(const __global $T$N *p, ulong count) {}
@ A=__private,__generic
void wait_group_events(int count, $A event_t *events) { __barrier(); }
