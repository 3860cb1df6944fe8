// A work-group reduces a contiguous piece, its items reading side by side.
// The caller's names are in scope, so ours end in an underscore.
kernel void reduce(global element_t *dst_, int count_, int length_ PARAMS)
{
    local element_t shared_[2 * GROUP_SIZE];
    int first_ = PIECE * length_, left_ = min(length_, count_ - first_), lane_ = get_local_id(0);
    element_t total_ = identity_();
#if !IS_CPU
    // A GPU needs several loads in flight to fill its bus.
    for (; left_ >= 8 * GROUP_SIZE; left_ -= 8 * GROUP_SIZE, first_ += 8 * GROUP_SIZE)
#pragma unroll
        for (int j_ = 0; j_ < 8; j_++)
            total_ = combine_(total_, VALUE(first_ + lane_ + j_ * GROUP_SIZE));
#endif
    for (; left_ >= GROUP_SIZE; left_ -= GROUP_SIZE, first_ += GROUP_SIZE)
        total_ = combine_(total_, VALUE(first_ + lane_));
    if (lane_ < left_)
        total_ = combine_(total_, VALUE(first_ + lane_));
    store_group_total_(dst_, shared_, total_);
}

kernel void reduce_partials(global element_t *dst, global const element_t *partials, int count)
{
    local element_t shared[2 * GROUP_SIZE];
    element_t total = identity_();
    for (int i = get_local_id(0); i < count; i += GROUP_SIZE)
        total = combine_(total, partials[i]);
    store_group_total_(dst, shared, total);
}
