package abi

// RoundUp is the least multiple of unit that is not below n, which must not be negative.
func RoundUp[T ~int | ~int32 | ~int64 | ~uint64](n, unit T) T { return (n + unit - 1) / unit * unit }
