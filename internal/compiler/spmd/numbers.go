package spmd

import "math/bits"

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return int64(magnitude(a))
}

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }
