// Chooses the best of FLAC's five fixed predictors, and a Rice parameter, for each block of 16-bit audio.
// @kernel flac_fixed_order
// @global 6007
// @arg pcm in short 6007*1152 fill=-3000:3000,2000:9000,5000:9000,1000:4000,-6000:-1000,-9000:-5000,-8000:-3000
// @arg order out uchar 6007
// @arg rice out uchar 6007
// @arg cost out uint 6007
// @arg block_size scalar int 1152

#define MAX_ORDER 4

__kernel void flac_fixed_order(__global const short *pcm, __global uchar *order, __global uchar *rice,
                               __global uint *cost, int block_size)
{
    int block = get_global_id(0);
    __global const short *x = pcm + block * block_size;
    uint total[MAX_ORDER + 1] = {0};
    for (int i = MAX_ORDER; i < block_size; i++) {
        total[0] += abs(x[i]);
        total[1] += abs(x[i] - x[i - 1]);
        total[2] += abs(x[i] - 2 * x[i - 1] + x[i - 2]);
        total[3] += abs(x[i] - 3 * x[i - 1] + 3 * x[i - 2] - x[i - 3]);
        total[4] += abs(x[i] - 4 * x[i - 1] + 6 * x[i - 2] - 4 * x[i - 3] + x[i - 4]);
    }

    int best = 0;
    for (int o = 1; o <= MAX_ORDER; o++)
        if (total[o] < total[best])
            best = o;

    uint count = block_size - MAX_ORDER, k = 0;
    while (k < 14 && (count << k) < total[best])
        k++;
    order[block] = best;
    rice[block] = k;
    cost[block] = 16 * best + count * (k + 1) + (2 * total[best] >> k);
}
