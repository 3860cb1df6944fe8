// One step of level-set advection on a periodic grid of odd size, with upwind fifth-order WENO derivatives.
// @kernel weno5_advect
// @global 1001 731
// @arg phi in float 1001*731 fill=-1:1
// @arg velocity in float 1001*731*2 fill=-1:1
// @arg next out float 1001*731 tol=1e-4
// @arg nx scalar int 1001
// @arg ny scalar int 731
// @arg courant scalar float 0.2

static inline float square(float x)
{
    return x * x;
}

static inline int wrap(int i, int n)
{
    return i < 0 ? i + n : i >= n ? i - n : i;
}

static float weno5(float a, float b, float c, float d, float e)
{
    float s1 = 13.0f / 12.0f * square(a - 2.0f * b + c) + 0.25f * square(a - 4.0f * b + 3.0f * c);
    float s2 = 13.0f / 12.0f * square(b - 2.0f * c + d) + 0.25f * square(b - d);
    float s3 = 13.0f / 12.0f * square(c - 2.0f * d + e) + 0.25f * square(3.0f * c - 4.0f * d + e);
    float w1 = 0.1f / square(s1 + 1e-6f), w2 = 0.6f / square(s2 + 1e-6f), w3 = 0.3f / square(s3 + 1e-6f);
    float sum = w1 * (2.0f * a - 7.0f * b + 11.0f * c) + w2 * (5.0f * c - b + 2.0f * d) + w3 * (2.0f * c + 5.0f * d - e);
    return sum / (6.0f * (w1 + w2 + w3));
}

static float upwind_derivative(const float *p, float speed)
{
    if (speed > 0.0f)
        return weno5(p[1] - p[0], p[2] - p[1], p[3] - p[2], p[4] - p[3], p[5] - p[4]);
    return weno5(p[6] - p[5], p[5] - p[4], p[4] - p[3], p[3] - p[2], p[2] - p[1]);
}

__kernel void weno5_advect(__global const float *phi, __global const float2 *velocity, __global float *next,
                           int nx, int ny, float courant)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * nx + x;
    float along_x[7], along_y[7];
    for (int k = -3; k <= 3; k++) {
        along_x[k + 3] = phi[y * nx + wrap(x + k, nx)];
        along_y[k + 3] = phi[wrap(y + k, ny) * nx + x];
    }
    float2 v = velocity[at];
    next[at] = phi[at] - courant * (v.x * upwind_derivative(along_x, v.x) + v.y * upwind_derivative(along_y, v.y));
}
