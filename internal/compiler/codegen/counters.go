package codegen

// In a small loop without vector accesses, each pointer that advances by a constant
// costs as much as an access. It becomes a fixed base, indexed by the loop's counter.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxSharingSize is the size of loop above which the slower addresses cost more than they save.
const maxSharingSize = 32

// stepOf returns the constant that each trip adds to a phi, or 0.
func stepOf(f *ir.Func, phi ir.Value, latch int) int64 {
	next := f.Arg(phi, latch)
	if op := f.Op(next); op != ir.OpAdd && op != ir.OpIndex || f.Arg(next, 0) != phi {
		return 0
	}
	n, ok := f.ConstInt(f.Arg(next, 1))
	if !ok || n != int64(int32(n)) {
		return 0
	}
	if f.Op(next) == ir.OpIndex {
		return n * f.Inst(next).Aux
	}
	return n
}

func accessesVectors(f *ir.Func, b ir.BlockID) bool {
	return slices.ContainsFunc(f.Blocks[b].Code, func(v ir.Value) bool {
		return f.Op(v).Is(ir.Reads) && f.Type(v).IsVector() || f.Op(v).Is(ir.Writes) && len(f.Args(v)) > 1 && f.Type(f.Arg(v, 1)).IsVector()
	})
}

func (s *Selector) shareCounters() {
	f, changed := s.IR, false
	for _, l := range s.loopTree.Loops {
		header := &f.Blocks[l.Header]
		size := 0
		for _, b := range l.Blocks[:min(len(l.Blocks), maxSharingSize+1)] {
			size += len(f.Blocks[b].Code)
		}
		if l.Innermost && size <= maxSharingSize && !header.Cold && len(header.Preds) == 2 && l.Preheader(f) != ir.NoBlock &&
			!slices.ContainsFunc(l.Blocks, func(b ir.BlockID) bool { return accessesVectors(f, b) }) {
			changed = shareCounter(f, l) || changed
		}
	}
	if changed {
		f.Resolve()
	}
}

func shareCounter(f *ir.Func, l *ir.Loop) bool {
	preheader, phis := l.Preheader(f), slices.Clone(f.Phis(l.Header))
	entry := f.PredIndex(l.Header, preheader)
	latch := 1 - entry
	i := slices.IndexFunc(phis, func(v ir.Value) bool {
		return (f.Type(v) == ir.TI32 || f.Type(v) == ir.TI64) && stepOf(f, v, latch) != 0
	})
	if i < 0 {
		return false
	}
	counter, step := phis[i], stepOf(f, phis[i], latch)
	pointers := slices.DeleteFunc(phis, func(v ir.Value) bool {
		return f.Type(v) != ir.TPtr || stepOf(f, v, latch)%step != 0 || !legal.IsScale(stepOf(f, v, latch)/step)
	})
	if len(pointers) == 0 {
		return false
	}
	before := func(op ir.Op, t ir.Type, aux int64, args ...ir.Value) ir.Value {
		v := f.New(op, t, aux, args...)
		f.InsertBeforeEnd(preheader, v)
		return v
	}
	var derived []ir.Value
	first := f.Arg(counter, entry)
	n, known := f.ConstInt(first)
	if f.Type(counter) == ir.TI32 {
		// A wider twin never wraps, and its low half costs nothing.
		if first = f.Int(ir.TI64, n); !known {
			first = before(ir.OpSExt, ir.TI64, 0, f.Arg(counter, entry))
		}
		counter, derived = widenCounter(f, counter, first, latch)
	}
	for _, p := range pointers {
		scale, base := stepOf(f, p, latch)/step, f.Arg(p, entry)
		switch start := f.Inst(base); {
		case known && n == 0:
		case start.Op == ir.OpIndex && start.Aux == scale && sameNumber(f, f.Arg(base, 1), first):
			base = f.Arg(base, 0)
		default:
			base = before(ir.OpIndex, ir.TPtr, -scale, base, first)
		}
		derived = append(derived, f.New(ir.OpIndex, ir.TPtr, scale, base, counter))
		f.Replace(p, derived[len(derived)-1])
	}
	header := &f.Blocks[l.Header]
	header.Code = slices.DeleteFunc(header.Code, func(v ir.Value) bool { return f.Op(v) == ir.OpAlias })
	header.Code = slices.Insert(slices.Clip(header.Code), len(f.Phis(l.Header)), derived...)
	for _, v := range derived {
		f.Inst(v).Block = l.Header
	}
	return true
}

func sameNumber(f *ir.Func, x, y ir.Value) bool {
	return x == y || f.Op(x) == ir.OpSExt && f.Op(y) == ir.OpSExt && f.Arg(x, 0) == f.Arg(y, 0)
}

// widenCounter replaces an I32 phi by one of I64, and returns that and its truncation, which is in no block yet.
func widenCounter(f *ir.Func, narrow, first ir.Value, latch int) (wide ir.Value, truncation []ir.Value) {
	next, step := f.Arg(narrow, latch), stepOf(f, narrow, latch)
	wide = f.New(ir.OpPhi, ir.TI64, 0, first, first)
	sum := f.New(ir.OpAdd, ir.TI64, 0, wide, f.Int(ir.TI64, step))
	f.Args(wide)[latch] = sum
	putBefore := func(v, old ir.Value) {
		in := f.Inst(old)
		code := &f.Blocks[in.Block].Code
		*code = slices.Insert(slices.Clip(*code), slices.Index(*code, old), v)
		f.Inst(v).Block, f.Inst(v).Pos = in.Block, in.Pos
	}
	putBefore(wide, narrow)
	putBefore(sum, next)
	f.Inst(next).Op = ir.OpTrunc
	f.SetArgs(next, sum)
	low := f.New(ir.OpTrunc, ir.TI32, 0, wide)
	f.Replace(narrow, low)
	return wide, []ir.Value{low}
}
