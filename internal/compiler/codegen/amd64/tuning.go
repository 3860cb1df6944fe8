package amd64

import "sync"

// tuning names the instructions that a processor runs as microcode, more slowly
// than the plain ones that they stand for.
type tuning struct {
	slowGather, slowMaskedStore bool
	faultyMaskedLoad            bool // QEMU 7.2 reads the inactive lanes too
}

// zen3And4 is the family number of those of AMD's processors.
const zen3And4 = 0x19

var hostTuning = sync.OnceValue(func() tuning {
	if underQEMU() {
		return tuning{slowGather: true, slowMaskedStore: true, faultyMaskedLoad: true}
	}
	family := amdFamily()
	return tuning{slowGather: family != 0 && family < zen3And4, slowMaskedStore: family != 0 && family <= zen3And4}
})

// Tuning tells apart the processors for which Compile makes different code.
// All of it runs on any processor that has the target.
func Tuning() string {
	switch t := hostTuning(); {
	case t.faultyMaskedLoad:
		return "qemu"
	case t.slowGather:
		return "zen"
	case t.slowMaskedStore:
		return "zen3"
	}
	return "generic"
}
