// Package opt holds the optimisations that know nothing of lanes or instruction sets.
package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Pass is one row of a pipeline. The facts may be nil.
type Pass struct {
	Name string
	Run  func(m *ir.Module, facts *Facts)
}

// ItemPasses optimise what Extract gives, for spmd.
var ItemPasses = []Pass{{"dead", each(RemoveDead)}}

// GangPasses optimise what spmd gives, for a back end.
var GangPasses = []Pass{{"dead", each(RemoveDead)}}

func each(run func(*ir.Func)) func(*ir.Module, *Facts) {
	return func(m *ir.Module, _ *Facts) {
		for _, f := range m.Funcs {
			run(f)
		}
	}
}
