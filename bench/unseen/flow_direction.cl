// The D8 drainage direction and steepest drop of each cell of a 16-bit elevation map; pits get direction 0.
// @kernel flow_direction
// @global 1216 1008
// @local 16 8
// @arg elevation in ushort 1201*1003 fill=200:3200
// @arg direction out uchar 1201*1003
// @arg steepness out ushort 1201*1003
// @arg width scalar int 1201
// @arg height scalar int 1003

__constant int step_x[8] = {1, 1, 0, -1, -1, -1, 0, 1};
__constant int step_y[8] = {0, 1, 1, 1, 0, -1, -1, -1};

__kernel void flow_direction(__global const ushort *elevation, __global uchar *direction, __global ushort *steepness,
                             int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    ushort here = elevation[y * width + x], steepest = 0;
    uchar code = 0;
    for (int d = 0; d < 8; d++) {
        int nx = x + step_x[d], ny = y + step_y[d];
        if (nx < 0 || ny < 0 || nx >= width || ny >= height)
            continue;
        ushort drop = sub_sat(here, elevation[ny * width + nx]);
        if (d & 1)
            drop = (drop * 181) >> 8; // a diagonal step is longer by the root of two
        if (drop > steepest) {
            steepest = drop;
            code = 1 << d;
        }
    }
    direction[y * width + x] = code;
    steepness[y * width + x] = steepest;
}
