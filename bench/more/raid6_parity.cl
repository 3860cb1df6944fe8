// RAID-6 parity: the P and Q syndromes over GF(256) of a stripe of data disks, sixteen bytes per item.
// @kernel raid6_parity
// @global 512*1024
// @arg data in uchar 10*512*1024*16 fill=0:256
// @arg p_disk out uchar 512*1024*16
// @arg q_disk out uchar 512*1024*16
// @arg disks scalar int 10

uchar16 times_two(uchar16 x)
{
    uchar16 overflows = as_uchar16(x > (uchar16)(0x7f));
    return (x + x) ^ (overflows & (uchar16)(0x1d));
}

__kernel void raid6_parity(__global const uchar16 *data, __global uchar16 *p_disk, __global uchar16 *q_disk, int disks)
{
    size_t i = get_global_id(0);
    size_t disk_size = get_global_size(0);

    uchar16 p = 0, q = 0;
    for (int disk = disks - 1; disk >= 0; disk--) {
        uchar16 bytes = data[disk * disk_size + i];
        p ^= bytes;
        q = times_two(q) ^ bytes;
    }
    p_disk[i] = p;
    q_disk[i] = q;
}
