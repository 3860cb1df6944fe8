//go:build !(linux && (amd64 || arm64)) && !(windows && amd64)

package jit

// Interruptible reports whether Cancel stops running code.
const Interruptible = false

func (*control) interrupt() bool { return false }

//go:nosplit
func threadID() uint32 { return 0 }
