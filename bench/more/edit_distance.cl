// The edit distance between a query and each of many 24-letter words, with one row of the table per item.
// @kernel edit_distance
// @global 32*1024
// @arg words in uchar 32*1024*24 fill=97:101
// @arg query in uchar 30 fill=97:101
// @arg distance out int 32*1024
// @arg length scalar int 30

#define LETTERS 24

__kernel void edit_distance(__global const uchar *words, __constant uchar *query, __global int *distance, int length)
{
    size_t id = get_global_id(0);
    __global const uchar *word = words + id * LETTERS;
    int row[LETTERS + 1];
    for (int j = 0; j <= LETTERS; j++)
        row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= LETTERS; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, diagonal + (word[j - 1] != query[i - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distance[id] = row[LETTERS];
}
