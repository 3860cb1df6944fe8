package lower

import (
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// statement lowers a statement, or an expression for its effects.
func (f *function) statement(n *ast.Node) {
	if n == nil || f.At == limbo && !n.Is(ast.Labelled) {
		return
	}
	f.locate(n.Pos)
	f.jumps = f.jumps || n.Kind == ast.Goto || n.Is(ast.Labelled) && n != f.sym.Body
	switch n.Kind {
	case ast.Block:
		f.statements(n.List)
		f.statement(n.X)
	case ast.Declare:
		f.initialise(n.Sym)
	case ast.If:
		f.either(n.X, n.Y, n.Z, f.statement)
	case ast.Loop:
		f.loop(n)
	case ast.Switch:
		f.switchStatement(n)
	case ast.Label:
		if f.placeLabel(n.Bits); n.X != nil {
			f.Blocks[f.label(n.Bits)].Unroll = int16(n.X.Bits)
		}
	case ast.Case:
		f.oldestLabel = min(f.oldestLabel, f.label(n.Bits))
		f.join(f.label(n.Bits))
	case ast.Goto:
		f.depart()
		f.goTo(n.Bits)
	case ast.Break:
		f.depart()
		f.jump(f.breakTo)
	case ast.Continue:
		f.jump(f.continueTo)
	case ast.Return:
		f.returnStatement(n.X)
	default:
		if n.Type.IsAggregate() {
			f.place(n)
		} else {
			f.value(n)
		}
	}
}

// start is the state before a statement.
type start struct {
	at, fresh ir.BlockID // fresh is the next block to be made
	since     ir.Moment
	placed    int // labels so far
}

// statements lowers a list, and declares its stretches to f.vars. A label's block is made by the first
// jump to it, so a stretch that holds the label reaches back to a statement that began before then.
// It must also hold the last jump.
func (f *function) statements(list []*ast.Node) {
	base, oldest := len(f.starts), f.oldestLabel
	for _, n := range list {
		before := start{f.At, ir.BlockID(len(f.Blocks)), f.vars.Now(), f.placed}
		f.oldestLabel = math.MaxInt32
		f.statement(n)
		oldest = min(oldest, f.oldestLabel)
		f.starts = append(f.starts, before)
		for len(f.starts) > base && f.starts[len(f.starts)-1].fresh > f.oldestLabel {
			f.starts = f.starts[:len(f.starts)-1]
		}
		if len(f.starts) > base && f.At != limbo {
			if s := f.starts[len(f.starts)-1]; s.at != f.At && s.at != limbo && f.newestAwaiting() <= s.placed {
				f.vars.Stretch(s.at, f.At, s.since)
			}
		}
	}
	f.starts, f.oldestLabel = f.starts[:base], oldest
}

type label struct {
	block  ir.BlockID // Entry until it is needed
	gotos  int        // that are still to come
	placed int        // if it was placed before them: its place among such labels, from 1
}

func (f *function) placeLabel(number uint64) {
	b := f.label(number)
	f.jump(b)
	f.warm[b], f.oldestLabel = true, min(f.oldestLabel, b)
	if l := &f.labels[number]; l.gotos == 0 {
		f.enter(b)
	} else {
		f.placed++
		f.awaiting, l.placed = append(f.awaiting, l), f.placed
		f.open(b)
	}
}

func (f *function) goTo(number uint64) {
	f.jump(f.label(number))
	l := &f.labels[number]
	if l.gotos--; l.gotos == 0 && l.placed > 0 {
		f.vars.Seal(l.block)
		f.oldestLabel = min(f.oldestLabel, l.block)
	}
}

// newestAwaiting is the place of the last label that a later goto has yet to name, or 0.
func (f *function) newestAwaiting() int {
	for ; len(f.awaiting) > 0; f.awaiting = f.awaiting[:len(f.awaiting)-1] {
		if l := f.awaiting[len(f.awaiting)-1]; l.gotos > 0 {
			return l.placed
		}
	}
	return 0
}

func (f *function) label(number uint64) ir.BlockID {
	l := &f.labels[number]
	if l.block == ir.Entry {
		l.block = f.newBlock()
	}
	return l.block
}

func (f *function) returnStatement(x *ast.Node) {
	switch {
	case x == nil || x.Type.Kind == types.Void:
		f.statement(x)
	case x.Type.IsAggregate():
		f.copy(memory(x.Type, f.Params[0], 0), f.place(x))
	default:
		f.leave(f.value(x))
	}
	f.leave()
}

func (f *function) loop(n *ast.Node) {
	testsAfter := n.Is(ast.Postfix)
	breakTo, continueTo, outer := f.breakTo, f.continueTo, f.header
	next, done, header := f.newBlock(), f.newBlock(), ir.NoBlock
	// The "do ... while (0)" of macros needs no header.
	if !testsAfter || n.X.Kind != ast.Const || n.X.Bits != 0 {
		header = f.newBlock()
		f.jump(header)
		f.warm[header] = f.warm[header] || n.Is(ast.Labelled)
		f.open(header)
		f.header, f.Blocks[header].Unroll = header, int16(n.Bits)
	}
	if !testsAfter && n.X != nil {
		body := f.newBlock()
		f.branch(n.X, body, done)
		f.enter(body)
	}
	f.breakTo, f.continueTo = done, next
	f.statement(n.Y)
	f.breakTo, f.continueTo, f.header = breakTo, continueTo, outer
	f.join(next)
	f.statement(n.Z)
	if header != ir.NoBlock {
		if f.locate(n.Pos); testsAfter {
			f.branch(n.X, header, done)
		} else {
			f.jump(header)
		}
		f.vars.Seal(header)
	}
	f.join(done)
}

func (f *function) switchStatement(n *ast.Node) {
	x, done := f.value(n.X), f.newBlock()
	fallback := done
	if n.Z != nil {
		fallback = f.label(n.Z.Bits)
	}
	f.locate(n.Pos)
	f.dispatch(x, n.List, fallback)
	breakTo := f.breakTo
	f.breakTo = done
	f.statement(n.Y)
	f.breakTo = breakTo
	f.join(done)
}

// dispatch searches sorted ranges by halves, and the last few one by one.
func (f *function) dispatch(x ir.Value, ranges []*ast.Node, fallback ir.BlockID) {
	t := f.Type(x)
	if half := len(ranges) / 2; len(ranges) > 3 && f.At != limbo {
		pivot, less := ranges[half].X, ir.OpLtU
		if pivot.Type.Kind.IsSigned() {
			less = ir.OpLtS
		}
		below, above := f.newBlock(), f.newBlock()
		f.fork(f.Binary(less, x, f.Const(t, pivot.Bits)), below, above, ir.NoBlock)
		f.enter(below)
		f.dispatch(x, ranges[:half], fallback)
		f.enter(above)
		f.dispatch(x, ranges[half:], fallback)
		return
	}
	for i := 0; i < len(ranges) && f.At != limbo; i++ {
		low, high := ranges[i].X.Bits, ranges[i].Y.Bits
		var within ir.Value
		if low == high {
			within = f.Binary(ir.OpEq, x, f.Const(t, low))
		} else {
			within = f.Binary(ir.OpLeU, f.Binary(ir.OpSub, x, f.Const(t, low)), f.Const(t, high-low))
		}
		if i == len(ranges)-1 {
			f.fork(within, f.label(ranges[i].Bits), fallback, ir.NoBlock)
			return
		}
		next := f.newBlock()
		f.fork(within, f.label(ranges[i].Bits), next, ir.NoBlock)
		f.enter(next)
	}
	f.jump(fallback)
}
