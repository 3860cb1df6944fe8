// Solves Kepler's equation by Newton's method for positions in the orbital plane, eight bodies per work-item.
// @kernel kepler_orbits
// @global 150001
// @arg mean_anomaly in float 150001*8 fill=-3.14:3.14
// @arg eccentricity in float 150001*8 fill=0:0.7
// @arg semi_major in float 150001*8 fill=0.5:5
// @arg xs out float 150001*8 tol=1e-4
// @arg ys out float 150001*8 tol=1e-4
// @arg iterations scalar int 5

__kernel void kepler_orbits(__global const float8 *mean_anomaly, __global const float8 *eccentricity,
                            __global const float8 *semi_major, __global float8 *xs, __global float8 *ys,
                            int iterations)
{
    size_t i = get_global_id(0);
    float8 mean = mean_anomaly[i], e = eccentricity[i], a = semi_major[i];
    float8 anomaly = mean + e * sin(mean);
    for (int n = 0; n < iterations; n++)
        anomaly -= (anomaly - e * sin(anomaly) - mean) / (1.0f - e * cos(anomaly));
    xs[i] = a * (cos(anomaly) - e);
    ys[i] = a * sqrt(1.0f - e * e) * sin(anomaly);
}
