// Synthesises speech frames from their residuals with an eighth-order lattice filter and de-emphasis, in saturating Q15.
// @kernel lattice_speech
// @global 3001
// @arg residual in short 3001*160 fill=-2000:2000
// @arg reflection in short 3001*8 fill=-22000:22000
// @arg speech out short 3001*160
// @arg frame_length scalar int 160

#define ORDER 8
#define DEEMPHASIS 28180

static short mul_q15(short a, short b)
{
    return (short)((a * b + 16384) >> 15);
}

__kernel void lattice_speech(__global const short *residual, __global const short *reflection,
                             __global short *speech, int frame_length)
{
    int frame = get_global_id(0);
    short k[ORDER], backward[ORDER + 1] = {0};
    for (int i = 0; i < ORDER; i++)
        k[i] = reflection[frame * ORDER + i];

    short last = 0;
    for (int n = 0; n < frame_length; n++) {
        short forward = residual[frame * frame_length + n];
        for (int i = ORDER - 1; i >= 0; i--) {
            forward = sub_sat(forward, mul_q15(k[i], backward[i]));
            backward[i + 1] = add_sat(backward[i], mul_q15(k[i], forward));
        }
        backward[0] = forward;
        last = add_sat(forward, mul_q15(last, DEEMPHASIS));
        speech[frame * frame_length + n] = last;
    }
}
