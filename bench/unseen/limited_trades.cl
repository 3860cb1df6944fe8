// The best profit from at most k buy-and-sell trades with a fee, for every k, by dynamic programming over each stock's price moves.
// @kernel limited_trades
// @global 8192
// @local 64
// @arg moves in short 251*8192 fill=-150:152
// @arg opening in int 8192 fill=20000:90000
// @arg profit out int 10*8192
// @arg days scalar uint 251
// @arg trades scalar uint 10
// @arg fee scalar int 25

#define MAX_TRADES 16

__kernel void limited_trades(__global const short *moves, __global const int *opening, __global int *profit,
                             uint days, uint trades, int fee)
{
    size_t stock = get_global_id(0), stocks = get_global_size(0);
    int holding[MAX_TRADES + 1], cash[MAX_TRADES + 1];
    int price = opening[stock];

    for (size_t k = 0; k <= trades; k++) {
        holding[k] = -price;
        cash[k] = 0;
    }
    for (size_t day = 0; day < days; day++) {
        price += moves[day * stocks + stock];
        for (size_t k = trades; k > 0; k--) {
            cash[k] = max(cash[k], holding[k] + price - fee);
            holding[k] = max(holding[k], cash[k - 1] - price);
        }
    }
    for (size_t k = 1; k <= trades; k++)
        profit[stock * trades + k - 1] = cash[k];
}
