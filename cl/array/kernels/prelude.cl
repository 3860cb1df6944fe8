#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE_ static inline __attribute__((always_inline))

// The contiguous piece that belongs to this work-group.
#define PIECE ((int)get_group_id(0))
#define PIECES ((int)get_num_groups(0))
