// The stages of the picture. plain.go has the same steps in Go.

// The smoothed escape time of a Julia set, from 0 to 1.
kernel void julia(global float *heat, float2 c, int limit)
{
#pragma OPENCL FP_CONTRACT OFF // The orbit is chaotic, so it must round exactly as Go's does.
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float pixel = 3.4f / width, zr = (x - width / 2) * pixel, zi = (y - height / 2) * pixel;
    int n = 0;
    for (; n < limit && zr * zr + zi * zi < 256; n++) {
        float t = zr * zr - zi * zi + c.x;
        zi = 2 * zr * zi + c.y;
        zr = t;
    }
    heat[y * width + x] = n == limit ? 1 : clamp((n + 1 - log2(log2(zr * zr + zi * zi) / 8)) / limit, 0.0f, 1.0f);
}

// Ripples, from 0 to 1, that fade towards the corners.
kernel void backdrop(global float *sky)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float u = (float)(x - width / 2) / width, v = (float)(y - height / 2) / width;
    float ripple = sin(40 * u + 3 * sin(17 * v)) * sin(31 * v + 2 * sin(13 * u));
    sky[y * width + x] = (0.85f + 0.15f * ripple) * exp(-3 * (u * u + v * v));
}

// One pass of a separable blur, in the direction (dx, dy).
kernel void blur(global float *dst, global const float *src, constant float *weights, int radius, int dx, int dy)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float sum = 0;
    for (int i = -radius; i <= radius; i++)
        sum += weights[i + radius] * src[clamp(y + i * dy, 0, height - 1) * width + clamp(x + i * dx, 0, width - 1)];
    dst[y * width + x] = sum;
}

kernel void compose(global uchar4 *picture, global const float *heat, global const float *glow, global const float *sky)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float3 light = sky[i] * (float3)(0.01f, 0.02f, 0.09f) + glow[i] * (float3)(0.9f, 0.15f, 0.2f) +
                   heat[i] * heat[i] * (float3)(1.5f, 1.6f, 0.5f);
    picture[i] = convert_uchar4_sat_rte((float4)(255 * sqrt(light), 255));
}
