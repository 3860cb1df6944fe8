// Nussinov RNA folding: the most base pairs in each sequence, one work-group per sequence with its table in local memory.
// @kernel rna_folding
// @global 256*64
// @local 64
// @arg sequences in uchar 256*61 fill=0:4
// @arg most_pairs out int 256
// @arg table local short 61*61
// @arg n scalar int 61

#define MIN_LOOP 3

enum { ADENINE, CYTOSINE, GUANINE, URACIL };

int can_pair(uchar a, uchar b)
{
    return a + b == ADENINE + URACIL || a + b == GUANINE + URACIL;
}

__kernel void rna_folding(__global const uchar *sequences, __global int *most_pairs, __local short *table, int n)
{
    int i = get_local_id(0);
    int group = get_group_id(0);
    __global const uchar *bases = sequences + group * n;

    for (int cell = i; cell < n * n; cell += get_local_size(0))
        table[cell] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int span = MIN_LOOP + 1; span < n; span++) {
        int j = i + span;
        if (j < n) {
            int best = table[(i + 1) * n + j - 1] + can_pair(bases[i], bases[j]);
            for (int split = i; split < j; split++)
                best = max(best, table[i * n + split] + table[(split + 1) * n + j]);
            table[i * n + j] = best;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i == 0)
        most_pairs[group] = table[n - 1];
}
