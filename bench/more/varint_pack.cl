// Compresses a column of timestamps: each item writes its chunk as zigzag differences in variable-length bytes.
// @kernel varint_pack
// @global 15626
// @arg times in int 4000037 step=40 fill=0:400
// @arg packed out uchar 15626*256*5
// @arg packed_sizes out uint 15626
// @arg count scalar uint 4000037
// @arg chunk scalar uint 256

#define MAX_BYTES_PER_VALUE 5

__kernel void varint_pack(__global const int *times, __global uchar *packed, __global uint *packed_sizes,
                          uint count, uint chunk)
{
    size_t id = get_global_id(0);
    size_t begin = id * chunk;
    size_t end = min(begin + chunk, (size_t)count);
    __global uchar *output = packed + begin * MAX_BYTES_PER_VALUE;

    size_t written = 0;
    int previous = 0;
    for (size_t i = begin; i < end; i++) {
        int difference = times[i] - previous;
        previous = times[i];
        uint zigzag = ((uint)difference << 1) ^ (uint)(difference >> 31);
        while (zigzag >= 0x80) {
            output[written++] = (zigzag & 0x7f) | 0x80;
            zigzag >>= 7;
        }
        output[written++] = zigzag;
    }
    packed_sizes[id] = written;
}
