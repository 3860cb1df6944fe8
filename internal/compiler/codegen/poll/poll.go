// Package poll makes gang code watch for cancellation itself, on systems where
// nothing else can stop it.
//
// A function finds its stack's control words from the address of a slot. It reads
// the request at the head of each loop and after each call, and if that is set
// notes that it stopped and returns, as its callers then do.
package poll

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

// Insert adds the polls to a module that will run on a jit.Stack.
func Insert(m *ir.Module) {
	for _, f := range m.Funcs {
		if len(f.Blocks) > 0 {
			insert(f)
		}
	}
}

func insert(f *ir.Func) {
	f.RemoveUnreachable()
	var heads []ir.BlockID // each only jumps, after its phis or its call
	for _, loop := range ir.FindLoops(f, ir.Dominators(f)).Loops {
		f.SplitBlock(loop.Header, len(f.Phis(loop.Header)))
		heads = append(heads, loop.Header)
	}
	for b := ir.Entry; int(b) < len(f.Blocks); b++ {
		for i, v := range f.Blocks[b].Code {
			if f.Op(v) == ir.OpCall {
				f.SplitBlock(b, i+1)
				heads = append(heads, b)
				break
			}
		}
	}
	if len(heads) == 0 {
		return
	}
	body := f.SplitBlock(ir.Entry, 0)
	b := reopen(f, ir.Entry)
	control, flag := controlWords(&b), ir.Mem{Align: 4}.Aux()
	request := b.Offset(control, jit.RequestOffset)
	b.Raw(ir.OpJump, ir.TVoid, 0, 0)

	b.At = f.NewBlock()
	stop := b.At
	f.Blocks[stop].Cold = true
	b.Raw(ir.OpStore, ir.TVoid, flag, 0, b.Offset(control, jit.ReplyOffset), f.Int(ir.TI32, jit.Stopped))
	if f.Result == ir.TVoid {
		b.Return()
	} else {
		b.Return(f.Int(f.Result, 0))
	}
	for _, head := range heads {
		if head == ir.Entry {
			head = body
		}
		b = reopen(f, head)
		b.Raw(ir.OpBranch, ir.TVoid, 0, 0, b.BinaryInt(ir.OpEq, b.Raw(ir.OpLoad, ir.TI32, flag, ir.Volatile, request), 0))
		f.AddEdge(head, stop)
	}
}

// reopen takes the jump off the end of a block, and keeps its edge.
func reopen(f *ir.Func, block ir.BlockID) ir.Builder {
	jump := f.Terminator(block)
	f.Blocks[block].Code = f.Blocks[block].Code[:len(f.Blocks[block].Code)-1]
	return ir.Builder{Func: f, At: block, Pos: f.Inst(jump).Pos}
}

func controlWords(b *ir.Builder) ir.Value {
	inFrame := b.Bitcast(ir.TI64, b.NewSlot(ir.Slot{Size: 1, Align: 1}))
	return b.Bitcast(ir.TPtr, b.BinaryInt(ir.OpOr, inFrame, jit.PollMask))
}
