// The log-likelihood of a sequencing read given a haplotype, by the forward algorithm of a pair hidden Markov model.
// @kernel pair_hmm
// @global 3000
// @arg reads in uchar 3000*25 fill=0:4
// @arg qualities in uchar 3000*25 fill=8:30
// @arg haplotypes in uchar 3000*47 fill=0:4
// @arg likelihood out float 3000 tol=1e-4
// @arg read_length scalar int 25
// @arg hap_length scalar int 47
// @arg gap_open scalar float 0.01
// @arg gap_extend scalar float 0.2

#define MAX_HAP 64
#define SCALE 1e30f // keeps the probabilities away from underflow

__kernel void pair_hmm(__global const uchar *reads, __global const uchar *qualities, __global const uchar *haplotypes,
                       __global float *likelihood, int read_length, int hap_length, float gap_open, float gap_extend)
{
    int pair = get_global_id(0);
    __global const uchar *hap = haplotypes + pair * hap_length;
    float match[MAX_HAP + 1], ins[MAX_HAP + 1], del[MAX_HAP + 1];
    float stay = 1.0f - 2.0f * gap_open, gap_close = 1.0f - gap_extend;

    for (int j = 0; j <= hap_length; j++) {
        match[j] = ins[j] = 0.0f;
        del[j] = SCALE / hap_length;
    }

    for (int i = 0; i < read_length; i++) {
        uchar base = reads[pair * read_length + i];
        float error = exp10(-0.1f * qualities[pair * read_length + i]);
        float diagonal = stay * match[0] + gap_close * (ins[0] + del[0]);
        del[0] = 0.0f;
        for (int j = 1; j <= hap_length; j++) {
            float prior = base == hap[j - 1] ? 1.0f - error : error / 3.0f;
            float next_diagonal = stay * match[j] + gap_close * (ins[j] + del[j]);
            ins[j] = gap_open * match[j] + gap_extend * ins[j];
            match[j] = prior * diagonal;
            del[j] = gap_open * match[j - 1] + gap_extend * del[j - 1];
            diagonal = next_diagonal;
        }
    }

    float total = 0.0f;
    for (int j = 1; j <= hap_length; j++)
        total += match[j] + ins[j];
    likelihood[pair] = log10(total) - log10(SCALE);
}
