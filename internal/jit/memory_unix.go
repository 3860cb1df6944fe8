//go:build linux || darwin

package jit

import "golang.org/x/sys/unix"

const hasMemory = true

func makeExecutable(memory []byte) error {
	return unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC)
}
