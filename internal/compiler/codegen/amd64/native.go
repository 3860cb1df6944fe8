package amd64

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

type machine struct {
	evex bool
	tuning
}

// has reports whether a row exists on this machine.
func (m machine) has(o op) bool { return o != 0 && (m.evex || rows[o].has(vex)) }

// native is a legal.Native.
func (m machine) native(o ir.Op, result, operand ir.Type) bool {
	if o.IsDot() {
		return result.IsVector() && (o == ir.OpDotShorts || o == ir.OpDotUS && m.vnni)
	}
	if !result.IsVector() && !operand.IsVector() {
		switch o {
		case ir.OpAddSatS, ir.OpAddSatU, ir.OpSubSatS, ir.OpSubSatU, ir.OpAtomic, ir.OpMulLowS, ir.OpMulLowU, ir.OpHalfToF, ir.OpFToHalf:
			return false
		case ir.OpUToF, ir.OpFToU:
			return m.evex
		}
		return true
	}
	k := result.Kind()
	switch o {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return true
	case ir.OpShl, ir.OpShrS, ir.OpShrU, ir.OpRotl:
		forms := shiftsOf(o)
		return m.has(forms.variable[width(k)]) || !operand.IsVector() && m.has(forms.constant[width(k)])
	case ir.OpNe, ir.OpLeS, ir.OpLtU, ir.OpLeU:
		return m.evex
	case ir.OpTrunc:
		return m.evex
	case ir.OpTruncSatS, ir.OpTruncSatU:
		return !m.evex && k <= ir.I16
	case ir.OpSToF, ir.OpUToF, ir.OpFToS, ir.OpFToU:
		return m.has(conversion(o, result, operand))
	case ir.OpPermute:
		return m.permutes(k)
	case ir.OpLoadMasked:
		return m.evex || k.Size() >= 4 && !m.faultyMaskedLoad
	case ir.OpStoreMasked:
		return m.evex || k.Size() >= 4 && !m.slowMaskedStore
	case ir.OpGather:
		return k.Size() >= 4 && !m.slowGather && result.Lanes() > 2
	case ir.OpScatter:
		return k.Size() >= 4 && m.evex && !m.slowGather && result.Lanes() > 2
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU, ir.OpCtz:
		return false
	}
	if family := integerOps[o]; family != nil {
		return m.has(family[width(k)])
	}
	return true
}
