// Finds content-defined cut points for deduplication with a gear rolling hash; each work-item scans one chunk of the file.
// @kernel gear_cuts
// @global 1024
// @arg data in uchar 12000017 fill=0:256
// @arg gear in ulong 256 fill=0:9007199254740992
// @arg cuts inout uint 1024*96 fill=0
// @arg cut_count out uint 1024
// @arg size scalar ulong 12000017
// @arg max_cuts scalar uint 96

#define MIN_PIECE 128
#define MAX_PIECE 2048
#define CUT_MASK 0x0000d90003100000UL

__kernel void gear_cuts(__global const uchar *data, __constant ulong *gear, __global uint *cuts,
                        __global uint *cut_count, ulong size, uint max_cuts)
{
    size_t id = get_global_id(0);
    size_t chunk = (size + get_global_size(0) - 1) / get_global_size(0);
    size_t begin = id * chunk;
    size_t end = min((ulong)(begin + chunk), size);

    ulong hash = 0;
    size_t piece_start = begin;
    uint found = 0;
    for (size_t i = begin; i < end; i++) {
        hash = (hash << 1) + gear[data[i]];
        size_t piece = i + 1 - piece_start;
        if (piece >= MAX_PIECE || (piece >= MIN_PIECE && (hash & CUT_MASK) == 0)) {
            if (found < max_cuts)
                cuts[id * max_cuts + found++] = (uint)(i + 1);
            piece_start = i + 1;
            hash = 0;
        }
    }
    cut_count[id] = found;
}
