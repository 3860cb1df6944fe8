package amd64

// This file selects address modes and the instructions that access memory.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxTerm bounds the factors of a displacement, so that nothing overflows.
const maxTerm = 1 << 30

// displaced returns disp + v*scale, if v is a constant and that fits an address.
func (l *lowering) displaced(disp int64, v ir.Value, scale int64) (int64, bool) {
	small := func(n int64) bool { return n > -maxTerm && n < maxTerm }
	n, ok := l.IR.ConstInt(v)
	return disp + n*scale, ok && small(n) && small(scale) && small(disp+n*scale)
}

// scaled moves a constant factor of v into an address's scale.
func (l *lowering) scaled(v ir.Value, scale int64) (ir.Value, int64) {
	if o := l.IR.Op(v); (o == ir.OpShl || o == ir.OpMul) && l.InLoop(v) {
		n, ok := l.IR.ConstInt(l.IR.Arg(v, 1))
		if ok && o == ir.OpShl && uint64(n) <= 3 {
			n = 1 << n
		} else if o == ir.OpShl {
			ok = false
		}
		if ok && legal.IsScale(n) && legal.IsScale(scale*n) {
			return l.IR.Arg(v, 0), scale * n
		}
	}
	return v, scale
}

// addressMode sets Base, Index, Scale and Disp to compute p, which takes at most
// one variable index. It reports whether that absorbed anything; if not, and p is
// the value being lowered, it has done nothing.
func (l *lowering) addressMode(in *inst, p ir.Value, root bool) bool {
	base, disp := p, int64(0)
	for step := 0; step < chainLooks && l.IR.Op(base) == ir.OpIndex && (root && step == 0 || !l.Carried(base)); step++ {
		index, scale := l.IR.Arg(base, 1), l.IR.Inst(base).Aux
		if sum, ok := l.displaced(disp, index, scale); ok {
			base, disp = l.IR.Arg(base, 0), sum
			continue
		}
		if in.Use[codegen.Index] != 0 || !legal.IsScale(scale) || !l.InLoop(base) {
			break
		}
		for range 2 {
			if l.IR.Op(index) == ir.OpAdd && l.InLoop(index) && !l.Carried(index) {
				if sum, ok := l.displaced(disp, l.IR.Arg(index, 1), scale); ok {
					index, disp = l.IR.Arg(index, 0), sum
				}
			}
			index, scale = l.scaled(index, scale)
		}
		in.Use[codegen.Index], in.Scale = l.Use(index), uint8(scale)
		base = l.IR.Arg(base, 0)
	}
	switch {
	case root && base == p:
		return false
	case l.IR.Op(base) == ir.OpSlot:
		in.Mode |= stackBased
		disp += int64(l.SlotOffset(base))
	default:
		in.Use[codegen.Base] = l.Use(base)
	}
	in.Disp += int32(disp)
	return true
}

// address makes source i of an instruction the memory at p.
func (l *lowering) address(in *inst, i int, p ir.Value) {
	l.addressMode(in, p, false)
	in.Mode |= uint8(i + 1)
	in.Fold, in.Tie = 0, in.Tie&^(1<<i)
}

// at adds an instruction whose first source is the memory at p.
func (l *lowering) at(in inst, p ir.Value, others ...vreg) vreg {
	copy(in.Use[1:], others)
	l.address(&in, 0, p)
	return l.Add(in)
}

func (l *lowering) access(v ir.Value, in *ir.Inst, args []ir.Value) vreg {
	switch t := in.Type; in.Op {
	case ir.OpLoad:
		return l.load(t, args[0])
	case ir.OpStore:
		if size := l.IR.Type(args[1]).Size(); in.Flags&ir.Streaming != 0 && size >= 16 && in.Mem().Align >= size {
			return l.at(inst{Op: vmovntps, Size: uint8(size)}, args[0], l.Use(args[1]))
		}
		return l.store(args[0], args[1])
	case ir.OpLoadMasked:
		return l.loadMasked(t, args[0], args[1])
	case ir.OpStoreMasked:
		return l.storeMasked(args[0], args[1], args[2])
	case ir.OpGather:
		return l.indexed(t, ir.None, args[0], args[1], args[2], in.Mem().Size)
	case ir.OpScatter:
		return l.indexed(l.IR.Type(args[2]), args[2], args[0], args[1], args[3], in.Mem().Size)
	case ir.OpAtomic:
		return l.atomic(v, t, in.Mem().Atomic, args)
	}
	if ir.Fence(in.Aux) != ir.FenceFull {
		return 0 // the processor keeps every other order by itself
	}
	// A locked instruction is cheaper, but only this is promised to order streaming stores.
	return l.Add(inst{Op: mfence})
}

func (l *lowering) load(t ir.Type, p ir.Value) vreg { return l.at(l.loading(t, 0), p) }

// loading starts a load from some bytes past an address.
func (l *lowering) loading(t ir.Type, offset int32) inst {
	o := vmovups
	switch size := t.Size(); {
	case codegen.ClassOf(t) == codegen.General:
		o = movzx[log2(size)]
	case size < 16:
		o = [...]op{1: vpbroadcast[1], vmovss, vmovsd}[log2(size)]
	}
	return inst{Op: o, Size: sizeOf(t), Def: l.NewFor(t), Disp: offset}
}

