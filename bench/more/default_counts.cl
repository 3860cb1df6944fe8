// Distribution of the number of defaults in each loan portfolio, by the Poisson-binomial recurrence.
// @kernel default_counts
// @global 15013
// @arg default_chance in float 15013*75 fill=0.1:0.4
// @arg distribution out float 15013*33 tol=1e-4
// @arg portfolios scalar uint 15013
// @arg loans scalar uint 75

#define MAX_DEFAULTS 32

__kernel void default_counts(__global const float *default_chance, __global float *distribution,
                             uint portfolios, uint loans)
{
    size_t portfolio = get_global_id(0);
    float chance_of[MAX_DEFAULTS + 1] = {1.0f};
    for (size_t loan = 0; loan < loans; loan++) {
        float p = default_chance[loan * portfolios + portfolio];
        for (size_t k = MAX_DEFAULTS; k > 0; k--)
            chance_of[k] = chance_of[k] * (1.0f - p) + chance_of[k - 1] * p;
        chance_of[0] *= 1.0f - p;
    }
    for (size_t k = 0; k <= MAX_DEFAULTS; k++)
        distribution[k * portfolios + portfolio] = chance_of[k];
}
