// Command guest is a shared library through which host.c runs generated code.
package main

import "C"

import (
	"math"
	"runtime"

	"github.com/trefoil-cl/trefoil/internal/jit"
)

// reciprocals holds, for each processor, code that returns the bits of 1.0f / *a.
var reciprocals = map[string]string{
	"amd64": "\xb8\x00\x00\x80\x3f\x66\x0f\x6e\xc0\xf3\x0f\x5e\x07\x66\x0f\x7e\xc0\xc3",
	"arm64": "\x01\x00\x40\xbd\x00\x10\x2e\x1e\x00\x18\x21\x1e\x00\x00\x26\x1e\xc0\x03\x5f\xd6",
}

var code, loadError = jit.Load([]byte(reciprocals[runtime.GOARCH]))

// reciprocal returns -1 after a fault.
//
//export reciprocal
func reciprocal(address uintptr) float32 {
	stack, err := jit.NewStack()
	if err != nil || loadError != nil {
		return 0
	}
	defer stack.Free()
	bits, err := code.Call(stack, address, 0)
	if err != nil {
		return -1
	}
	return math.Float32frombits(uint32(bits))
}

func main() {}
