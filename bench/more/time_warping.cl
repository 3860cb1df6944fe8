// Dynamic time warping distance, within a Sakoe-Chiba band, from one query to each series of a collection.
// @kernel time_warping
// @global 6000
// @arg series in float 6000*96 fill=-1:1
// @arg query in float 96 fill=-1:1
// @arg distances out float 6000 tol=1e-5
// @arg band scalar int 12

#define LENGTH 96

__kernel void time_warping(__global const float *series, __constant float *query, __global float *distances, int band)
{
    int id = get_global_id(0);
    __global const float *candidate = series + id * LENGTH;

    float cost[LENGTH + 1];
    cost[0] = 0.0f;
    for (int j = 1; j <= LENGTH; j++)
        cost[j] = INFINITY;

    for (int i = 1; i <= LENGTH; i++) {
        int first = max(1, i - band), last = min(LENGTH, i + band);
        float sample = candidate[i - 1];
        float diagonal = cost[first - 1];
        cost[first - 1] = INFINITY;
        for (int j = first; j <= last; j++) {
            float gap = sample - query[j - 1];
            float above = cost[j];
            cost[j] = gap * gap + fmin(diagonal, fmin(above, cost[j - 1]));
            diagonal = above;
        }
    }
    distances[id] = sqrt(cost[LENGTH]);
}
