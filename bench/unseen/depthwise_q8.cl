// A quantised 3x3 depthwise convolution over a channels-last tensor, with zero padding, requantisation and ReLU.
// @kernel depthwise_q8
// @global 72 113 113
// @arg input in char 113*113*72 fill=-128:128
// @arg weights in char 9*72 fill=-127:128
// @arg bias in int 72 fill=-4000:4000
// @arg multiplier in int 72 fill=100:400
// @arg output out char 113*113*72
// @arg width scalar int 113
// @arg height scalar int 113
// @arg channels scalar int 72
// @arg input_zero scalar int -3
// @arg output_zero scalar int -100

__kernel void depthwise_q8(__global const char *input, __global const char *weights, __global const int *bias,
                           __global const int *multiplier, __global char *output,
                           int width, int height, int channels, int input_zero, int output_zero)
{
    int c = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    int acc = bias[c];
    for (int ky = 0; ky < 3; ky++) {
        for (int kx = 0; kx < 3; kx++) {
            int sx = x + kx - 1, sy = y + ky - 1;
            if (sx >= 0 && sx < width && sy >= 0 && sy < height)
                acc += (input[(sy * width + sx) * channels + c] - input_zero) * weights[(ky * 3 + kx) * channels + c];
        }
    }
    int scaled = (acc * multiplier[c] + (1 << 15)) >> 16;
    output[(y * width + x) * channels + c] = convert_char_sat(max(scaled, 0) + output_zero);
}
