// Ground-level pollutant concentration from a list of chimneys by the Gaussian plume model, eight receptors per work-item.
// @kernel plume_f8v
// @global 12500
// @arg east in float 100000 fill=0:8000
// @arg north in float 100000 fill=0:8000
// @arg chimneys in float 4*37 fill=0:6000,0:6000,20:90,1:50
// @arg concentration out float 100000 tol=1e-3
// @arg count scalar int 37
// @arg wind_speed scalar float 4.5
// @arg wind_angle scalar float 0.6

__kernel void plume_f8v(__global const float8 *east, __global const float8 *north, __constant float4 *chimneys,
                        __global float8 *concentration, int count, float wind_speed, float wind_angle)
{
    int i = get_global_id(0);
    float c = cos(wind_angle), s = sin(wind_angle);
    float8 x = east[i], y = north[i], total = 0.0f;

    for (int k = 0; k < count; k++) {
        float4 chimney = chimneys[k]; // east, north, height, emission rate
        float8 dx = x - chimney.x, dy = y - chimney.y;
        float8 along = dx * c + dy * s, across = dy * c - dx * s;

        // Briggs' spreads for open country in neutral air.
        float8 travelled = fmax(along, 1.0f);
        float8 sigma_y = 0.08f * travelled * rsqrt(1.0f + 0.0001f * travelled);
        float8 sigma_z = 0.06f * travelled * rsqrt(1.0f + 0.0015f * travelled);

        float8 u = across / sigma_y, v = chimney.z / sigma_z;
        float8 falloff = exp(-0.5f * fmin(u * u + v * v, 100.0f));
        float8 share = chimney.w * falloff / (M_PI_F * wind_speed * sigma_y * sigma_z);
        total += select((float8)(0.0f), share, along > 0.0f);
    }
    concentration[i] = total * 1e6f;
}
