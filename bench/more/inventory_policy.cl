// Finite-horizon Bellman recursion for restocking under random demand: a work-group per product, a work-item per stock level.
// @kernel inventory_policy
// @global 250*96
// @local 96
// @arg demand_weight in float 250*13 fill=0.1:1
// @arg prices in float 250*3 fill=2:10,0.05:0.4,3:8
// @arg expected_cost out float 250*96 tol=1e-4
// @arg value local float 96
// @arg after_order local float 96
// @arg demands scalar int 13
// @arg max_order scalar int 25
// @arg weeks scalar int 26

__kernel void inventory_policy(__global const float *demand_weight, __global const float *prices,
                               __global float *expected_cost, __local float *value, __local float *after_order,
                               int demands, int max_order, int weeks)
{
    int product = get_group_id(0), stock = get_local_id(0), levels = get_local_size(0);
    __global const float *weight = demand_weight + product * demands;
    float delivery = prices[3 * product], holding = prices[3 * product + 1], shortage = prices[3 * product + 2];
    float total_weight = 0.0f;
    for (int d = 0; d < demands; d++)
        total_weight += weight[d];

    value[stock] = 0.0f;
    for (int week = 0; week < weeks; week++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0.0f;
        for (int d = 0; d < demands; d++) {
            int remaining = max(stock - d, 0), missed = max(d - stock, 0);
            sum += weight[d] * (holding * remaining + shortage * missed + value[remaining]);
        }
        after_order[stock] = sum / total_weight;
        barrier(CLK_LOCAL_MEM_FENCE);
        float best = after_order[stock];
        for (int order = 1; order <= max_order && stock + order < levels; order++)
            best = fmin(best, delivery + after_order[stock + order]);
        value[stock] = best;
    }
    expected_cost[get_global_id(0)] = value[stock];
}
