/* A workload, as the header comments of its .cl file describe it. */
#include "yardstick.h"
#include <math.h>

#define TYPES(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong) X(float) X(double)
#define AS_ENUM(t) T_##t,
#define AS_SIZE(t) sizeof(cl_##t),
#define AS_LOAD(t)                                                                                                     \
    case T_##t:                                                                                                        \
        return ((const cl_##t *)data)[i];
#define AS_STORE(t)                                                                                                    \
    case T_##t:                                                                                                        \
        ((cl_##t *)data)[i] = T_##t < T_float ? (cl_##t)(int64_t)floor(v) : (cl_##t)v;                                 \
        break;
enum type { TYPES(AS_ENUM) };
static const size_t type_sizes[] = {TYPES(AS_SIZE)};

static inline double load(enum type type, const void *data, size_t i) {
    switch (type) { TYPES(AS_LOAD) }
    return 0;
}

static inline void store(enum type type, void *data, size_t i, double v) {
    switch (type) { TYPES(AS_STORE) }
}

enum role { IN, OUT, INOUT, SCALAR, LOCAL, VALUE };

/* Precedes each output in a dump file. */
struct layout {
    char name[32];
    enum type type;
    size_t count;
    double tolerance, outliers;
};

struct arg {
    struct layout layout;
    enum role role;
    double value, step, low[16], high[16];
    size_t ranges, bytes, image[3];
    const char *file; /* the path of its contents, or null */
    void *initial;
    cl_mem mem;
};

/* A process measures one workload. */
extern struct workload {
    char *source;
    const char *name, *options;
    size_t global[3], local[3];
    int dims, launches, count;
    struct arg args[24];
    cl_kernel kernel;
} work;

/* Sets work from a file. */
void read_workload(const char *path);
