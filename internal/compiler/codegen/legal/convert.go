package legal

// Conversions of whole rows, whose number of registers changes.

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// convert converts a row, in steps whose operand and result both fit a register.
func (l *legaliser) convert(op ir.Op, to ir.Kind, row []ir.Value) []ir.Value {
	from, n := l.kind(row[0]), l.lanesIn(row)
	if from == to {
		return row
	}
	if op == ir.OpTrunc && l.saturates(to, n) {
		for _, saturation := range [...]ir.Op{ir.OpTruncSatS, ir.OpTruncSatU} {
			if inner := l.unclamped(saturation == ir.OpTruncSatS, to, row); inner != nil {
				return l.narrow(saturation, to, inner)
			}
		}
	}
	step := l.lanesPerPart(n, max(from.Size(), to.Size()))
	direct := l.native(op, to.Vector(step), from.Vector(step))
	switch {
	case op == ir.OpTrunc && n > step && (from == ir.I64 || !direct):
		return l.convert(op, to, l.lowHalves(l.packed(row)))
	case (op == ir.OpSExt || op == ir.OpZExt) && !direct && to > from+1:
		return l.convert(op, to, l.convert(op, from+1, row))
	case (op == ir.OpSToF || op == ir.OpUToF) && !direct && from == ir.I64 && n > step &&
		!slices.ContainsFunc(row, func(v ir.Value) bool { return !l.fits(false, 31, v) }):
		return l.convert(ir.OpSToF, to, l.convert(ir.OpTrunc, ir.I32, row))
	}
	out := l.row(n / step)
	for i := range out {
		out[i] = l.to(op, to, l.piece(row, i, step))
	}
	return l.packed(out)
}

// lowHalves truncates integer lanes to half their width, two registers at a time.
func (l *legaliser) lowHalves(row []ir.Value) []ir.Value {
	row = l.reinterpret(row, l.kind(row[0])-1)
	out := l.row(len(row) / 2)
	for i := range out {
		out[i] = l.shuffleBy(row[2*i], row[2*i+1], l.Type(row[0]).Lanes(), func(lane int) int { return 2 * lane })
	}
	return out
}

// saturates reports whether the target narrows that many lanes to a kind with saturation.
func (l *legaliser) saturates(to ir.Kind, lanes int) bool {
	has := func(op ir.Op, k ir.Kind) bool { return l.native(op, k.Vector(lanes), (k + 1).Vector(lanes)) }
	return lanes > 1 && to <= ir.I16 && has(ir.OpTruncSatS, ir.I16) && has(ir.OpTruncSatS, to) && has(ir.OpTruncSatU, to)
}

// unclamped returns a row whose saturation to a kind equals the truncation of the one given, or nil.
func (l *legaliser) unclamped(signed bool, to ir.Kind, row []ir.Value) []ir.Value {
	low, high := int64(0), int64(to.Ones())
	if signed {
		low, high = ^largest(to), largest(to)
	}
	out := l.row(len(row))
	for i, v := range row {
		above, below := false, false
		// An I64 is truncated before anything saturates, so its clamps stay.
		for l.kind(v) != ir.I64 {
			if op := l.Op(v); op == ir.OpMaxS && l.isInt(l.Arg(v, 1), low) {
				above = true
			} else if (op == ir.OpMinS || op == ir.OpMinU && l.isNatural(l.Arg(v, 0))) && l.isInt(l.Arg(v, 1), high) {
				below = true
			} else {
				break
			}
			v = l.Arg(v, 0)
		}
		clamped := below && (above || l.isNatural(v))
		if out[i] = v; !clamped && !l.fits(signed, to.Bits(), v) {
			return nil
		}
	}
	return out
}

// narrow saturates a row to a kind. Lanes of I64 must be in range already.
func (l *legaliser) narrow(op ir.Op, to ir.Kind, row []ir.Value) []ir.Value {
	if l.kind(row[0]) == ir.I64 {
		row = l.convert(ir.OpTrunc, ir.I32, row)
	}
	if l.kind(row[0]) > to+1 {
		row = l.convert(ir.OpTruncSatS, to+1, row)
	}
	return l.convert(op, to, row)
}
