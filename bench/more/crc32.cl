// A table-driven checksum of each 256-byte record.
// @kernel crc32
// @global 16*1024
// @arg data in uchar 16*1024*256 fill=0:256
// @arg table in uint 256 fill=0:4294967296
// @arg sums out uint 16*1024
// @arg bytes scalar int 256

__kernel void crc32(__global const uchar *data, __constant uint *table, __global uint *sums, int bytes)
{
    int record = get_global_id(0);
    uint crc = ~0u;
    for (int i = 0; i < bytes; i++)
        crc = table[(crc ^ data[record * bytes + i]) & 0xff] ^ (crc >> 8);
    sums[record] = ~crc;
}