func (l *lowering) store(p, x ir.Value) vreg {
	if l.IR.Op(x) == ir.OpBitcast && l.InLoop(x) {
		x = l.IR.Arg(x, 0)
	}
	t := l.IR.Type(x)
	in := inst{Op: vmovupsM, Size: sizeOf(t)}
	switch n, isImm := l.immediate(x); {
	case isImm && !t.IsVector():
		return l.at(inst{Op: movImm[log2(t.Size())], Size: uint8(t.Size()), Imm: n}, p)
	case l.updated(p, x) != ir.None:
		change, forms := l.updated(p, x), updates[l.IR.Op(x)]
		if n, ok := l.immediate(change); ok {
			return l.at(inst{Op: forms.imm, Size: in.Size, Imm: n}, p)
		}
		in.Op, x = forms.reg, change
	case l.Sole(x, ir.OpExtract):
		lane, _ := l.IR.ConstInt(l.IR.Arg(x, 1))
		in, x = inst{Op: vpextr[width(t.Kind())], Size: 16, Imm: int32(lane)}, l.IR.Arg(x, 0)
		if lane == 0 && t.Size() >= 4 {
			in.Op = [...]op{vmovssM, vmovsdM}[t.Size()/8]
		}
	case codegen.ClassOf(t) == codegen.General:
		in.Op = movTo[log2(t.Size())]
	case l.narrows(x):
		in, x = l.narrowingStore(x)
	case t.Size() < 16:
		in.Op = [...]op{1: vpextr[1], vmovssM, vmovsdM}[log2(t.Size())]
	}
	return l.at(in, p, l.Use(x))
}

// updated returns y if x is what was at p, combined with y by an instruction that can do so in memory.
func (l *lowering) updated(p, x ir.Value) ir.Value {
	if o, t := l.IR.Op(x), l.IR.Type(x); updates[o].reg != 0 && (t == ir.TI32 || t == ir.TI64) && l.Sole(x, o) {
		args := l.IR.Args(x)
		for i, old := range args {
			if (i == 0 || o.Is(ir.Commutative)) && l.Foldable(old) && l.IR.Arg(old, 0) == p {
				return args[1-i]
			}
		}
	}
	return ir.None
}

// narrows reports whether x truncates a whole register for a store alone.
func (l *lowering) narrows(x ir.Value) bool {
	return l.evex && l.Sole(x, ir.OpTrunc) && l.IR.Type(l.IR.Arg(x, 0)).Size() >= 16
}

func (l *lowering) narrowingStore(x ir.Value) (inst, ir.Value) {
	broad := l.IR.Arg(x, 0)
	t := l.IR.Type(broad)
	return inst{Op: vpmov[width(l.IR.Type(x).Kind())][width(t.Kind())], Size: sizeOf(t)}, broad
}

// guard returns a mask whose garbage lanes are false, for an instruction that works on all of a register.
func (l *lowering) guard(mask ir.Value, bytes int) vreg {
	t := l.IR.Type(mask)
	switch {
	case bytes >= 16:
		return l.Use(mask)
	case l.evex:
		return l.apply(kand[1], t, l.Use(mask), l.Repeated(t, 1))
	}
	return l.apply(vpand[2], bytesOf(16), l.Use(mask), l.Lanes(ir.I64.Vector(2), []uint64{1<<64 - 1, 0}))
}

func (l *lowering) loadMasked(t ir.Type, p, mask ir.Value) vreg {
	guard := l.guard(mask, t.Size())
	if l.evex {
		in := l.start(vmovdqu[width(t.Kind())], t, sizeOf(t))
		in.Mode, in.Use[codegen.Guard] = zeroes, guard
		return l.at(in, p)
	}
	in := l.start(vmaskmov[width(t.Kind())], t, sizeOf(t))
	l.address(&in, codegen.SrcB, p)
	return l.on(in, guard)
}

func (l *lowering) storeMasked(p, x, mask ir.Value) vreg {
	t := l.IR.Type(x)
	if !l.evex {
		return l.at(inst{Op: vmaskmovM[width(t.Kind())], Size: sizeOf(t)}, p, l.guard(mask, t.Size()), l.Use(x))
	}
	in := inst{Op: vmovdquM[width(t.Kind())], Size: sizeOf(t)}
	if l.narrows(x) {
		in, x = l.narrowingStore(x)
	}
	in.Use[codegen.Guard] = l.guard(mask, l.IR.Type(x).Size())
	return l.at(in, p, l.Use(x))
}

// indexed is a gather, or a scatter of data. With four lanes or more, it fills its registers.
func (l *lowering) indexed(t ir.Type, data, base, index, mask ir.Value, scale int64) vreg {
	indices := l.IR.Type(index)
	in := inst{Size: max(sizeOf(t), sizeOf(indices)), Role: codegen.Early, Scale: uint8(scale)}
	family := &vscatter
	if data != ir.None {
		in.Use[codegen.SrcB] = l.Use(data)
	} else if in.Def, family = l.NewFor(t), &vgather; !l.evex {
		family = &vgatherVEX
	}
	in.Op = family[indices.Kind().Size()/8][t.Kind().Size()/8]
	in.Temp, in.Use[codegen.Index] = l.NewFor(l.IR.Type(mask)), l.Use(index)
	if !l.isConst(mask, -1) {
		in.Use[codegen.Guard] = l.Use(mask)
	}
	l.address(&in, 0, base)
	return l.Add(in)
}

func (l *lowering) atomic(v ir.Value, t ir.Type, kind ir.AtomicOp, args []ir.Value) vreg {
	in := inst{Op: xchg, Size: sizeOf(t), Def: l.NewFor(t), Tie: 1 << codegen.SrcB}
	switch {
	case kind == ir.AtomicCmpXchg:
		in.Op, in.Tie, in.Clobbers, in.Imm, in.Use[codegen.SrcC] = cmpxchg, 0, 1<<rax, int32(rax), l.Use(args[2])
	case kind == ir.AtomicAdd && l.Uses(v) == 0:
		in.Op, in.Tie, in.Def = lockAdd, 0, 0
	case kind == ir.AtomicAdd:
		in.Op = xadd
	}
	return l.at(in, args[0], l.Use(args[1]))
}
