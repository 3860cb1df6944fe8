package arm64

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// extended returns the operand and the extension with which an address gets the I64 index.
func (s *selector) extended(index ir.Value) (vreg, word) {
	op := s.IR.Op(index)
	if (op == ir.OpSExt || op == ir.OpZExt) && s.InLoop(index) && s.IR.Type(s.IR.Arg(index, 0)) == ir.TI32 {
		return s.arg(index, 0), uxtw | when(op == ir.OpSExt, sxtw)
	}
	return s.Use(index), uxtx
}

func (s *selector) index(base, index ir.Value, scale int64) vreg {
	if n, ok := s.IR.ConstInt(index); ok {
		return s.plus(general, s.Use(base), n*scale)
	}
	if scale <= 0 || scale&(scale-1) != 0 {
		return s.op(general, madd|is64, s.Use(index), s.Repeated(general, uint64(scale)), s.Use(base))
	}
	shift := word(log2(int(scale))) << 10
	if op := s.IR.Op(index); scale > 16 || op != ir.OpSExt && op != ir.OpZExt {
		return s.op(general, add|is64|shift, s.Use(base), s.Use(index))
	}
	r, extension := s.extended(index)
	return s.op(general, addExtended|is64|extension|shift, s.Use(base), r)
}

// addressed is an access of size bytes, with as much of the address folded in as fits.
func (s *selector) addressed(w word, size int, address ir.Value) codegen.Inst {
	in := inst(moves, w)
	in.Size = uint8(log2(size))
	for s.IR.Op(address) == ir.OpIndex && !s.Carried(address) {
		base, index, _ := s.operands(address)
		scale := s.IR.Inst(address).Aux
		if n, ok := s.IR.ConstInt(index); ok {
			offset := int64(in.Disp) + n*scale
			if offset < -256 || offset >= 256 && (offset%int64(size) != 0 || offset >= int64(size)<<12) {
				break
			}
			in.Disp, address = int32(offset), base
			continue
		}
		if in.Disp == 0 && (scale == 1 || scale == int64(size)) && s.Sole(address, ir.OpIndex) {
			r, extension := s.extended(index)
			in.Use[codegen.Base], in.Use[codegen.Index] = s.Use(base), r
			in.Imm |= int32(extension | when(scale > 1, 1<<12))
			return in
		}
		break
	}
	if s.IR.Op(address) == ir.OpSlot {
		in.Disp += s.SlotOffset(address)
	} else {
		in.Use[codegen.Base] = s.Use(address)
	}
	return in
}

// load does the work of an OpLoad, into a register of any class.
func (s *selector) load(t ir.Type, class codegen.Class, load ir.Value, how word) vreg {
	size := s.IR.Type(load).Size()
	in := s.addressed(storeOf(class, size)|how, size, s.IR.Arg(load, 0))
	in.Def = s.NewVReg(class, t.Size())
	return s.Add(in)
}

func (s *selector) store(address, x ir.Value) vreg {
	t := s.IR.Type(x)
	class, data := codegen.ClassOf(t), vreg(0)
	switch {
	case s.isInt(x, 0) && t.Size() <= 8:
		class = codegen.General
	case s.Sole(x, ir.OpExtract):
		class, data = codegen.Vector, s.toLowLane(s.arg(x, 0), t.Size(), s.laneNumber(s.IR.Arg(x, 1)))
	default:
		data = s.Use(x)
	}
	in := s.addressed(storeOf(class, t.Size())|when(data == 0, zeroD), t.Size(), address)
	in.Use[codegen.SrcA] = data
	return s.Add(in)
}

func (s *selector) atomic(v ir.Value) vreg {
	t, args := s.IR.Type(v), s.IR.Args(v)
	in := inst(swaps, width(t.Kind()))
	in.Role, in.Mode, in.Use[codegen.Base] = codegen.Early, uint8(s.IR.Inst(v).Mem().Atomic), s.Use(args[0])
	for i, a := range args[1:] {
		in.Use[i] = s.Use(a)
	}
	return s.define(t, in)
}
