//go:build !amd64

package cpu

// Arm processors notice long runs of stores, and stream them by themselves.

func fill(dst, pattern []byte, _ bool) { repeat(dst, pattern) }

func streamCopy(dst, src []byte, _ uint64) { copy(dst, src) }

func endStream() {}
