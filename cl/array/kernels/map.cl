// The caller's names are in scope, so ours end in an underscore. Passing the
// count as an int has the host refuse a buffer too long for the index.
kernel void map(global element_t *dst_, int count_ PARAMS)
{
    int i = get_global_id(0);
    dst_[i] = VALUE(i);
}
