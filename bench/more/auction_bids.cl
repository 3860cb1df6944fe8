// The bidding phase of the auction algorithm on a sparse bipartite graph: each free bidder raises the price of its best object.
// @kernel auction_bids
// @global 300032
// @local 64
// @arg first_edge in int 300001 step=14 fill=0:12
// @arg object in int 300001*14 fill=0:50000
// @arg benefit in float 300001*14 fill=0:100
// @arg price in float 50000 fill=0:40
// @arg assigned in uchar 300000 fill=0:1.4
// @arg target out int 300000
// @arg bid out float 300000 tol=1e-6
// @arg bidders scalar int 300000
// @arg epsilon scalar float 0.01

__kernel void auction_bids(__global const int *first_edge, __global const int *object, __global const float *benefit,
                           __global const float *price, __global const uchar *assigned, __global int *target,
                           __global float *bid, int bidders, float epsilon)
{
    int v = get_global_id(0);
    if (v >= bidders)
        return;

    // Staying unmatched is always possible, and is worth nothing.
    float best = 0.0f, second = 0.0f;
    int choice = -1;
    if (!assigned[v]) {
        for (int e = first_edge[v]; e < first_edge[v + 1]; e++) {
            int j = object[e];
            float value = benefit[e] - price[j];
            if (value > best) {
                second = best;
                best = value;
                choice = j;
            } else if (value > second) {
                second = value;
            }
        }
    }
    target[v] = choice;
    bid[v] = choice < 0 ? 0.0f : price[choice] + (best - second) + epsilon;
}
