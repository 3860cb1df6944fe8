// A quantised matrix product: unsigned activations times signed weights, which are packed four deep.
// @kernel gemm_dot8
// @global 1024 512
// @local 16 16
// @options -cl-std=CL3.0
// @arg A in uchar 512*1024 fill=0:256
// @arg B in char 1024*1024 fill=-128:128
// @arg C out int 512*1024
// @arg columns scalar int 1024
// @arg depth scalar int 256

#ifdef __opencl_c_integer_dot_product_input_4x8bit
#define DOT(a, b) dot(a, b)
#else
#define DOT(a, b) (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)
#endif

__kernel void gemm_dot8(__global const uchar4 *A, __global const char4 *B, __global int *C, int columns, int depth)
{
    int col = get_global_id(0), row = get_global_id(1);
    int sum = 0;
    for (int k = 0; k < depth; k++) {
        uchar4 a = A[row * depth + k];
        char4 b = B[k * columns + col];
        sum += DOT(a, b);
    }
    C[row * columns + col] = sum;
}
