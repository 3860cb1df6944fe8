package opt

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Facts is what a launch knows about the kernel in Funcs[0]. The zero value knows nothing.
type Facts struct {
	// Params holds the bits of scalar parameters, by their number.
	Params map[int]uint64
	// Env holds I64 words of the abi.Launch, by their byte offset.
	Env map[int64]uint64
	// Words holds parts of the Constant memory that parameters point to.
	Words map[Word]uint32
	// Unaliased marks, by their number, the buffers that share no byte with
	// another argument, as if they were declared restrict.
	Unaliased []bool
	// Singles says that each work-group is one item, and has its id.
	Singles bool
	// Alone says that items will run one at a time, and SmallBuffers that no 32-bit index within a buffer is near wrapping.
	Alone, SmallBuffers bool
	// Unchecked says that no access out of bounds has to be reported.
	Unchecked bool
	// LastID, if not nil, bounds the ids as FindIntervals asks.
	LastID func(ir.WorkItem) int64
	// Ragged marks the dimensions along which the last work-group is smaller than the others.
	Ragged [3]bool
}

// Word is the four bytes at an offset from a pointer parameter.
type Word struct {
	Param  int
	Offset int64
}

// workItem returns an id, in terms of the global one if the facts allow.
func (u *unit) workItem(b *ir.Builder, id ir.WorkItem) ir.Value {
	if id.Base() == ir.LocalSize && !u.facts.Ragged[id.Dim()] {
		return u.env(b, ir.TI64, abi.LaunchLocal+8*int64(id.Dim()))
	}
	if u.facts.Singles {
		if id.Base() == ir.LocalID {
			return b.Int(ir.TI64, 0)
		}
		id = ir.GlobalID + ir.WorkItem(id.Dim())
	}
	return b.Leaf(ir.OpWorkItem, ir.TI64, int64(id))
}

func (u *unit) env(b *ir.Builder, t ir.Type, offset int64) ir.Value {
	if bits, ok := u.facts.Env[offset]; ok && t == ir.TI64 {
		return b.Const(t, bits)
	}
	return b.Leaf(ir.OpEnv, t, offset)
}

// knownLoad returns the constant that a load gives, or None.
func (u *unit) knownLoad(b *ir.Builder, t ir.Type, address ir.Value) ir.Value {
	base, offset := stripOffsets(u.Func, address)
	switch in := *u.Inst(base); {
	case in.Op == ir.OpGlobal && u.m != nil:
		return loadVariable(b, t, &u.m.Globals[in.Aux], offset)
	case in.Op == ir.OpParam && u.kernel != nil && !t.IsVector() && offset&3+int64(t.Size()) <= 4:
		if word, ok := u.facts.Words[Word{int(in.Aux), offset &^ 3}]; ok {
			return u.Const(t, uint64(word>>(8*(offset&3))))
		}
	}
	return ir.None
}

func loadVariable(b *ir.Builder, t ir.Type, g *ir.Variable, offset int64) ir.Value {
	size := int64(t.Size())
	if g.Space == ir.Local || g.Extern || offset < 0 || offset > g.Size-size {
		return ir.None
	}
	for _, p := range g.Pointers {
		if p.At == offset && t == ir.TPtr {
			return b.Offset(b.Leaf(ir.OpGlobal, ir.TPtr, int64(p.Global)), p.Addend)
		}
		if p.At < offset+size && offset < p.At+8 {
			return ir.None
		}
	}
	lanes, width := make([]uint64, t.Lanes()), t.Kind().Size()
	for i := range int(min(size, int64(len(g.Init))-offset)) {
		lanes[i/width] |= uint64(g.Init[int(offset)+i]) << (i % width * 8)
	}
	return b.ConstVector(t.Kind(), lanes)
}

func isConstantLoad(in *ir.Inst) bool {
	return in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0 && in.Mem().Space == ir.Constant
}
