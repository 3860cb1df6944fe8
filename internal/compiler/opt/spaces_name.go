package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// NameSpaces turns the generic pointers that have one space into ordinary ones, in
// a module whose kernel is Funcs[0]. It removes unused arithmetic, but neither moves nor removes an access.
func NameSpaces(m *ir.Module) {
	s := findSpaces(m)
	for fn, f := range m.Funcs {
		if len(f.Blocks) == 0 {
			continue
		}
		s.shedTags(fn)
		f.Rewrite(func(b *ir.Builder, v ir.Value) bool { return s.nameSpace(fn, b, v) })
		removeDeadArithmetic(f)
	}
}

// shedTags moves each conversion to a generic pointer from where the pointer is made to where it is used.
func (s *spaceFlow) shedTags(fn int) {
	f := s.m.Funcs[fn]
	tagged := map[ir.Value]ir.Value{}
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			for i := range f.Args(v) {
				x := f.Arg(v, i)
				if !s.sheds(s.node(fn, x)) {
					continue
				}
				switch plain, cast := s.sheds(s.receiver(fn, v, i)), f.Op(x) == ir.OpToGeneric; {
				case plain && cast:
					f.Args(v)[i] = f.Arg(x, 0)
				case !plain && !cast:
					if tagged[x] == ir.None {
						tagged[x] = f.New(ir.OpToGeneric, ir.TPtr, int64(s.sets[s.node(fn, x)].First()), x)
					}
					f.Args(v)[i] = tagged[x]
				}
			}
		}
	}
	if len(tagged) == 0 {
		return
	}
	r := rebuilder{Builder: ir.Builder{Func: f}}
	for b := range ir.BlockID(len(f.Blocks)) {
		var made []ir.Value // since the last instruction that is no phi
		if b == ir.Entry {
			made = append(made, f.Params...)
		}
		for _, v := range r.open(b) {
			if f.Op(v) != ir.OpPhi {
				for _, x := range made {
					if tagged[x] != ir.None {
						r.keep(tagged[x])
					}
				}
				made = made[:0]
			}
			r.keep(v)
			made = append(made, v)
		}
	}
}

// named returns the ordinary pointer that a generic one stands for. The space is Generic if that is not known.
func (s *spaceFlow) named(fn int, p ir.Value) (ir.Value, ir.Space) {
	switch f := s.m.Funcs[fn]; {
	case f.Op(p) == ir.OpToGeneric:
		return f.Find(f.Arg(p, 0)), ir.Space(f.Inst(p).Aux)
	case s.ofAccess(fn, p) == ir.Global.Set():
		return p, ir.Global
	}
	return p, ir.Generic
}

// nameSpace rewrites a use of generic pointers whose space is known.
func (s *spaceFlow) nameSpace(fn int, b *ir.Builder, v ir.Value) (replaced bool) {
	in, args := *b.Inst(v), b.Args(v)
	with := ir.None
	switch {
	case in.Op == ir.OpFromGeneric:
		if p, space := s.named(fn, args[0]); space == ir.Space(in.Aux) {
			with = p
		} else if space != ir.Generic {
			with = args[0]
		}
	case in.Op == ir.OpInSpace:
		if _, space := s.named(fn, args[0]); space != ir.Generic {
			with = b.Const(ir.TBool, ir.Eval(ir.OpEq, ir.Bool, ir.I64, uint64(space), uint64(in.Aux), 0))
		}
	case in.Op != ir.OpToGeneric && in.IsGeneric():
		return s.nameAccess(fn, b, v)
	case in.Op.Is(ir.Compares):
		if x, y, ok := alikeWithoutTags(b.Func, args[0], args[1]); ok {
			with = b.Binary(in.Op, x, y)
		}
	case in.Op == ir.OpSub && b.Op(args[0]) == ir.OpBitcast && b.Op(args[1]) == ir.OpBitcast:
		if x, y, ok := alikeWithoutTags(b.Func, b.Find(b.Arg(args[0], 0)), b.Find(b.Arg(args[1], 0))); ok {
			with = b.Binary(ir.OpSub, b.Bitcast(ir.TI64, x), b.Bitcast(ir.TI64, y))
		}
	}
	if with != ir.None {
		b.Replace(v, with)
	}
	return with != ir.None
}

func (s *spaceFlow) nameAccess(fn int, b *ir.Builder, v ir.Value) bool {
	in, args := *b.Inst(v), append([]ir.Value(nil), b.Args(v)...)
	m := in.Mem()
	for i, space := range []*ir.Space{&m.Space, &m.From} {
		if *space == ir.Generic {
			args[i], *space = s.named(fn, args[i])
		}
	}
	in.Aux = m.Aux()
	if result := b.Access(in, args); in.Type != ir.TVoid {
		b.Replace(v, result)
	}
	return true
}

// alikeWithoutTags returns the pointers within two generic ones of one space, of which the second may be null.
func alikeWithoutTags(f *ir.Func, x, y ir.Value) (_, _ ir.Value, ok bool) {
	if f.Op(x) != ir.OpToGeneric {
		return x, y, false
	}
	if bits, constant := f.ConstBits(y); constant {
		return f.Find(f.Arg(x, 0)), y, bits == 0
	}
	if f.Op(y) != ir.OpToGeneric {
		return x, y, false
	}
	return f.Find(f.Arg(x, 0)), f.Find(f.Arg(y, 0)), f.Inst(x).Aux == f.Inst(y).Aux
}
