// Package opt holds the optimisations that know nothing of lanes or instruction sets.
//
// Item passes take a kernel from the front end to spmd: they inline, turn memory
// into values, unroll, and leave small, flat, scalar code. Gang passes tidy the
// loops that spmd makes, for a back end. Each pass takes time linear in the code,
// and returns at once if it has nothing to do. Local rewrites are not here:
// ir.Builder folds every instruction as it is made.
package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Pass is one row of a pipeline. The facts may be nil.
type Pass struct {
	Name string
	Run  func(m *ir.Module, facts *Facts)
}

// ItemPasses optimise what Extract gives. They leave no copies, zeroings or generic pointers,
// and barriers only in the kernel. A launch that keeps OpenCL's vectors skips "scalarise".
var ItemPasses = []Pass{
	{"inline", inline},
	{"spaces", inferSpaces},
	{"promote", item(promote)},
	{"simplify", item(tidy)},
	{"twins", item(thenTidy(mergeTwins))},
	{"unrotate", item(thenTidy(unrotate))},
	{"unroll", item(unroll)},
	{"copies", item(thenTidy(promote, expandCopies))},
	{"elements", item(thenTidy(selectElements))},
	{"tags", tagPointers},
	{"stores", item(thenTidy(mergeStores))},
	{"branches", item(thenTidy(flatten, threadJumps, splitExits))},
	{"reloads", item(thenTidy(splitReloads))},
	{"hoist", item(thenTidy(hoist))},
	{"lanes", item(thenTidy(leadWholeTrips))},
	{"bytes", item(thenTidy(joinBytes))},
	{"cursors", item(thenTidy(countCursors))},
	{"counts", item(thenTidy(countTrips))},
	{"rows", item(thenTidy(unrollRows))},
	{"dots", item(thenTidy(formDots, keepWords))},
	{"turns", item(thenTidy(takeTurns))},
	{"scalarise", item(scalarise)},
	{"powers", item(late(thenTidy(divideByPowers)))},
	{"idle", item(late(thenTidy(dropIdle)))},
	{"narrow", item(late(narrow))},
	{"compact", item(compact)},
}

// GangPasses optimise what spmd gives.
var GangPasses = []Pass{
	{"simplify", gang(tidy)},
	{"unroll", gang(thenTidy(unrollScalars))},
	{"hoist", gang(hoist)},
	{"branchless", gang(dropBranches)},
	{"balance", gang(balance)},
	{"rotate", gang(rotate)},
	{"resimplify", gang(tidy)},
	{"sink", gang(sink)},
}

// unit is a function, and what passes may know about it.
type unit struct {
	*ir.Func
	m      *ir.Module // nil in Tidy
	facts  *Facts
	kernel *ir.Kernel // nil unless the function is the kernel, in item form
	gang   bool
	// scalarised is set once the remaining vectors must keep their form.
	scalarised bool
}

// step transforms a function, and reports whether it may have changed it.
type step func(*unit) bool

var noFacts Facts

func newUnit(m *ir.Module, number int, facts *Facts) *unit {
	u := &unit{Func: m.Funcs[number], m: m, facts: facts}
	if facts == nil {
		u.facts = &noFacts
	}
	if len(m.Kernels) > 0 && m.Kernels[0].Func == number {
		u.kernel = &m.Kernels[0]
	}
	return u
}

func item(run step) func(*ir.Module, *Facts) {
	return func(m *ir.Module, facts *Facts) {
		for i, f := range m.Funcs {
			if len(f.Blocks) > 0 {
				run(newUnit(m, i, facts))
			}
		}
	}
}

func gang(run step) func(*ir.Module, *Facts) {
	return item(func(u *unit) bool {
		u.gang, u.kernel = true, nil
		return run(u)
	})
}

// late is for the steps after "scalarise".
func late(run step) step {
	return func(u *unit) bool {
		u.scalarised = true
		return run(u)
	}
}

// Tidy simplifies a function in item form that is apart from its module. Its vectors keep their form.
func Tidy(f *ir.Func) { tidy(&unit{Func: f, facts: &noFacts, scalarised: true}) }

// tidy is the clean-up that follows most changes.
func tidy(u *unit) bool {
	simplify(u)
	RemoveDead(u.Func)
	if cleanFlow(u) {
		// Branches that decided nothing have gone, and their conditions can follow.
		RemoveDead(u.Func)
	}
	return true
}

func thenTidy(steps ...step) step {
	return func(u *unit) bool {
		changed := false
		for _, run := range steps {
			changed = run(u) || changed
		}
		return changed && tidy(u)
	}
}
