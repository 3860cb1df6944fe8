//go:build linux || darwin

package jit

import "golang.org/x/sys/unix"

const hasMemory = true

// reserve returns inaccessible pages.
func reserve(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
}

// commit makes reserved pages readable and writable.
func commit(memory []byte) error { return unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE) }

func makeExecutable(memory []byte) error {
	return unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC)
}

// release undoes one reserve. If it fails, the pages merely stay.
func release(memory []byte) { _ = unix.Munmap(memory) }
