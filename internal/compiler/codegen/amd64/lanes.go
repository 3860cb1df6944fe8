package amd64

// This file selects the operations that build vectors and take them apart.

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (l *lowering) rearrange(v ir.Value, o ir.Op, t ir.Type, args []ir.Value) vreg {
	if codegen.ClassOf(t) == codegen.Mask {
		return l.rearrangeMask(v, o, t, args)
	}
	lane, _ := l.IR.ConstInt(args[len(args)-1])
	switch o {
	case ir.OpSplat:
		return l.splat(t, args[0])
	case ir.OpVector:
		return l.join(t, args[0], args[1])
	case ir.OpExtract:
		if p, offset := l.loadedLane(v); p != ir.None {
			return l.at(l.loading(t, offset), p)
		}
		return l.extract(t, l.Use(args[0]), int(lane))
	case ir.OpInsert:
		return l.insert(t, args[0], args[1], int(lane))
	case ir.OpPermute:
		return l.permute(t, args[0], args[1])
	case ir.OpLookUp:
		return l.compute(vpshufb, t, args...)
	}
	return l.shuffleLanes(t, args[0], args[1], l.IR.Words(v))
}

// loadedLane returns where a scalar can be read again, if it is a load or a lane of one. Otherwise p is None.
func (l *lowering) loadedLane(v ir.Value) (p ir.Value, offset int32) {
	size := int64(l.IR.Type(v).Size())
	var lane int64
	if l.IR.Op(v) == ir.OpExtract {
		lane, _ = l.IR.ConstInt(l.IR.Arg(v, 1))
		v = l.IR.Arg(v, 0)
	}
	for step := 0; step < chainLooks && l.IR.Op(v) == ir.OpShuffle && l.IR.Words(v)[lane] != ir.AnyLane; step++ {
		from, n := int64(l.IR.Words(v)[lane]), int64(l.IR.Type(l.IR.Arg(v, 0)).Lanes())
		v, lane = l.IR.Arg(v, int(from/n)), from%n
	}
	if !l.Repeatable(v) {
		return ir.None, 0
	}
	return l.IR.Arg(v, 0), int32(lane * size)
}

// splatLoaded reads a splat straight from memory, or returns 0.
func (l *lowering) splatLoaded(t ir.Type, x ir.Value) vreg {
	p, offset := l.loadedLane(x)
	if p == ir.None {
		return 0
	}
	return l.at(inst{Op: vpbroadcast[width(t.Kind())], Size: sizeOf(t), Def: l.NewFor(t), Disp: offset}, p)
}

func (l *lowering) splat(t ir.Type, x ir.Value) vreg {
	if r := l.splatLoaded(t, x); r != 0 {
		return r
	}
	w := width(t.Kind())
	switch o := l.IR.Op(x); {
	case t.Kind().IsFloat() && (o == ir.OpLoad || o == ir.OpExtract) && l.Uses(x) == 1 && l.InLoop(x) && !l.Near(x):
		l.spread[x] = t
		return l.Use(x)
	case t.Kind().IsFloat():
		return l.compute(vpbroadcast[w], t, x)
	case l.evex:
		return l.compute(vpbroadcastR[w], t, x)
	}
	return l.apply(vpbroadcast[w], t, l.toVector(l.Use(x), t.Elem()))
}

func (l *lowering) join(t ir.Type, low, high ir.Value) vreg {
	if l.IR.Op(high) == ir.OpUndef {
		return l.Use(low)
	}
	if l.arePacked(t, low, high) {
		return l.packTwo(t, low, high)
	}
	if l.Sole(low, ir.OpTrunc) && l.Sole(high, ir.OpTrunc) && t.Kind() != ir.I8 {
		if x, y := l.IR.Arg(low, 0), l.IR.Arg(high, 0); l.IR.Type(x).Size() == t.Size() && t.Size() >= 16 {
			p, size := anyPattern(t.Size()), t.Kind().Size()
			for i := range t.Lanes() {
				p.set(i, 2*i, size)
			}
			return l.shuffle(l.Use(x), l.Use(y), p)
		}
	}
	switch half := t.Size() / 2; half {
	case 32:
		return l.computeImm(vinsert256, t, 1, low, high)
	case 16:
		return l.computeImm(vinsert128, t, 1, low, high)
	default:
		return l.compute(vpunpckl[log2(half)], t, low, high)
	}
}

// chunk returns part number i of a vector that is cut into parts of 16 or 32 bytes.
func (l *lowering) chunk(x vreg, whole, size, i int) vreg {
	if i == 0 {
		return x
	}
	in := l.start([...]op{vextract128, vextract256}[size/32], bytesOf(size), uint8(whole))
	in.Imm = int32(i)
	return l.on(in, x)
}

func (l *lowering) extract(t ir.Type, x vreg, lane int) vreg {
	switch w := width(t.Kind()); {
	case t.Kind().IsFloat() && lane == 0:
		return x
	case t == ir.TF32:
		return l.applyImm(vpshufd, t, lane, x)
	case t == ir.TF64:
		return l.apply(vpunpckh[w], t, x, x)
	case lane == 0:
		return l.apply([...]op{vmovdTo, vmovqTo}[w/3], t, x)
	default:
		return l.applyImm(vpextr[w], t, lane, x)
	}
}

func (l *lowering) insert(t ir.Type, into, x ir.Value, lane int) vreg {
	k, loaded := t.Kind(), l.Foldable(x)
	first := lane == 0 && l.IR.Op(into) == ir.OpUndef
	switch {
	case first && loaded && k.Size() >= 4:
		return l.load(bytesOf(k.Size()), l.IR.Arg(x, 0))
	case first && loaded:
		return l.splatLoaded(k.Vector(blockBytes/k.Size()), x)
	case first:
		return l.toVector(l.Use(x), t.Elem())
	case t.Size() <= 16 && (loaded || k.IsInt()):
		return l.computeImm(vpinsr[width(k)], t, lane, into, x)
	case t.Size() <= 16 && k == ir.F32:
		return l.computeImm(vinsertps, t, lane<<4, into, x)
	}
	p := anyPattern(int(sizeOf(t)))
	for i := range t.Lanes() {
		p.set(i, i, k.Size())
	}
	p.set(lane, p.size/k.Size()+lane, k.Size())
	return l.shuffle(l.Use(into), l.splat(t, x), p)
}
