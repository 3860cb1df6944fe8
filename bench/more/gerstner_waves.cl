// Displaces an ocean mesh by a sum of Gerstner waves, eight vertices of a row at a time in float8.
// @kernel gerstner_waves
// @global 64 384
// @arg waves in float 20*4 fill=0.05:0.8,-0.6:0.6,0.02:0.3,0:6.28
// @arg out_x out float 512*384 tol=1e-4
// @arg out_y out float 512*384 tol=1e-4
// @arg out_z out float 512*384 tol=1e-4
// @arg wave_count scalar int 20
// @arg spacing scalar float 0.125
// @arg steepness scalar float 0.6
// @arg time scalar float 3.5

#define GRAVITY 9.81f

typedef struct {
    float kx, kz, amplitude, phase;
} Wave;

__kernel void gerstner_waves(__constant Wave *waves, __global float *out_x, __global float *out_y,
                             __global float *out_z, int wave_count, float spacing, float steepness, float time)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    float8 rest_x = ((float)(8 * column) + (float8)(0, 1, 2, 3, 4, 5, 6, 7)) * spacing;
    float rest_z = row * spacing;
    float8 x = rest_x, y = 0.0f, z = rest_z;
    for (int i = 0; i < wave_count; i++) {
        Wave w = waves[i];
        float k = sqrt(w.kx * w.kx + w.kz * w.kz);
        float8 angle = w.kx * rest_x + (w.kz * rest_z - sqrt(GRAVITY * k) * time + w.phase);
        float8 sway = steepness * w.amplitude / k * cos(angle);
        x += w.kx * sway;
        z += w.kz * sway;
        y += w.amplitude * sin(angle);
    }
    size_t at = row * get_global_size(0) + column;
    vstore8(x, at, out_x);
    vstore8(y, at, out_y);
    vstore8(z, at, out_z);
}
