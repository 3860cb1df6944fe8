package ir

import "math"

// LLVM writes the extension of a 64-bit value's low word as two shifts or as a mask, and 4*i + 1
// as 4*i | 1, and it narrows what a mask would cut. These rules bring back the arithmetic that the
// analyses of indexes understand, and that keeps all lanes one width.

func (f folder) seeksWords(t Type) bool { return t == TI64 && !f.Expand }

// foldSignedWord matches x >> n, where the low word of x is zero.
func (f folder) foldSignedWord(t Type, x Value, n uint64) Value {
	if !f.seeksWords(t) || n > 32 || !f.isHighWord(x, 2) {
		return None
	}
	return f.withBits(OpShl, f.Convert(OpSExt, I64, f.highWord(x)), 32-n)
}

// isHighWord reports whether v is plainly a word times 2^32.
func (f folder) isHighWord(v Value, depth int) bool {
	if _, factor, ok := f.scaled(v); ok {
		return uint32(factor) == 0
	}
	if op := f.Op(v); depth > 0 && (op == OpAdd || op == OpSub || op == OpOr || op == OpXor) {
		return f.isHighWord(f.arg(v, 0), depth-1) && f.isHighWord(f.arg(v, 1), depth-1)
	}
	c, ok := f.ConstBits(v)
	return ok && uint32(c) == 0
}

func (f folder) highWord(v Value) Value {
	if x, factor, ok := f.scaled(v); ok {
		return f.withBits(OpMul, f.Convert(OpTrunc, I32, x), factor>>32)
	}
	if c, ok := f.ConstBits(v); ok {
		return f.Const(TI32, c>>32)
	}
	return f.Binary(f.Op(v), f.highWord(f.arg(v, 0)), f.highWord(f.arg(v, 1)))
}

// foldUnsignedWord matches x & y, where y keeps just the low word.
func (f folder) foldUnsignedWord(t Type, x, y Value) Value {
	mask, ok := f.ConstBits(y)
	if !f.seeksWords(t) || !ok || mask > math.MaxUint32 || uint32(f.possibleBits(x)&^mask) != 0 {
		return None
	}
	return f.Convert(OpZExt, I64, f.Convert(OpTrunc, I32, x))
}

// foldLowBits matches x | y, where y is a constant below all the bits that a multiple x can have.
func (f folder) foldLowBits(t Type, x, y Value) Value {
	c, ok := f.ConstBits(y)
	if _, factor, scaled := f.scaled(x); !ok || !scaled || f.Expand || t != TI32 && t != TI64 || c >= factor&-factor {
		return None
	}
	return f.Emit(OpAdd, t, 0, NoSignedWrap|NoUnsignedWrap, x, y)
}

// foldNarrowed matches the zero extension of x, where x combines a part of a word with something else.
func (f folder) foldNarrowed(t Type, x Value) Value {
	op, k := f.Op(x), f.Type(x).Kind()
	if f.Expand || t != TI32 && t != TI64 || k != I8 && k != I16 || op != OpXor && op != OpOr && op != OpAdd && op != OpSub {
		return None
	}
	words := [...]Value{f.unary(f.arg(x, 0), OpTrunc), f.unary(f.arg(x, 1), OpTrunc)}
	if f.Type(words[0]) != TI32 && f.Type(words[1]) != TI32 {
		return None
	}
	for i, word := range words {
		if f.Type(word) != TI32 {
			words[i] = f.Convert(OpZExt, I32, f.arg(x, i))
		}
	}
	return f.Convert(OpZExt, t.Kind(), f.withBits(OpAnd, f.Binary(op, words[0], words[1]), k.Ones()))
}
