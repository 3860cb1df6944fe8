#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// The contiguous piece that belongs to this work-item. Naming the group keeps a
// CPU from merging groups of one item into vector lanes, which would read far apart.
#define PIECE (get_group_id(0) * get_local_size(0) + get_local_id(0))
#define FOR_PIECE(i, count, length) \
    for (int i = PIECE * length, end_ = i + min(length, count - i); i < end_; i++)
