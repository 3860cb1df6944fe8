package ir

// IsDot reports whether op is one of the dot products.
func (op Op) IsDot() bool { return op >= OpDotSS && op <= OpDotSquares }

// IsDistance reports whether op is a dot product of differences.
func (op Op) IsDistance() bool { return op == OpDotAbs || op == OpDotSquares }

// DotParts describes the parts that a dot product finds in its two words.
func (op Op) DotParts() (k Kind, xSigned, ySigned bool) {
	if op == OpDotShorts {
		return I16, true, true
	}
	return I8, op == OpDotSS, op == OpDotSS || op == OpDotUS
}

func evalDot(op Op, a, b, sum uint64) uint64 {
	k, xSigned, ySigned := op.DotParts()
	part := func(word uint64, signed bool) uint64 {
		if signed {
			return uint64(k.Signed(word))
		}
		return word & k.Ones()
	}
	for at := 0; at < I32.Bits(); at += k.Bits() {
		x, y := part(a>>at, xSigned), part(b>>at, ySigned)
		switch op {
		case OpDotAbs:
			sum += max(x, y) - min(x, y)
		case OpDotSquares:
			sum += (x - y) * (x - y)
		default:
			sum += x * y
		}
	}
	return sum & I32.Ones()
}
