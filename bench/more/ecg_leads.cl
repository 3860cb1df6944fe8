// Derives the twelve standard ECG leads from nine interleaved 16-bit electrodes, with saturating Q14 calibration.
// @kernel ecg_leads
// @global 300032
// @local 256
// @arg electrodes in short 300001*9 fill=-20000:20000
// @arg baseline in short 9 fill=-900:900
// @arg gain in short 9 fill=14000:19000
// @arg leads out short 12*300001
// @arg samples scalar uint 300001

#define ELECTRODES 9

enum { RIGHT_ARM, LEFT_ARM, LEFT_LEG, CHEST };

__kernel void ecg_leads(__global const short *electrodes, __constant short *baseline, __constant short *gain,
                        __global short *leads, uint samples)
{
    size_t t = get_global_id(0), n = samples;
    if (t >= n)
        return;

    short v[ELECTRODES];
    for (size_t e = 0; e < ELECTRODES; e++) {
        short centred = sub_sat(electrodes[t * ELECTRODES + e], baseline[e]);
        v[e] = convert_short_sat((centred * gain[e] + (1 << 13)) >> 14);
    }

    short ra = v[RIGHT_ARM], la = v[LEFT_ARM], ll = v[LEFT_LEG];
    leads[0 * n + t] = sub_sat(la, ra);
    leads[1 * n + t] = sub_sat(ll, ra);
    leads[2 * n + t] = sub_sat(ll, la);
    leads[3 * n + t] = sub_sat(ra, hadd(la, ll));
    leads[4 * n + t] = sub_sat(la, hadd(ra, ll));
    leads[5 * n + t] = sub_sat(ll, hadd(ra, la));

    short wilson = (short)((ra + la + ll) / 3);
    for (size_t c = 0; c < 6; c++)
        leads[(6 + c) * n + t] = sub_sat(v[CHEST + c], wilson);
}
