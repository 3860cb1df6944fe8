// The caller's names are in scope, so ours end in an underscore. Passing the
// count as an int has the host refuse a buffer too long for the index.
kernel void map(global element_t *dst_, int count_ PARAMS)
{
#if IS_CPU
    int i = get_global_id(0);
    dst_[i] = VALUE(i);
#else
    // All loads come first, since dst may be a parameter and none could pass a store.
    int first_ = PIECE * (EACH_ * GROUP_SIZE) + get_local_id(0);
    element_t values_[EACH_];
#pragma unroll
    for (int j_ = 0; j_ < EACH_; j_++)
        if (first_ + j_ * GROUP_SIZE < count_)
            values_[j_] = VALUE(first_ + j_ * GROUP_SIZE);
#pragma unroll
    for (int j_ = 0; j_ < EACH_; j_++)
        if (first_ + j_ * GROUP_SIZE < count_)
            dst_[first_ + j_ * GROUP_SIZE] = values_[j_];
#endif
}
