// Run-length encodes a mask into (count, value) pairs; each item packs its own chunk of bytes.
// @kernel run_lengths
// @global 4001
// @arg mask in uchar 4000537 fill=0:1.15
// @arg packed out uchar 4001*2000
// @arg packed_sizes out uint 4001
// @arg length scalar uint 4000537
// @arg chunk_size scalar uint 1000

__kernel void run_lengths(__global const uchar *mask, __global uchar *packed, __global uint *packed_sizes,
                          uint length, uint chunk_size)
{
    size_t chunk = get_global_id(0);
    size_t position = chunk * chunk_size;
    size_t end = min(position + chunk_size, (size_t)length);
    __global uchar *output = packed + 2 * position;

    uint written = 0;
    while (position < end) {
        uchar value = mask[position++];
        uchar count = 1;
        while (position < end && count < UCHAR_MAX && mask[position] == value) {
            count++;
            position++;
        }
        output[written++] = count;
        output[written++] = value;
    }
    packed_sizes[chunk] = written;
}
