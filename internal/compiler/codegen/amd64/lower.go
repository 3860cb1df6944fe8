package amd64

// Selection lowers each value by its type: scalar.go for general registers,
// conditions.go for the flags, vector.go and float.go for lanes, masks.go for
// comparisons and selects of lanes, lanes.go, shuffle.go, bytes.go and pack.go for
// rearranging them, and memory.go. This file holds what they share.
//
// The bits of a register above its value are garbage, except that a Bool is 0 or
// 1 in all of the low 32. So truncation and most bitcasts cost nothing.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

type (
	vreg = codegen.VReg
	inst = codegen.Inst
)

// chainLooks bounds how many instructions one pattern looks through, which keeps selection linear.
const chainLooks = 6

type lowering struct {
	*codegen.Selector
	evex, hasPopcount bool
	// spread has the scalars that are made as a splat in the first place, and its type.
	spread map[ir.Value]ir.Type
	counts map[ir.Value]wordCount
}

// width indexes a bySize.
func width(k ir.Kind) int { return log2(max(k.Size(), 1)) }

// sizeOf is the size of the instructions that work on a type.
func sizeOf(t ir.Type) uint8 {
	switch codegen.ClassOf(t) {
	case codegen.Vector:
		return uint8(max(t.Size(), 16))
	case codegen.Mask:
		return 8
	}
	return uint8(max(t.Size(), 4))
}

// bytesOf is a vector type of a size.
func bytesOf(size int) ir.Type { return ir.I8.Vector(size) }

// Lower implements codegen.Backend.
func (l *lowering) Lower(v ir.Value) vreg {
	if len(l.counts) > 0 && l.counts[v].uses > 0 {
		return l.lowerCount(v)
	}
	if len(l.spread) == 0 || l.spread[v] == ir.TVoid {
		return l.lower(v)
	}
	t := l.spread[v]
	delete(l.spread, v)
	if r := l.splatLoaded(t, v); r != 0 {
		return r
	}
	return l.apply(vpbroadcast[width(t.Kind())], t, l.lower(v))
}

func (l *lowering) lower(v ir.Value) vreg {
	in, args := l.IR.Inst(v), l.IR.Args(v)
	switch o, t := in.Op, in.Type; {
	case o == ir.OpBranch:
		l.Add(inst{Role: codegen.Branch, Imm: int32(l.condition(args[0]))})
		return 0
	case o == ir.OpReturn:
		last := inst{Op: ret, Role: codegen.Return}
		if len(args) > 0 {
			last.Use[0] = l.Use(args[0])
		}
		return l.Add(last)
	case o.Is(ir.Reads | ir.Writes):
		return l.access(v, in, args)
	case o == ir.OpPrefetch:
		return l.at(inst{Op: prefetch[in.Aux]}, args[0])
	case o == ir.OpBitcast:
		return l.bitcast(t, args[0])
	case o >= ir.OpSplat && o <= ir.OpPermute:
		return l.rearrange(v, o, t, args)
	case o == ir.OpSelect && codegen.ClassOf(t) != codegen.General:
		return l.blend(t, args[0], args[1], args[2])
	case o.Is(ir.Compares) && t.IsVector():
		return l.compareLanes(v, 0, false)
	case codegen.ClassOf(t) == codegen.Mask:
		return l.maskLogic(o, t, args[0], args[1])
	case o >= ir.OpFAdd && o <= ir.OpRsqrtApprox:
		return l.float(o, t, args)
	case o >= ir.OpFExt && o <= ir.OpFToHalf:
		return l.convert(o, t, args[0])
	case t.IsVector():
		return l.vector(v, o, t, args)
	default:
		return l.scalar(v, o, t, args)
	}
}

// start begins an instruction with a result of type t, if that is not void, and
// with the freedoms that its row gives the allocator.
func (l *lowering) start(o op, t ir.Type, size uint8) inst {
	in, r := inst{Op: o, Size: size}, &rows[o]
	rm := r.rm
	if t != ir.TVoid {
		in.Def = l.NewFor(t)
		if r.has(inPlace) {
			in.Tie = 1
		} else {
			rm--
		}
	}
	if rm >= 0 && !r.has(regOnly|memOnly) {
		in.Fold = 1 << rm
	}
	if in.Fold &^= in.Tie; r.has(commutes) {
		in.Tie, in.Fold = in.Tie*3, min(in.Fold, 1)*3
	}
	return in
}

// on completes an instruction whose sources are registers.
func (l *lowering) on(in inst, sources ...vreg) vreg {
	copy(in.Use[:], sources)
	return l.Add(in)
}

