// IMA ADPCM encoding of 16-bit audio: each item packs one block of 505 samples into 256 bytes.
// @kernel adpcm_encode
// @global 12000
// @arg audio in short 12000*505 fill=-9000:9000
// @arg encoded out uchar 12000*256
// @arg block_samples scalar int 505

__constant short step_sizes[89] = {
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97,
    107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796,
    876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428,
    4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350,
    22385, 24623, 27086, 29794, 32767};
__constant char level_changes[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

uchar encode_sample(short sample, short *predicted, int *level)
{
    int step_size = step_sizes[*level];
    int error = sample - *predicted;
    uchar code = error < 0 ? 8 : 0;
    int remaining = abs(error);
    int change = step_size >> 3;
    for (int bit = 4; bit > 0; bit >>= 1) {
        if (remaining >= step_size) {
            code |= bit;
            remaining -= step_size;
            change += step_size;
        }
        step_size >>= 1;
    }
    *predicted = convert_short_sat(code & 8 ? *predicted - change : *predicted + change);
    *level = clamp(*level + level_changes[code & 7], 0, 88);
    return code;
}

__kernel void adpcm_encode(__global const short *audio, __global uchar *encoded, int block_samples)
{
    int block = get_global_id(0);
    int block_bytes = 4 + block_samples / 2;
    __global const short *samples = audio + block * block_samples;
    __global uchar *packet = encoded + block * block_bytes;

    short predicted = samples[0];
    int level = 0;
    packet[0] = predicted & 0xff;
    packet[1] = (predicted >> 8) & 0xff;
    packet[2] = level;
    packet[3] = 0;
    for (int i = 1; i + 1 < block_samples; i += 2) {
        uchar low = encode_sample(samples[i], &predicted, &level);
        uchar high = encode_sample(samples[i + 1], &predicted, &level);
        packet[4 + i / 2] = low | high << 4;
    }
}
