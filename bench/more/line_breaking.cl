// Breaks paragraphs into lines with the least raggedness, by dynamic programming; one paragraph per item.
// @kernel line_breaking
// @global 10001
// @arg word_lengths in uchar 10001*95 fill=1:12
// @arg word_counts in int 10001 fill=30:96
// @arg next_break out uchar 10001*95
// @arg raggedness out int 10001
// @arg line_width scalar int 72

#define MAX_WORDS 95

__kernel void line_breaking(__global const uchar *word_lengths, __global const int *word_counts,
                            __global uchar *next_break, __global int *raggedness, int line_width)
{
    size_t paragraph = get_global_id(0);
    __global const uchar *lengths = word_lengths + paragraph * MAX_WORDS;
    __global uchar *breaks = next_break + paragraph * MAX_WORDS;
    int words = word_counts[paragraph];

    int penalty[MAX_WORDS + 1];
    penalty[words] = 0;
    for (int first = words - 1; first >= 0; first--) {
        int best = INT_MAX, best_end = first + 1, used = -1;
        for (int end = first + 1; end <= words; end++) {
            used += lengths[end - 1] + 1;
            if (used > line_width)
                break;
            int slack = end == words ? 0 : line_width - used;
            int total = slack * slack + penalty[end];
            if (total < best) {
                best = total;
                best_end = end;
            }
        }
        penalty[first] = best;
        breaks[first] = (uchar)best_end;
    }
    raggedness[paragraph] = penalty[0];
}
