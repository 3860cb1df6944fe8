package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxRotatedSize bounds the header that rotation copies.
const maxRotatedSize = 16

// rotate gives a loop that tests at its top a copy of that test at its bottom.
// The old header then runs once, and each trip takes one branch instead of two.
func rotate(u *unit) bool {
	f := u.Func
	if len(f.Blocks) < 3 {
		return false
	}
	dom, loops := shapeLoops(f)
	// What the test does not need would otherwise be copied too, and carried round in phis.
	if slices.ContainsFunc(loops.Loops, func(l *ir.Loop) bool { return shouldRotate(f, l) }) {
		sinkToBranches(f, dom, loops)
	}
	var twins []ir.Value
	for _, l := range loops.Loops {
		if shouldRotate(f, l) {
			if twins == nil {
				twins = make([]ir.Value, len(f.Insts))
			}
			copyHeader(f, l.Header, twins)
		}
	}
	if twins == nil {
		return false
	}
	reconnect(f, findUses(f, func(v ir.Value, _, _ ir.BlockID) bool { return int(v) < len(twins) && twins[v] != ir.None }), twins)
	return true
}

func shouldRotate(f *ir.Func, l *ir.Loop) bool {
	header := &f.Blocks[l.Header]
	if header.Cold || exitOf(f, l, l.Header) == ir.NoBlock || len(header.Code)-len(f.Phis(l.Header)) > maxRotatedSize {
		return false
	}
	return exitOf(f, l, lastWork(f, header.Preds[fromLatch])) == ir.NoBlock
}

// lastWork is the latch, or the only block before it if the latch does nothing.
func lastWork(f *ir.Func, latch ir.BlockID) ir.BlockID {
	if block := &f.Blocks[latch]; len(block.Code) == 1 && len(block.Preds) == 1 {
		return block.Preds[0]
	}
	return latch
}

// copyHeader leads the back edge to a copy of the header. Uses in other blocks still name the original.
func copyHeader(f *ir.Func, header ir.BlockID, twins []ir.Value) {
	latch := f.Blocks[header].Preds[fromLatch]
	b := ir.Builder{Func: f, At: f.NewBlock()}
	retarget(f, latch, header, b.At)
	for _, v := range f.Blocks[header].Code {
		in := *f.Inst(v)
		b.Pos = in.Pos
		if in.Op == ir.OpPhi {
			twins[v] = b.Raw(in.Op, in.Type, 0, 0, f.Arg(v, fromLatch))
			continue
		}
		twins[v] = b.Raw(in.Op, in.Type, in.Aux, in.Flags, f.Args(v)...)
		args := f.Args(twins[v])
		for i, a := range args {
			if f.Inst(a).Block == header {
				args[i] = twins[a]
			}
		}
	}
	f.RemovePreds(header, func(p ir.BlockID) bool { return p == latch })
	for _, s := range f.Blocks[header].Succs {
		repeatPhiOperands(f, s, header)
		f.AddEdge(b.At, s)
	}
}
