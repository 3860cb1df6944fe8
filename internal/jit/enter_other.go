//go:build !amd64 && (!arm64 || windows)

package jit

const hasEntry = false

func enter(*control, uintptr, uintptr, uint32) { panic(ErrUnsupported) }

func flushInstructions(_, _ uintptr) {}
