// Converts 16-bit I/Q radio samples to magnitude and phase with CORDIC, sixteen samples per work-item.
// @kernel cordic_polar
// @global 500009
// @arg in_phase in short 500009*16 fill=-8192:8192
// @arg quadrature in short 500009*16 fill=-8192:8192
// @arg magnitude out short 500009*16
// @arg phase out short 500009*16

#define STEPS 13
#define QUARTER_TURN 8192
#define INVERSE_GAIN 19898 // Q15

__constant short ARCTAN[STEPS] = {4096, 2418, 1278, 649, 326, 163, 81, 41, 20, 10, 5, 3, 1};

__kernel void cordic_polar(__global const short *in_phase, __global const short *quadrature,
                           __global short *magnitude, __global short *phase)
{
    int id = get_global_id(0);
    short16 i = vload16(id, in_phase), q = vload16(id, quadrature);
    // A quarter turn brings every sample into the right half-plane.
    short16 below = q < (short16)0;
    short16 x = select(q, -q, below), y = select(-i, i, below);
    short16 angle = select((short16)QUARTER_TURN, (short16)(-QUARTER_TURN), below);
    for (short k = 0; k < STEPS; k++) {
        short16 dx = y >> k, dy = x >> k;
        below = y < (short16)0;
        x = select(x + dx, x - dx, below);
        y = select(y - dy, y + dy, below);
        angle = select(angle + ARCTAN[k], angle - ARCTAN[k], below);
    }
    vstore16(convert_short16((convert_int16(x) * INVERSE_GAIN) >> 15), id, magnitude);
    vstore16(angle, id, phase);
}
