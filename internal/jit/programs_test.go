package jit

import (
	"encoding/hex"
	"runtime"
	"strings"
	"testing"
)

// program is the same small function for each processor, in hexadecimal.
type program struct{ amd64, arm64 string }

var (
	// Returns a - b.
	subtract = program{"4889f8 4829f0 c3", "000001cb c0035fd6"}
	// Returns the stack pointer as it was before the call.
	stackPointer = program{"488d442408 c3", "e0030091 c0035fd6"}
	// Sets the uint32 at a to 1, then waits until the one at b is not 0.
	signalAndWait = program{"c70701000000 833e00 74fb c3", "22008052 02fc9f88 22fcdf88 e2ffff34 c0035fd6"}
	// Returns the uint64 at a, which it reads 4 bytes into the code.
	read = program{"90909090 488b07 c3", "1f2003d5 000040f9 c0035fd6"}
	// Pushes for ever.
	overflow = program{"50 ebfd", "e00f1ff8 ffffff17"}
	// Is no instruction.
	undefined = program{"0f0b", "00000000"}
	// Jumps to a.
	jump = program{"ffe7", "00001fd6"}
	// Sets the frame pointer, and the registers in which Go keeps g and zero, to -1.
	clobber = program{"4883cdff 4983ceff c4410576ff c3", "1d008092 1a008092 1b008092 c0035fd6"}
)

func load(t testing.TB, p program) *Code {
	t.Helper()
	if !Supported {
		t.Skip(ErrUnsupported)
	}
	text := p.amd64
	if runtime.GOARCH == "arm64" {
		text = p.arm64
	}
	machineCode, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	code, err := Load(machineCode)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(code.Free)
	return code
}

func newStack(t testing.TB) *Stack {
	t.Helper()
	if !Supported {
		t.Skip(ErrUnsupported)
	}
	s, err := NewStack()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Free)
	return s
}
