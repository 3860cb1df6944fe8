//go:build !linux && !darwin && !windows

package jit

const hasMemory = false

func reserve(int) ([]byte, error) { return nil, ErrUnsupported }
func commit([]byte) error         { return ErrUnsupported }
func makeExecutable([]byte) error { return ErrUnsupported }
func release([]byte)              {}
