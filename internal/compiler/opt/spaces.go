package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Generic pointers are followed through the whole kernel, to find the spaces that
// each may point into. One with a single space becomes an ordinary pointer, which
// may let more variables be promoted and so reveal more. A function that stays a
// call is copied for callers that disagree. Only an access that is still in doubt
// tests its pointer, and no later pass meets a generic one.

const maxSpaceRounds = 16

func usesGeneric(m *ir.Module) bool { return slices.ContainsFunc(m.Funcs, (*ir.Func).UsesGeneric) }

func inferSpaces(m *ir.Module, facts *Facts) {
	if !usesGeneric(m) {
		return
	}
	for round, promoted := 0, true; promoted && round < maxSpaceRounds; round++ {
		if NameSpaces(m); !usesGeneric(m) {
			return
		}
		promoted = false
		item(func(u *unit) bool {
			promoted = promote(u) || promoted
			return true
		})(m, facts)
	}
	if separateCallers(m) {
		NameSpaces(m)
	}
	s := findSpaces(m)
	for fn, f := range m.Funcs {
		f.SplitGeneric(func(p ir.Value) ir.Spaces { return s.ofAccess(fn, p) })
		dropGlobalCasts(f)
	}
}

// tagPointers ends the life of generic pointers, after a last look at those that unrolling has revealed.
func tagPointers(m *ir.Module, facts *Facts) {
	if usesGeneric(m) {
		NameSpaces(m)
		item(func(u *unit) bool {
			tidy(u)
			promote(u)
			u.TagGeneric()
			return tidy(u)
		})(m, facts)
	}
}

// dropGlobalCasts removes the conversions that change nothing, since they hide objects from other passes.
func dropGlobalCasts(f *ir.Func) {
	f.Rewrite(func(_ *ir.Builder, v ir.Value) bool {
		in := f.Inst(v)
		drop := (in.Op == ir.OpToGeneric || in.Op == ir.OpFromGeneric) && ir.Space(in.Aux) == ir.Global
		if drop {
			f.Replace(v, f.Arg(v, 0))
		}
		return drop
	})
}
