// Each CHECK leaves its verdict at its line number: 1 if it held, and more if it ever failed.
#define TEST(name) kernel void name(global int *verdicts)
#define CHECK(...) (verdicts[__LINE__] |= (__VA_ARGS__) ? 1 : 2)
#define IS(x, type) __builtin_types_compatible_p(typeof(x), type)
// A zero that the compiler cannot fold.
#define ZERO (verdicts[0])
