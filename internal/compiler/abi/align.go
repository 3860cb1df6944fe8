package abi

// RoundUp is the least multiple of unit that is not below n, which must not be negative.
func RoundUp[T ~int | ~int32 | ~int64 | ~uint64](n, unit T) T { return (n + unit - 1) / unit * unit }

// FloorDivide divides by a positive number, rounding down.
func FloorDivide(n, by int64) int64 { return (n - (n%by+by)%by) / by }
