// A five-band equaliser of cascaded biquad filters; each item filters one eight-channel audio stream.
// @kernel biquad_cascade
// @global 500
// @arg input in float 500*1323*8 fill=-1:1
// @arg coefficients in float 500*5*5 fill=0.6:1,-0.5:0.5,0.1:0.4,-0.8:0.8,0.1:0.5
// @arg output out float 500*1323*8 tol=1e-4
// @arg frames scalar int 1323

#define BANDS 5

typedef struct {
    float b0, b1, b2, a1, a2;
} Biquad;

__kernel void biquad_cascade(__global const float8 *input, __global const Biquad *coefficients,
                             __global float8 *output, int frames)
{
    int stream = get_global_id(0);

    Biquad filter[BANDS];
    float8 delay1[BANDS], delay2[BANDS];
    for (int band = 0; band < BANDS; band++) {
        filter[band] = coefficients[stream * BANDS + band];
        delay1[band] = delay2[band] = (float8)(0.0f);
    }

    for (int frame = 0; frame < frames; frame++) {
        float8 sample = input[stream * frames + frame];
        for (int band = 0; band < BANDS; band++) {
            float8 filtered = filter[band].b0 * sample + delay1[band];
            delay1[band] = filter[band].b1 * sample - filter[band].a1 * filtered + delay2[band];
            delay2[band] = filter[band].b2 * sample - filter[band].a2 * filtered;
            sample = filtered;
        }
        output[stream * frames + frame] = sample;
    }
}
