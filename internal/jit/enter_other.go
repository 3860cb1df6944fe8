//go:build !amd64 && (!arm64 || windows)

package jit

const hasEntry = false

func enter(uintptr, *control, uintptr, uintptr) uint64 { panic(ErrUnsupported) }

func flushInstructions(_, _ uintptr) {}
