// Package target describes the instruction sets that kernels run on.
package target

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/cpu"
)

// Target is an instruction set, or the interpreter.
type Target uint8

// The targets.
const (
	Interp Target = iota
	AVX2          // with FMA, F16C, BMI1, BMI2, LZCNT and POPCNT
	AVX512        // F, VL, BW, DQ and CD
	NEON
)

var table = [...]struct {
	name                   string
	vectorBytes, registers int
}{
	Interp: {"interp", 0, 0},
	AVX2:   {"avx2", 32, 16},
	AVX512: {"avx512", 64, 32},
	NEON:   {"neon", 16, 32},
}

func (t Target) String() string { return table[t].name }

// VectorBytes is the size of a vector register.
func (t Target) VectorBytes() int { return table[t].vectorBytes }

// ShuffleBytes is the size of the blocks within which shuffles are cheapest.
func (t Target) ShuffleBytes() int {
	if t == AVX2 {
		return 16
	}
	return t.VectorBytes()
}

// PermuteBytes is the size of the table in which one instruction can look up lanes of so many bytes.
func (t Target) PermuteBytes(lane int) int {
	if lane == 1 || lane == 2 && t == AVX2 {
		return 16
	}
	return t.VectorBytes()
}

// Registers is the number of vector registers.
func (t Target) Registers() int { return table[t].registers }

// HasMaskRegisters reports whether vectors of Bool have registers of their own.
func (t Target) HasMaskRegisters() bool { return t == AVX512 }

// Runs reports whether this processor can run the target's code.
func (t Target) Runs() bool {
	x86 := &cpu.X86
	switch t {
	case AVX2:
		// Every processor with these also has F16C and LZCNT.
		return runtime.GOARCH == "amd64" && x86.HasAVX2 && x86.HasFMA && x86.HasBMI1 && x86.HasBMI2 && x86.HasPOPCNT
	case AVX512:
		return AVX2.Runs() && x86.HasAVX512F && x86.HasAVX512VL && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512CD
	case NEON:
		return runtime.GOARCH == "arm64"
	}
	return true
}

// Available lists the targets that run here, the fastest first and the interpreter last.
func Available() []Target {
	var targets []Target
	for _, t := range []Target{AVX512, AVX2, NEON, Interp} {
		if t.Runs() {
			targets = append(targets, t)
		}
	}
	return targets
}

// Parse finds a target by name, whether or not it runs here.
func Parse(name string) (Target, error) {
	for t := range table {
		if table[t].name == name {
			return Target(t), nil
		}
	}
	return Interp, fmt.Errorf("unknown target %q: the targets are avx512, avx2, neon and interp", name)
}

// Choose returns the named target if it runs here, or the fastest if name is empty.
func Choose(name string) (Target, error) {
	if name == "" {
		return Available()[0], nil
	}
	t, err := Parse(name)
	if err == nil && !t.Runs() {
		err = fmt.Errorf("this processor cannot run %s code; it can run %v", t, Available())
	}
	return t, err
}
