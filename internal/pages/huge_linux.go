package pages

import "golang.org/x/sys/unix"

// A kernel without huge pages refuses the advice, which costs only speed.
func adviseHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
