#define UNROLLED _Pragma("unroll")
// Where runs are single, each work-item's outputs are a row. A GPU turns those in local memory, to store side by side.
#define TURNS(run) (!IS_CPU && (run) == 1)
// A GPU has registers for a whole butterfly, and a CPU for one of its small transforms.
#if IS_CPU
#define STAGE _Pragma("unroll 1")
#define DECLARE_ROWS(radix, run) local complex_t *rows = 0
#else
#define STAGE UNROLLED
#define DECLARE_ROWS(radix, run) local complex_t rows[TURNS(run) ? GROUP_SIZE * ((radix) | 1) : 1]
#endif

complex_t times(complex_t a, complex_t b)
{
    return (complex_t)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

complex_t times_minus_i(complex_t a) { return (complex_t)(a.y, -a.x); }

INLINE_ void dft4(complex_t *y, int spacing, complex_t x0, complex_t x1, complex_t x2, complex_t x3)
{
    complex_t a = x0 + x2, b = x0 - x2, c = x1 + x3, d = times_minus_i(x1 - x3);
    y[0] = a + c, y[spacing] = b + d, y[2 * spacing] = a - c, y[3 * spacing] = b - d;
}

// Transforms n values, where n is at most 8 and not 6. Every step-th of the roots is an n-th root of unity.
INLINE_ void dft(int n, complex_t *y, const complex_t *x, global const complex_t *roots, int step)
{
    if (n == 8) {
        const real_t half_root_2 = HALF_ROOT_2;
        complex_t p = x[1] - x[5], q = x[3] - x[7];
        dft4(y, 2, x[0] + x[4], x[1] + x[5], x[2] + x[6], x[3] + x[7]);
        dft4(y + 1, 2, x[0] - x[4], (p + times_minus_i(p)) * half_root_2, times_minus_i(x[2] - x[6]), (times_minus_i(q) - q) * half_root_2);
    } else if (n == 4) {
        dft4(y, 1, x[0], x[1], x[2], x[3]);
    } else if (n == 2) {
        y[0] = x[0] + x[1], y[1] = x[0] - x[1];
    } else {
        // Outputs k and n - k share their products, as do inputs j and n - j.
        y[0] = x[0];
        UNROLLED for (int k = 1; k <= n / 2; k++) {
            complex_t even = x[0], odd = 0;
            UNROLLED for (int j = 1; j <= n / 2; j++) {
                complex_t root = roots[j * k % n * step];
                even += (x[j] + x[n - j]) * root.x, odd += (x[j] - x[n - j]) * root.y;
            }
            y[0] += x[k] + x[n - k], y[k] = even - times_minus_i(odd), y[n - k] = even + times_minus_i(odd);
        }
    }
}

// One stage, in place, of the transform of so many values: each span of them becomes n spans that are n times shorter.
INLINE_ void stage(int n, int span, int values, real_t *re, real_t *im, global const complex_t *roots)
{
    complex_t x[8], y[8];
    STAGE for (int j = 0; j < span / n; j++)
        STAGE for (int at = j; at < values; at += span) {
            UNROLLED for (int i = 0; i < n; i++)
                x[i] = (complex_t)(re[at + i * (span / n)], im[at + i * (span / n)]);
            dft(n, y, x, roots, values / n);
            UNROLLED for (int k = 0; k < n; k++) {
                complex_t z = k ? times(y[k], roots[j * k * (values / span)]) : y[k];
                re[at + k * (span / n)] = z.x, im[at + k * (span / n)] = z.y;
            }
        }
}

// A Stockham pass takes [batch][radix][m][run] to [batch][m][radix][run]. A work-item makes one butterfly,
// in stages of a, b, c and d values: the first as it loads them into re and im, and the last as it stores them.
// The twiddle of an output is the product of two, so that the table is small. See twiddles in fftpass.go.
INLINE_ void butterfly(int a, int b, int c, int d, int m, int run, bool first, bool last, int signal, real_t *re,
                       real_t *im, local complex_t *rows, global complex_t *dst, global const complex_t *src, int count,
                       global const real_t *twiddles, global const complex_t *roots, complex_t before, complex_t after)
{
    int abc = a * b * c, bcd = b * c * d, radix = abc * d;
#if IS_CPU
    int q = run > 1 ? get_global_id(0) : 0, p = m > 1 ? get_global_id(1) : 0;
#else
    if (!TURNS(run) && get_global_id(0) >= count / radix)
        return;
    uint id = min((uint)get_global_id(0), (uint)(count / radix - 1));
    int q = id % run, p = id / run % m;
    signal = id / (run * m);
#endif
    src += signal * radix * m * run + p * run + q;
    if (!TURNS(run))
        dst += signal * radix * m * run + p * radix * run + q;
    complex_t x[8], y[8];
    STAGE for (int j = 0; j < bcd; j++) {
        UNROLLED for (int i = 0; i < a; i++)
            x[i] = first ? src[(i * bcd + j) * m * run] * before : src[(i * bcd + j) * m * run];
        dft(a, y, x, roots, bcd);
        UNROLLED for (int k = 0; k < a; k++) {
            complex_t z = k && bcd > 1 ? times(y[k], roots[j * k]) : y[k];
            re[k * bcd + j] = z.x, im[k * bcd + j] = z.y;
        }
    }
    if (b > 1)
        stage(b, bcd, radix, re, im, roots);
    if (c > 1)
        stage(c, c * d, radix, re, im, roots);
#define TWIDDLE(row) (complex_t)(twiddles[2 * (row) * m + p], twiddles[(2 * (row) + 1) * m + p])
    STAGE for (int k = 0; k < abc; k++) {
        int at = k % a * bcd + k / a % b * c * d + k / (a * b) * d;
        UNROLLED for (int j = 0; j < d; j++)
            x[j] = (complex_t)(re[at + j], im[at + j]);
        dft(d, y, x, roots, abc);
        UNROLLED for (int l = 0; l < d; l++) {
            if (m > 1)
                y[l] = times(y[l], l ? times(TWIDDLE(k), TWIDDLE(abc + l)) : TWIDDLE(k));
            if (last)
                y[l] *= after;
#if !IS_CPU
            if (TURNS(run))
                rows[get_local_id(0) * (radix | 1) + k + abc * l] = y[l];
            else
#endif
                dst[(k + abc * l) * run] = y[l];
        }
    }
#if !IS_CPU
    if (TURNS(run)) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int start = PIECE * GROUP_SIZE * radix;
        UNROLLED for (int i = 0, at = get_local_id(0); i < radix; i++, at += GROUP_SIZE)
            if (at < count - start)
                dst[start + at] = rows[at / radix * (radix | 1) + at % radix];
    }
#endif
}

// Passing the count as an int has the host refuse a buffer too long for the index.
#define PASS(name, a, b, c, d, m, run, first, last, signal_id)                                                     \
    kernel void name(global complex_t *dst, global const complex_t *src, int count, global const real_t *twiddles, \
                     global const complex_t *roots, complex_t before, complex_t after)                             \
    {                                                                                                              \
        real_t re[a * b * c * d], im[a * b * c * d];                                                               \
        DECLARE_ROWS(a * b * c * d, run);                                                                          \
        butterfly(a, b, c, d, m, run, first, last, signal_id(2), re, im, rows, dst, src, count, twiddles, roots,   \
                  before, after);                                                                                  \
    }
PASSES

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
