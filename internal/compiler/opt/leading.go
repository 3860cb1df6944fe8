package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// leadingLoop is a loop before the current one that makes several of its trips at once.
type leadingLoop struct {
	top, body, after ir.BlockID
	phis, heads      []ir.Value // of the current loop, and of this one
}

// startLeadingLoop makes one whose phis start as first says. The caller fills the body, and calls close.
// Unless ahead is None, it is how far the counter is ahead of the one to be tested.
func (w *loopWalker) startLeadingLoop(trips int, ahead ir.Value, first func(phi ir.Value) ir.Value) leadingLoop {
	f, header := w.Func, w.loop.Header
	l, test := leadingLoop{phis: f.Phis(header)}, condition(f, header)
	l.after = f.SplitEdge(f.Blocks[header].Preds[fromPreheader], header)
	l.top = f.SplitEdge(f.Blocks[l.after].Preds[0], l.after)
	l.body = f.NewBlock()

	// It runs while counter + trips - 1 < end, which is tested so that nothing wraps.
	var end ir.Value
	beforeEnd(f, f.Blocks[l.top].Preds[0], func(b *ir.Builder) {
		op, least := ir.OpMaxU, int64(0)
		if end = f.Arg(test, 1); f.Op(test) == ir.OpLtS {
			op, least = ir.OpMaxS, -1<<(f.Type(end).Kind().Bits()-1)
		}
		end = b.BinaryInt(ir.OpSub, b.BinaryInt(op, end, least+int64(trips-1)), int64(trips-1))
	})
	b := reopen(f, l.top)
	for _, phi := range l.phis {
		start := first(phi)
		l.heads = append(l.heads, b.Raw(ir.OpPhi, f.Type(start), 0, 0, start))
	}
	counter := l.heads[slices.Index(l.phis, f.Arg(test, 0))]
	if ahead != ir.None {
		counter = b.Binary(ir.OpSub, counter, b.Convert(ir.OpTrunc, f.Type(counter).Kind(), ahead))
	}
	b.Raw(ir.OpBranch, ir.TVoid, 0, 0, b.Binary(f.Op(test), counter, end))
	f.AddEdge(l.top, l.body)
	slices.Reverse(f.Blocks[l.top].Succs)
	return l
}

// close gives the loop what its phis become, and the current loop what its own start with.
func (l *leadingLoop) close(b *ir.Builder, carried, results []ir.Value) {
	b.Jump(l.top)
	for i, head := range l.heads {
		b.AppendArg(head, carried[i])
		b.Args(l.phis[i])[fromPreheader] = results[i]
	}
}

// copyTrip copies the current loop once, with these values for its phis and no way out at
// the header. It leaves the copier at the end of the latch, and returns what the phis become.
func (w *loopWalker) copyTrip(c *copier, s *source, phis []ir.Value) []ir.Value {
	header := w.loop.Header
	own, latch := w.Phis(header), w.latch()
	for i, phi := range own {
		s.values[phi] = phis[i]
	}
	if s.avoided == nil {
		s.avoided = make([]bool, len(s.blocks))
	}
	exit := w.Blocks[header].Succs[1]
	s.avoided[exit] = true
	c.region(s, w.loop.Blocks, 0)
	s.avoided[exit] = false
	carried := make([]ir.Value, len(own))
	for i, phi := range own {
		carried[i] = c.value(s, w.Arg(phi, fromLatch))
	}
	c.At = s.blocks[latch].end
	s.forget(w.loop)
	return carried
}
