package ir

// foldIndex brings an address to the form Index(Index(base, i, scale), constant, 1),
// so that neighbouring accesses share all but a displacement.
func (f folder) foldIndex(base, index Value, scale int64) Value {
	root, offset, displaced := f.withConst(base, OpIndex)
	if displaced {
		offset *= uint64(f.Inst(base).Aux)
	}
	n, constant := f.ConstInt(index)
	switch {
	case scale == 0 || constant && n == 0:
		return base
	case displaced && constant:
		return f.Offset(root, int64(offset)+n*scale)
	case displaced:
		return f.Offset(f.Index(root, index, scale), int64(offset))
	case constant && scale != 1:
		return f.Offset(base, n*scale)
	}
	// Arithmetic inside an extension can move out of it only if it does not wrap.
	ext, inner := f.Op(index), f.extended(index)
	switch flags := f.Inst(inner).Flags; {
	case inner == None:
		ext, inner = OpZExt, index
	case ext == OpSExt && flags&NoSignedWrap == 0, ext == OpZExt && flags&NoUnsignedWrap == 0:
		return None
	}
	widen := func(c uint64) int64 { return int64(Eval(ext, I64, f.Type(inner).Kind(), c, 0, 0)) }
	// Without a huge constant the rest would wrap when it is scaled, and fail a check of its bounds.
	if x, c, ok := f.withConst(inner, OpAdd); ok && widen(c) > -1<<32 && widen(c) < 1<<32 {
		return f.Offset(f.Index(base, f.Convert(ext, I64, x), scale), widen(c)*scale)
	}
	if x, c, ok := f.scaled(inner); ok {
		return f.Index(base, f.Convert(ext, I64, x), widen(c)*scale)
	}
	return None
}
