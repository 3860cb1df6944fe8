package randkernel

import (
	"math/rand/v2"
	"strings"
)

// picker serves the small generators, which fill in templates.
type picker struct{ *rand.Rand }

func newPicker(seed uint64) picker { return picker{rand.New(rand.NewPCG(seed, 1))} }

// pick returns one of the choices, which "; " separates.
func (r picker) pick(choices string) string {
	all := strings.Split(choices, "; ")
	return all[r.IntN(len(all))]
}
