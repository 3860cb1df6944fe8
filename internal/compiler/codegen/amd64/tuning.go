package amd64

import (
	"fmt"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// tuning is how processors with one target differ.
type tuning struct {
	// These run as microcode, more slowly than the plain instructions that they stand for.
	slowGather, slowMaskedStore bool
	faultyMaskedLoad            bool  // QEMU 7.2 reads the inactive lanes too
	vnni                        bool  // vpdpbusd exists, in the target's encoding
	popcount                    bool  // vpopcntd and vpopcntq exist
	bytePermutes                bool  // vpermb exists
	decodedCache                int32 // see codegen.Compiler
}

const (
	zen3And4    = 0x19 // the family number of those of AMD's processors
	zen3Decoded = 3400 // of 4,096, since not every entry is full
)

var familyTuning = sync.OnceValue(func() tuning {
	if underQEMU() {
		return tuning{slowGather: true, slowMaskedStore: true, faultyMaskedLoad: true}
	}
	family := amdFamily()
	tuned := tuning{slowGather: family != 0 && family < zen3And4, slowMaskedStore: family != 0 && family <= zen3And4}
	if family == zen3And4 {
		tuned.decodedCache = zen3Decoded
	}
	return tuned
})

// hostTuning is for this processor, or for a plain one if this cannot run the target.
func hostTuning(t target.Target) tuning {
	if !t.Runs() {
		return tuning{}
	}
	tuned := familyTuning()
	tuned.vnni = t == target.AVX512 && cpu.X86.HasAVX512VNNI || t == target.AVX2 && cpu.X86.HasAVXVNNI
	tuned.popcount = t == target.AVX512 && cpu.X86.HasAVX512VPOPCNTDQ
	tuned.bytePermutes = t == target.AVX512 && cpu.X86.HasAVX512VBMI
	return tuned
}

// Tuning tells apart the processors for which Compile makes different code.
func Tuning(t target.Target) string { return fmt.Sprint(hostTuning(t)) }
