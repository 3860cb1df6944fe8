// The place of each key in a sorted table.
// @kernel binary_search
// @global 400000
// @arg table in int 50000 step=8 fill=0:8
// @arg keys in int 400000 fill=0:400000
// @arg places out int 400000
// @arg n scalar int 50000

__kernel void binary_search(__global const int *table, __global const int *keys, __global int *places, int n)
{
    size_t i = get_global_id(0);
    int key = keys[i], low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[i] = low;
}
