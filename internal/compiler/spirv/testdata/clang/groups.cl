// Sub-groups and work-group collectives.

#define PUT(x) (*out++ = as_uint(x))
#define SCANS(group, op, x) PUT(group##reduce_##op(x)), PUT(group##scan_inclusive_##op(x)), PUT(group##scan_exclusive_##op(x))
#define ORDERS(group, op) SCANS(group, op, i), SCANS(group, op, (uint)i), SCANS(group, op, x)
#define ARITHMETIC(group) SCANS(group, add, i), SCANS(group, add, x), ORDERS(group, min), ORDERS(group, max)

kernel void test(global uint *out)
{
    int id = get_global_id(0), i = (id * 37 & 63) - 20;
    float x = i / 4.0f;
    out += 256 * id;

    PUT(get_sub_group_size()), PUT(get_max_sub_group_size()), PUT(get_num_sub_groups()), PUT(get_enqueued_num_sub_groups());
    PUT(get_sub_group_id()), PUT(get_sub_group_local_id()), PUT((uint)get_enqueued_local_size(0)), PUT((uint)get_local_linear_id());
    PUT(get_sub_group_eq_mask().x), PUT(get_sub_group_ge_mask().x), PUT(get_sub_group_gt_mask().x), PUT(get_sub_group_le_mask().x);
    PUT(get_sub_group_lt_mask().x);
    ARITHMETIC(work_group_), ARITHMETIC(sub_group_);
    PUT(work_group_all(i > -20)), PUT(work_group_any(i > 42)), PUT(sub_group_all(i > -20)), PUT(sub_group_any(i > 42));
    PUT(work_group_broadcast(i, 5)), PUT(work_group_broadcast(x, 7, 0)), PUT(sub_group_broadcast((int2)(id, i), 3).y);
    PUT(sub_group_shuffle(i, id * 3 & 7)), PUT(sub_group_shuffle_xor(x, 1));
    int up = sub_group_shuffle_up(i, 2), down = sub_group_shuffle_down(i, 2);
    PUT(get_sub_group_local_id() < 2 ? down : up);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);

    if (id % 3 == 0) return;
    uint4 ballot = sub_group_ballot(i > 0);
    PUT(ballot.x), PUT(sub_group_ballot_bit_extract(ballot, 2)), PUT(sub_group_ballot_bit_count(ballot)), PUT(sub_group_ballot_find_lsb(ballot));
    PUT(sub_group_ballot_find_msb(ballot)), PUT(sub_group_ballot_inclusive_scan(ballot)), PUT(sub_group_ballot_exclusive_scan(ballot));
    PUT(sub_group_inverse_ballot(ballot)), PUT(sub_group_elect()), PUT(sub_group_broadcast_first(i));
    PUT(sub_group_non_uniform_all(i > 0)), PUT(sub_group_non_uniform_any(i > 40)), PUT(sub_group_non_uniform_all_equal(id / 24));
    ARITHMETIC(sub_group_non_uniform_), SCANS(sub_group_non_uniform_, mul, (uint)i | 1), SCANS(sub_group_non_uniform_, and, i | 9);
    SCANS(sub_group_non_uniform_, or, i & 9), SCANS(sub_group_non_uniform_, xor, i), SCANS(sub_group_non_uniform_, logical_xor, i > 3);
    PUT(sub_group_clustered_reduce_min(i, 4)), PUT(sub_group_clustered_reduce_logical_or(i > 30, 2));
}
