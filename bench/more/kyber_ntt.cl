// The number-theoretic transform of ML-KEM, in 16-bit Montgomery arithmetic; one polynomial per work-group.
// @kernel kyber_ntt
// @global 8192*128
// @local 128
// @arg polynomials inout short 8192*256 fill=-1664:1665
// @arg twiddles in short 128 fill=-1664:1665

#define DEGREE 256
#define Q 3329
#define Q_INVERSE (-3327)

short montgomery_multiply(short a, short b)
{
    int product = a * b;
    short multiple = (short)((short)product * Q_INVERSE);
    return (short)((product - multiple * Q) >> 16);
}

short barrett_reduce(short a)
{
    short quotient = (short)((20159 * a + (1 << 25)) >> 26);
    return (short)(a - quotient * Q);
}

__kernel void kyber_ntt(__global short *polynomials, __constant short *twiddles)
{
    __local short coefficient[DEGREE];
    __global short *polynomial = polynomials + get_group_id(0) * DEGREE;
    int lid = get_local_id(0);

    coefficient[lid] = polynomial[lid];
    coefficient[lid + DEGREE / 2] = polynomial[lid + DEGREE / 2];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int level = 7; level >= 1; level--) {
        int span = 1 << level;
        int block = lid >> level;
        int low = 2 * block * span + (lid & (span - 1));
        short even = coefficient[low];
        short odd = montgomery_multiply(twiddles[(128 >> level) + block], coefficient[low + span]);
        coefficient[low] = even + odd;
        coefficient[low + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    polynomial[lid] = barrett_reduce(coefficient[lid]);
    polynomial[lid + DEGREE / 2] = barrett_reduce(coefficient[lid + DEGREE / 2]);
}
