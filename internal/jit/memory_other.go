//go:build !linux && !darwin && !windows

package jit

const hasMemory = false

func makeExecutable([]byte) error { return ErrUnsupported }