// apply adds an instruction that has the size of its result.
func (l *lowering) apply(o op, t ir.Type, sources ...vreg) vreg {
	return l.on(l.start(o, t, sizeOf(t)), sources...)
}

func (l *lowering) applyImm(o op, t ir.Type, imm int, sources ...vreg) vreg {
	in := l.start(o, t, sizeOf(t))
	in.Imm = int32(imm)
	return l.on(in, sources...)
}

// fill sets the sources of an instruction, reading one straight from memory if it can. It skips None.
func (l *lowering) fill(in *inst, sources ...ir.Value) {
	for i := len(sources) - 1; i >= 0; i-- {
		if v := sources[i]; v != ir.None && (in.Fold>>i&1 == 0 || !l.foldLoad(in, i, v)) {
			in.Use[i] = l.Use(v)
		}
	}
}

// of completes an instruction whose sources are values.
func (l *lowering) of(in inst, sources ...ir.Value) vreg {
	l.fill(&in, sources...)
	return l.Add(in)
}

// compute is apply for values.
func (l *lowering) compute(o op, t ir.Type, sources ...ir.Value) vreg {
	return l.of(l.start(o, t, sizeOf(t)), sources...)
}

func (l *lowering) computeImm(o op, t ir.Type, imm int, sources ...ir.Value) vreg {
	in := l.start(o, t, sizeOf(t))
	in.Imm = int32(imm)
	return l.of(in, sources...)
}

func (l *lowering) foldLoad(in *inst, i int, v ir.Value) bool {
	r := &rows[in.Op]
	size, spread := r.operands[r.rm].size(in.Size), uint8(0)
	for l.Sole(v, ir.OpBitcast) {
		v = l.IR.Arg(v, 0)
	}
	if l.evex && r.has(spreads) && l.Sole(v, ir.OpSplat) {
		v, size, spread = l.IR.Arg(v, 0), r.element(), broadcasts
	}
	if !l.Foldable(v) || l.IR.Type(v).Size() != size {
		return false
	}
	l.address(in, i, l.IR.Arg(v, 0))
	in.Mode |= spread
	return true
}

// isConst reports whether every lane of v is n.
func (l *lowering) isConst(v ir.Value, n int64) bool {
	pattern, ok := l.IR.ConstBits(v)
	return ok && pattern == uint64(n)&l.IR.Type(v).Kind().Ones()
}

// immediate returns v if it is a constant that fits an instruction.
func (l *lowering) immediate(v ir.Value) (int32, bool) {
	n, ok := l.IR.ConstInt(v)
	if l.IR.Type(v) == ir.TBool {
		n &= 1
	}
	return int32(n), ok && n == int64(int32(n))
}

// inverted returns x if v flips all bits of x, and otherwise None.
func (l *lowering) inverted(v ir.Value) ir.Value {
	if l.IR.Op(v) == ir.OpXor && l.InLoop(v) {
		if x, y := l.constantLast(l.IR.Args(v)); l.isConst(y, -1) {
			return x
		}
	}
	return ir.None
}

// cleared returns x and y if a & b is ^x & y, and otherwise None for x.
func (l *lowering) cleared(a, b ir.Value) (x, y ir.Value) {
	if x := l.inverted(a); x != ir.None {
		return x, b
	}
	return l.inverted(b), a
}

// constantLast orders the operands of a commutative operation.
func (l *lowering) constantLast(args []ir.Value) (x, y ir.Value) {
	if l.IR.Op(args[0]) == ir.OpConst {
		return args[1], args[0]
	}
	return args[0], args[1]
}

func (l *lowering) bitcast(t ir.Type, x ir.Value) vreg {
	from := l.IR.Type(x)
	switch quad := bit(t.Size() == 8); {
	case codegen.ClassOf(t) == codegen.ClassOf(from):
		return l.Use(x)
	case l.Foldable(x):
		return l.load(t, l.IR.Arg(x, 0))
	case codegen.ClassOf(t) == codegen.General:
		return l.apply([...]op{vmovdTo, vmovqTo}[quad], t, l.Use(x))
	}
	return l.toVector(l.Use(x), from)
}

// toVector returns a vector register whose first lane is the scalar x.
func (l *lowering) toVector(x vreg, t ir.Type) vreg {
	if codegen.ClassOf(t) == codegen.Vector {
		return x
	}
	return l.apply([...]op{vmovd, vmovq}[bit(t.Size() == 8)], bytesOf(16), x)
}
