// Gale-Shapley matching in many small bipartite graphs with scored edges, one market per work-item.
// @kernel stable_matching
// @global 12007
// @arg applicant_score in ushort 12007*23*23 fill=1:60000
// @arg employer_score in ushort 12007*23*23 fill=1:60000
// @arg hired out int 12007*23

#define SIDE 23

int best_untried(__global const ushort *scores, uint tried)
{
    int best = 0, best_score = -1;
    for (int e = 0; e < SIDE; e++) {
        if (!(tried & (1u << e)) && scores[e] > best_score) {
            best_score = scores[e];
            best = e;
        }
    }
    return best;
}

__kernel void stable_matching(__global const ushort *applicant_score, __global const ushort *employer_score,
                              __global int *hired)
{
    size_t market = get_global_id(0);
    __global const ushort *wishes = applicant_score + market * SIDE * SIDE;
    __global const ushort *ratings = employer_score + market * SIDE * SIDE;
    int holder[SIDE];
    uint tried[SIDE];
    for (int i = 0; i < SIDE; i++) {
        holder[i] = -1;
        tried[i] = 0;
    }
    for (int newcomer = 0; newcomer < SIDE; newcomer++) {
        int applicant = newcomer;
        while (applicant >= 0) {
            int employer = best_untried(wishes + applicant * SIDE, tried[applicant]);
            tried[applicant] |= 1u << employer;
            int rival = holder[employer];
            if (rival < 0 || ratings[employer * SIDE + applicant] > ratings[employer * SIDE + rival]) {
                holder[employer] = applicant;
                applicant = rival;
            }
        }
    }
    for (int e = 0; e < SIDE; e++)
        hired[market * SIDE + e] = holder[e];
}
