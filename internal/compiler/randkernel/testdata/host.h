// Makes a kernel of the plain C subset into C.
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define kernel static
#define global
#define constant const

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

static size_t ids[3], sizes[3] = {1, 1, 1}, offsets[3];

static size_t get_global_id(uint d) { return offsets[d] + ids[d]; }
static size_t get_global_size(uint d) { return sizes[d]; }
static size_t get_global_offset(uint d) { return offsets[d]; }

#define FOR_EACH_ITEM                                 \
    for (ids[2] = 0; ids[2] < sizes[2]; ids[2]++)     \
        for (ids[1] = 0; ids[1] < sizes[1]; ids[1]++) \
            for (ids[0] = 0; ids[0] < sizes[0]; ids[0]++)
