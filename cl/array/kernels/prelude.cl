#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Loops over the contiguous piece that belongs to this work-item.
#define FOR_PIECE(i, count, length) \
    for (int i = get_global_id(0) * length, end_ = i + min(length, count - i); i < end_; i++)
