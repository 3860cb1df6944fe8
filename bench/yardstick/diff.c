/* Compares the outputs that two platforms have dumped. */
#include "workload.h"

/* Counts the elements of an output that differ by more than its tolerance. */
static size_t mismatches(const struct layout *l, const char *a, const char *b, size_t *first) {
    size_t size = type_sizes[l->type], bad = 0;
    if (!memcmp(a, b, l->count * size)) return 0;
    double typical = 0, nonzero = 0;
    for (size_t i = 0; i < l->count; i++) {
        double y = fabs(load(l->type, b, i));
        typical += y, nonzero += y != 0;
    }
    typical /= fmax(nonzero, 1);
    for (size_t i = 0; i < l->count; i++) {
        double x = load(l->type, a, i), y = load(l->type, b, i);
        double allowed = l->type >= T_float ? l->tolerance * (fabs(y) + typical) : l->tolerance;
        int same = l->tolerance ? fabs(x - y) <= allowed : !memcmp(a + i * size, b + i * size, size);
        if (!same && !bad++) *first = i;
    }
    return bad;
}

/* Exit status 0 when dump A agrees with the reference dump B; otherwise says why not. */
int diff_dumps(const char *path_a, const char *path_b) {
    FILE *file_a = fopen(path_a, "rb"), *file_b = fopen(path_b, "rb");
    if (!file_a || !file_b) return puts("no dump"), 2;
    int outputs = 0;
    for (struct layout l, other; fread(&l, sizeof l, 1, file_b); outputs++) {
        size_t bytes = l.count * type_sizes[l.type], first = 0;
        char *a = malloc(bytes), *b = malloc(bytes);
        if (!fread(&other, sizeof other, 1, file_a) || !fread(a, bytes, 1, file_a) || !fread(b, bytes, 1, file_b))
            return puts("short dump"), 2;
        size_t bad = mismatches(&l, a, b, &first);
        if (bad > l.outliers * l.count) {
            printf("%zu of %zu differ, first %s[%zu] = %.9g, not %.9g\n", bad, l.count, l.name, first,
                   load(l.type, a, first), load(l.type, b, first));
            return 1;
        }
        free(a), free(b);
    }
    return outputs ? 0 : (puts("the workload declares no output"), 2);
}
