// Turns each instrument's trades into volume bars: open, high, low and close, cut whenever enough shares have changed hands.
// @kernel volume_bars
// @global 2500
// @arg price in float 2500*1999 fill=95:105
// @arg shares in ushort 2500*1999 fill=1:500
// @arg bars out float 2500*64*4 tol=1e-6
// @arg vwap out float 2500*64 tol=1e-5
// @arg bar_count out uint 2500
// @arg trades scalar uint 1999
// @arg bar_volume scalar uint 9000

#define MAX_BARS 64

__kernel void volume_bars(__global const float *price, __global const ushort *shares, __global float4 *bars,
                          __global float *vwap, __global uint *bar_count, uint trades, uint bar_volume)
{
    size_t instrument = get_global_id(0);
    size_t begin = instrument * trades, end = begin + trades;
    uint count = 0, volume = 0;
    float open = 0.0f, high = 0.0f, low = 0.0f, turnover = 0.0f;
    for (size_t i = begin; i < end && count < MAX_BARS; i++) {
        float p = price[i];
        if (volume == 0)
            open = high = low = p;
        high = fmax(high, p);
        low = fmin(low, p);
        volume += shares[i];
        turnover += p * shares[i];
        if (volume >= bar_volume) {
            size_t at = instrument * MAX_BARS + count++;
            bars[at] = (float4)(open, high, low, p);
            vwap[at] = turnover / volume;
            volume = 0;
            turnover = 0.0f;
        }
    }
    bar_count[instrument] = count;
}
