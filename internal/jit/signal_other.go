//go:build !linux || !(amd64 || arm64)

package jit

// Contained reports whether a fault in generated code is an error of its call,
// and whether Cancel stops running code. Here a fault ends the process.
const Contained = false

func keepHandlers()           {}
func keepHandlersNowAndThen() {}
func interrupt(uint32) bool   { return false }

//go:nosplit
func threadID() uint32 { return 0 }
