// Tests points against a polygon: the winding number of its outline around each point.
// @kernel winding_numbers
// @global 100003
// @arg points in int 100003*2 fill=-10000:10000
// @arg corners in int 173*2 fill=-10000:10000
// @arg windings out int 100003
// @arg corner_count scalar int 173

int side_of(int2 from, int2 to, int2 point)
{
    return (to.x - from.x) * (point.y - from.y) - (point.x - from.x) * (to.y - from.y);
}

__kernel void winding_numbers(__global const int2 *points, __global const int2 *corners, __global int *windings,
                              int corner_count)
{
    int i = get_global_id(0);
    int2 point = points[i];
    int2 from = corners[corner_count - 1];
    int winding = 0;
    for (int corner = 0; corner < corner_count; corner++) {
        int2 to = corners[corner];
        if (from.y <= point.y) {
            if (to.y > point.y && side_of(from, to, point) > 0)
                winding++;
        } else if (to.y <= point.y && side_of(from, to, point) < 0) {
            winding--;
        }
        from = to;
    }
    windings[i] = winding;
}
