package legal

// Dot products. Each expansion adds the sum last, to keep it off the long path.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// byteOnes is the word with 1 in each byte.
const byteOnes = 0x01010101

func (l *legaliser) expandDot(op ir.Op, x, y, sum ir.Value) ir.Value {
	t := l.Type(x)
	if !t.IsVector() {
		const lanes = 4
		return l.slice(l.dot(op, l.splat(x, lanes), l.splat(y, lanes), l.splat(sum, lanes)), 0, 1)
	}
	has := func(op ir.Op) bool { return l.native(op, t, t) }
	// Flipping a byte's top bit gives it the other signedness and moves it by 128, which a second product undoes.
	bias, zero := l.Int(t, 0x80*byteOnes), l.Int(t, 0)
	switch {
	case op.IsDistance():
		a, b := l.view(ir.I8, x), l.view(ir.I8, y)
		distance := l.view(ir.I32, l.sub(l.binary(ir.OpMaxU, a, b), l.binary(ir.OpMinU, a, b)))
		if op == ir.OpDotAbs {
			return l.dot(ir.OpDotUU, distance, l.Int(t, byteOnes), sum)
		}
		return l.dot(ir.OpDotUU, distance, distance, sum)
	case op == ir.OpDotUU && l.isInt(y, byteOnes) && has(ir.OpDotUS):
		return l.dot(ir.OpDotUS, x, y, sum)
	case op == ir.OpDotSS && has(ir.OpDotUS), op == ir.OpDotUS && has(ir.OpDotSS):
		other := ir.OpDotSS + ir.OpDotUS - op
		return l.sub(l.dot(other, l.xor(x, bias), y, sum), l.dot(other, bias, y, zero))
	case op == ir.OpDotUU && has(ir.OpDotUS):
		return l.sub(l.dot(ir.OpDotUS, x, l.xor(y, bias), sum), l.dot(ir.OpDotUS, x, bias, zero))
	}
	k, xSigned, ySigned := op.DotParts()
	xs, ys := l.evenAndOdd(k, xSigned, x), l.evenAndOdd(k, ySigned, y)
	if k == ir.I16 {
		return l.add(sum, l.add(l.binary(ir.OpMul, xs[0], ys[0]), l.binary(ir.OpMul, xs[1], ys[1])))
	}
	return l.add(sum, l.add(l.dot(ir.OpDotShorts, xs[0], ys[0], zero), l.dot(ir.OpDotShorts, xs[1], ys[1], zero)))
}

func (l *legaliser) dot(op ir.Op, x, y, sum ir.Value) ir.Value { return l.op(op, l.Type(x), x, y, sum) }

// evenAndOdd extends the even parts of kind k in some words, and the odd ones, to twice their width.
func (l *legaliser) evenAndOdd(k ir.Kind, signed bool, words ir.Value) [2]ir.Value {
	pairs := l.view(k+1, words)
	return [...]ir.Value{l.view(ir.I32, l.extendWithin(signed, k.Bits(), pairs)), l.view(ir.I32, l.upperHalves(signed, pairs))}
}

// shortProduct multiplies I32 lanes that are known to hold 16-bit numbers, or returns None.
// One factor must have zeros for its upper half, at no cost.
func (l *legaliser) shortProduct(x, y ir.Value) ir.Value {
	t := l.Type(x)
	if !l.slowMultiply || !l.native(ir.OpDotShorts, t, t) || !l.fits(true, 16, x) || !l.fits(true, 16, y) {
		return ir.None
	}
	isExtension := func(v ir.Value) bool {
		return l.Op(v) == ir.OpSExt && l.kind(l.Arg(v, 0)) == ir.I16 && l.Inst(v).Block == l.at
	}
	switch {
	case l.fits(false, 16, x) || l.fits(false, 16, y):
	case l.isConstant(y):
		y = l.extendWithin(false, 16, y)
	case isExtension(x):
		x = l.to(ir.OpZExt, ir.I32, l.Arg(x, 0))
	case isExtension(y):
		y = l.to(ir.OpZExt, ir.I32, l.Arg(y, 0))
	default:
		return ir.None
	}
	return l.dot(ir.OpDotShorts, x, y, l.Int(t, 0))
}
