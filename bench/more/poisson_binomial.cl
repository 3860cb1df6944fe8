// The distribution of seats won in each election scenario, by dynamic programming over independent races.
// @kernel poisson_binomial
// @global 20000
// @arg win_chance in float 20000*45 fill=0.2:0.8
// @arg majority out float 20000 tol=1e-5
// @arg distribution out float 20000*46 tol=1e-5
// @arg races scalar int 45

#define MAX_RACES 64

__kernel void poisson_binomial(__global const float *win_chance, __global float *majority,
                               __global float *distribution, int races)
{
    int scenario = get_global_id(0);
    float pmf[MAX_RACES + 1];
    pmf[0] = 1.0f;
    for (int r = 0; r < races; r++) {
        float p = win_chance[scenario * races + r], q = 1.0f - p;
        pmf[r + 1] = pmf[r] * p;
        for (int k = r; k > 0; k--)
            pmf[k] = pmf[k] * q + pmf[k - 1] * p;
        pmf[0] *= q;
    }

    float tail = 0.0f;
    for (int k = 0; k <= races; k++) {
        distribution[scenario * (races + 1) + k] = pmf[k];
        if (2 * k > races)
            tail += pmf[k];
    }
    majority[scenario] = tail;
}
