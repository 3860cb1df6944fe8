package legal

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// split emits the parts of one old instruction.
func (l *legaliser) split(v ir.Value) []ir.Value {
	in, args := &l.src.Insts[v], l.src.Args(v)
	t, width := in.Type, int(l.width[v])
	switch in.Op {
	case ir.OpBitcast:
		return l.reinterpret(l.data(args[0]), t.Kind())
	case ir.OpSplat:
		if t.Kind() == ir.Bool {
			return l.condition(args[0], t.Lanes(), width)
		}
		part, count := l.layout(t, 0)
		return l.repeated(l.splat(l.scalar(args[0]), part.Lanes()), count)
	case ir.OpExtract:
		return l.single(l.extract(args[0], l.scalar(args[1])))
	case ir.OpVector, ir.OpInsert, ir.OpShuffle, ir.OpPermute:
		return l.rearrange(v)
	case ir.OpLookUp:
		return l.lookUp(l.data(args[0]), l.data(args[1]))
	case ir.OpAny, ir.OpAll:
		return l.single(l.test(in.Op, l.asItIs(args[0], 1)))
	case ir.OpMaskBits:
		return l.single(l.maskBits(l.asItIs(args[0], 1)))
	case ir.OpLoad:
		return l.load(t, l.scalar(args[0]), accessOf(in), width)
	case ir.OpStore:
		l.store(l.scalar(args[0]), l.data(args[1]), accessOf(in))
		return nil
	case ir.OpLoadMasked, ir.OpStoreMasked:
		return l.masked(v)
	case ir.OpGather, ir.OpScatter:
		return l.indexed(v)
	case ir.OpAtomic:
		return l.single(l.atomic(v))
	}
	switch {
	case !in.Op.Is(ir.Lanewise):
		return l.single(l.copy(v))
	case !t.IsVector():
		return l.single(l.scalarOp(v))
	case l.isFlexible(v):
		return l.logic(v)
	case !in.Op.Is(ir.Converts):
		return l.lanewise(v)
	case isMask(l.src.Type(args[0])):
		return l.extendMask(in.Op, t.Kind(), args[0])
	case (in.Op == ir.OpSExt || in.Op == ir.OpZExt) && t.Kind() >= ir.I32 && l.inWords[args[0]] != nil:
		return l.convert(in.Op, t.Kind(), l.extendedWords(in.Op == ir.OpSExt, l.src.Type(args[0]).Kind(), l.inWords[args[0]]))
	case in.Op == ir.OpSExt && t.Kind() <= ir.I32 && l.src.Op(args[0]) == ir.OpTrunc && l.src.Insts[args[0]].Block == in.Block:
		// Lanes are not packed only to be unpacked.
		if wide := l.src.Arg(args[0], 0); l.src.Type(wide) == t {
			return l.extendedWords(true, l.src.Type(args[0]).Kind(), l.packed(l.data(wide)))
		}
	}
	return l.convert(in.Op, t.Kind(), l.data(args[0]))
}

// copy emits an old instruction, all of whose operands are scalars, unchanged.
func (l *legaliser) copy(old ir.Value) ir.Value {
	in := &l.src.Insts[old]
	args := make([]ir.Value, 0, 4)
	for _, a := range l.src.Args(old) {
		args = append(args, l.scalar(a))
	}
	v := l.raw(in.Op, in.Type, in.Aux, args...)
	l.Insts[v].Flags = in.Flags
	return v
}

func (l *legaliser) scalarOp(old ir.Value) ir.Value {
	in := &l.src.Insts[old]
	var args [3]ir.Value
	for i, a := range l.src.Args(old) {
		args[i] = l.scalar(a)
	}
	if in.Op != ir.OpSExt && in.Op != ir.OpZExt && l.selectable(in.Op, in.Type, args[0], args[1]) {
		return l.copy(old)
	}
	return l.op(in.Op, in.Type, args[0], args[1], args[2])
}

// lanewise splits arithmetic, a comparison or a selection of data.
func (l *legaliser) lanewise(v ir.Value) []ir.Value {
	if out := l.majority(v); out != nil {
		return out
	}
	op, args := l.src.Op(v), l.src.Args(v)
	data := l.src.Type(args[len(args)-1])
	t, count := l.layout(data, 0)
	var rows [3][]ir.Value
	for i, a := range args {
		if op == ir.OpSelect && i == 0 {
			rows[i] = l.condition(a, data.Lanes(), data.Kind().Size())
		} else {
			rows[i] = l.data(a)
		}
	}
	if op.Is(ir.Compares) {
		t = l.maskType(t)
	}
	out := l.row(count)
	for i := range out {
		var parts [3]ir.Value
		for j := range args {
			parts[j] = rows[j][i]
		}
		out[i] = l.op(op, t, parts[0], parts[1], parts[2])
	}
	return out
}
