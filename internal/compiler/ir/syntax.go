package ir

import "github.com/trefoil-cl/trefoil/internal/compiler/abi"

// This file holds what the printer and the parser share. Parse describes the text form.

// attribute is a named field, written name=value, or just name for a true *bool.
// It is left out while it has its zero value.
type attribute struct {
	name  string
	field any // *bool, *int, *int64, *int16, *string, *[]byte, *Pos, choice, or a nested record
}

// choice is a field whose values have names.
type choice struct {
	field *uint8
	names []string
}

var (
	argKindNames  = []string{"value", "global", "constant", "local", "image", "sampler"}
	workItemNames = []string{"globalid", "localid", "groupid", "localsize", "subgroup"}
	inliningNames = []string{"auto", "always", "never"}
	accessNames   = []string{"none", "read", "write", "readwrite"}
	imageNames    = []string{"none", "1d", "1dbuffer", "1darray", "2d", "2darray", "3d"}
	scalarNames   = []string{"none", "signed", "unsigned", "float", "address"}
)

func (v *Variable) attributes() []attribute {
	return []attribute{{"space", choice{(*uint8)(&v.Space), spaceNames}}, {"size", &v.Size}, {"align", &v.Align},
		{"exported", &v.Exported}, {"extern", &v.Extern}, {"init", &v.Init}}
}

func (f *Func) attributes() []attribute {
	return []attribute{{"exported", &f.Exported}, {"inline", choice{(*uint8)(&f.Inlining), inliningNames}}, {"line", &f.Pos}}
}

func (s *Slot) attributes() []attribute { return []attribute{{"size", &s.Size}, {"align", &s.Align}} }

func (b *Block) attributes() []attribute {
	return []attribute{{"cold", &b.Cold}, {"unroll", &b.Unroll}}
}

func (k *Kernel) attributes() []attribute {
	return []attribute{{"x", &k.Required[0]}, {"y", &k.Required[1]}, {"z", &k.Required[2]}, {"attributes", &k.Attributes}}
}

func (c *Collective) attributes() []attribute {
	ops := make([]string, NumOps)
	for op := range NumOps {
		ops[op] = op.String()
	}
	return []attribute{{"do", choice{(*uint8)(&c.Action), actionNames}}, {"op", choice{(*uint8)(&c.Op), ops}}}
}

func argAttributes(a *abi.Arg) []attribute {
	return []attribute{{"name", &a.Name}, {"type", &a.TypeName},
		{"access", choice{(*uint8)(&a.Access), accessNames}}, {"image", choice{(*uint8)(&a.Image), imageNames}},
		{"const", &a.Const}, {"restrict", &a.Restrict}, {"volatile", &a.Volatile}, {"layout", &a.Layout}}
}

func layoutAttributes(l *abi.Layout) []attribute {
	return []attribute{{"name", &l.Name}, {"size", &l.Size}, {"align", &l.Align},
		{"scalar", choice{(*uint8)(&l.Scalar), scalarNames}}, {"len", &l.Len}, {"elem", &l.Elem},
		{"union", &l.Union}, {"field", &l.Fields}}
}

func fieldAttributes(f *abi.Field) []attribute {
	return []attribute{{"name", &f.Name}, {"offset", &f.Offset}, {"layout", &f.Layout}}
}

// instFields is the Flags, Aux and Pos of an instruction, unpacked.
type instFields struct {
	nsw, nuw, volatile, streaming, indivisible bool
	mem                                        Mem
	how                                        Collective
	aux                                        int64
	pos                                        Pos
}

func (d *instFields) attributes(op Op) []attribute {
	list := []attribute{{"nsw", &d.nsw}, {"nuw", &d.nuw}, {"volatile", &d.volatile}, {"streaming", &d.streaming}, {"indivisible", &d.indivisible}}
	switch {
	case hasMem(op):
		size := "size"
		if op == OpGather || op == OpScatter {
			size = "scale"
		}
		list = append(list, attribute{"op", choice{(*uint8)(&d.mem.Atomic), atomicNames}},
			attribute{"space", choice{(*uint8)(&d.mem.Space), spaceNames}},
			attribute{"from", choice{(*uint8)(&d.mem.From), spaceNames}},
			attribute{size, &d.mem.Size}, attribute{"align", &d.mem.Align})
	case op == OpBarrier || op == OpCollective:
		list = append(list, d.how.attributes()...)
	case op == OpIndex:
		list = append(list, attribute{"scale", &d.aux})
	case op != OpCall && op != OpShuffle:
		list = append(list, attribute{"aux", &d.aux})
	}
	return append(list, attribute{"line", &d.pos})
}

func hasMem(op Op) bool { return op >= OpLoad && op <= OpScatter && op != OpFence }

// impliedType is the type that a constant needs no prefix to have as operand i
// of v, or TVoid. It looks only at the other operands that are not constants.
func (f *Func) impliedType(m *Module, v Value, i int) Type {
	in, args := f.Inst(v), f.Args(v)
	typeOf := func(j int) Type {
		if j >= len(args) || args[j] == None || f.Op(args[j]) >= OpConst && f.Op(args[j]) <= OpUndef {
			return TVoid
		}
		return f.Type(args[j])
	}
	switch op := in.Op; {
	case op.Is(Compares), op == OpShuffle:
		return typeOf(i&1 ^ 1)
	case op == OpBranch, op == OpSelect && i == 0:
		return TBool
	case op == OpReturn:
		return f.Result
	case op == OpCall:
		if m != nil && uint64(in.Aux) < uint64(len(m.Funcs)) && i < len(m.Funcs[in.Aux].Params) {
			return m.Funcs[in.Aux].Type(m.Funcs[in.Aux].Params[i])
		}
	case op == OpCopy, (op == OpIndex || hasMem(op)) && i == 0:
		return TPtr
	case op == OpIndex:
		return TI64
	case op == OpExtract && i == 1, op == OpInsert && i == 2:
		return TI32
	case op == OpSplat, op == OpVector, op == OpInsert && i == 1:
		return in.Type.Elem()
	case op == OpPermute && i == 1:
		return in.Type.WithKind(I32)
	case op == OpPhi, op == OpAtomic, op == OpInsert, op.Is(Lanewise) && !op.Is(Converts):
		return in.Type
	}
	return TVoid
}
