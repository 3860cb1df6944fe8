// A work-group reduces a contiguous piece, its items reading side by side.

void store_group_(global element_t *dst, local element_t *shared, element_t own)
{
    shared[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        for (int i = 1; i < GROUP_SIZE; i++)
            own = combine_(own, shared[i]);
        dst[get_group_id(0)] = own;
    }
}

// The caller's names are in scope, so ours end in an underscore.
kernel void reduce(global element_t *dst_, int count_, int length_ PARAMS)
{
    local element_t shared_[GROUP_SIZE];
    int first_ = get_group_id(0) * length_, left_ = min(length_, count_ - first_), lane_ = get_local_id(0);
    element_t total_ = identity_();
    for (; left_ >= GROUP_SIZE; left_ -= GROUP_SIZE, first_ += GROUP_SIZE)
        total_ = combine_(total_, VALUE(first_ + lane_));
    if (lane_ < left_)
        total_ = combine_(total_, VALUE(first_ + lane_));
    store_group_(dst_, shared_, total_);
}

kernel void reduce_partials(global element_t *dst, global const element_t *partials, int count)
{
    local element_t shared[GROUP_SIZE];
    element_t total = identity_();
    for (int i = get_local_id(0); i < count; i += GROUP_SIZE)
        total = combine_(total, partials[i]);
    store_group_(dst, shared, total);
}
