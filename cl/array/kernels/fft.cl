complex_t times(complex_t a, complex_t b)
{
    return (complex_t)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// One butterfly of a Stockham pass, which takes [radix][butterflies][run] to [butterflies][radix][run].
static inline __attribute__((always_inline))
void butterfly(int radix, int p, int butterflies, int q, int run, global complex_t *dst, global const complex_t *src,
               global const complex_t *roots, int length, complex_t before, complex_t after)
{
    int first = (int)get_global_id(2) * radix * butterflies * run + q, step = length / (radix * butterflies);
    complex_t x[7], y[7];
#pragma unroll
    for (int j = 0; j < radix; j++)
        x[j] = src[first + (j * butterflies + p) * run] * before;
    if (radix == 4) {
        complex_t a = x[0] + x[2], b = x[0] - x[2], c = x[1] + x[3], d = (x[1] - x[3]).yx * (complex_t)(1, -1);
        y[0] = a + c, y[1] = b + d, y[2] = a - c, y[3] = b - d;
    } else if (radix == 2) {
        y[0] = x[0] + x[1], y[1] = x[0] - x[1];
    } else {
#pragma unroll
        for (int k = 0; k < radix; k++) {
            y[k] = x[0];
#pragma unroll
            for (int j = 1; j < radix; j++)
                y[k] += times(x[j], roots[j * k % radix * (length / radix)]);
        }
    }
#pragma unroll
    for (int k = 0; k < radix; k++)
        dst[first + (p * radix + k) * run] = (k ? times(y[k], roots[p * k * step]) : y[k]) * after;
}

// Neighbouring items take neighbouring elements of a run or, while runs are short, neighbouring butterflies.
// Passing the count as an int has the host refuse a buffer too long for the index.
#define PASS(name, radix, p, q)                                                                              \
    kernel void name##radix(global complex_t *dst, global const complex_t *src, int count,                   \
                            global const complex_t *roots, int length, complex_t before, complex_t after)    \
    {                                                                                                        \
        butterfly(radix, get_global_id(p), get_global_size(p), get_global_id(q), get_global_size(q), dst, src, \
                  roots, length, before, after);                                                             \
    }
#define PASSES(radix) PASS(along_runs, radix, 1, 0) PASS(across_runs, radix, 0, 1)

PASSES(1) PASSES(2) PASSES(3) PASSES(4) PASSES(5) PASSES(7)

// Multiplies [batch][src_length][stride] by a table along the middle dimension, cutting that short or padding it with zeros.
kernel void modulate(global complex_t *dst, global const complex_t *src, global const complex_t *table,
                     int src_length, int stride, complex_t before, complex_t after)
{
    int i = get_global_id(0), k = i / stride;
    size_t signal = get_global_id(1);
    complex_t x = 0;
    if (k < src_length)
        x = times(src[signal * src_length * stride + i] * before, table[k]) * after;
    dst[signal * get_global_size(0) + i] = x;
}
