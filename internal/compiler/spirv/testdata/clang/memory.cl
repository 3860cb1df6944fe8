// Generic pointers, variables at program scope, structs in calls, atomics and copies by a group.

typedef struct { char tag; int parts[5]; } box;

global int seeds[4] = {3, 1, 4, 1};
global int *global third = &seeds[2];
global atomic_int total;

static int twice(int *p) { return *p *= 2; }

box filled(box b, int n)
{
    b.parts[n % 5] += n;
    return b;
}

kernel void test(global uint *out)
{
    local int shared[32];
    local atomic_uint least;
    local uint copied[32];
    int id = get_global_id(0), lid = get_local_id(0), own = id;
    global uint *first = out + 256 * 32 * get_group_id(0);
    out += 256 * id;

    shared[lid] = id + 1;
    if (lid == 0) atomic_init(&least, -1);
    int *p = id % 3 == 0 ? &own : id % 3 == 1 ? (int *)&shared[lid] : (int *)&out[9];
    out[0] = twice(p) + *third;
    out[1] = (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0);
    out[2] = *(int *)(ulong)p;

    box a = {1, {0}}, b = filled(a, id);
    out[3] = a.parts[id % 5] + 2 * filled(b, id + 5).parts[id % 5];

    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    atomic_fetch_min_explicit(&least, 1000 - id, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_add(&total, 1);
    global atomic_int *mine = (global atomic_int *)&out[4];
    int expected = id & 1;
    out[5] = atomic_compare_exchange_strong(mine, &expected, -7) + 2 * expected;
    out[6] = atomic_fetch_max(mine, -9) + atomic_exchange_explicit(mine, id, memory_order_acq_rel);
    out[7] = atomic_flag_test_and_set((global atomic_flag *)&out[8]) + atomic_xor(&out[8], 6u);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[10] = atomic_load(&least);

    event_t done = async_work_group_strided_copy(copied, first, 32, 256, 0);
    wait_group_events(1, &done);
    out[11] = copied[31 - lid];
}
