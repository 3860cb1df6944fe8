// Scores a table of 128-byte embeddings against one query, with plain arithmetic.
// @kernel search_dot8
// @global 32768
// @launches 8
// @arg table in char 32768*128 fill=-128:128
// @arg query in char 128 fill=-128:128
// @arg scores out int 32768
// @arg length scalar int 128

__kernel void search_dot8(__global const char *table, __global const char *query, __global int *scores, int length)
{
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < length; k++)
        sum += table[i * length + k] * query[k];
    scores[i] = sum;
}
