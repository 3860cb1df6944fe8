package amd64

import "sync"

// tuning names the instructions that a processor runs as microcode, more slowly
// than the plain ones that they stand for.
type tuning struct{ slowGather, slowMaskedStore bool }

// zen3And4 is the family number of those of AMD's processors.
const zen3And4 = 0x19

var hostTuning = sync.OnceValue(func() tuning {
	family := amdFamily()
	return tuning{slowGather: family != 0 && family < zen3And4, slowMaskedStore: family != 0 && family <= zen3And4}
})

// Tuning tells apart the processors for which Compile makes different code.
// All of it runs on any processor that has the target.
func Tuning() string {
	switch t := hostTuning(); {
	case t.slowGather:
		return "zen"
	case t.slowMaskedStore:
		return "zen3"
	}
	return "generic"
}
