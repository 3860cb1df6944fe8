package ir

// fold returns a simpler value that equals the instruction described, or None.
func (b *Builder) fold(op Op, t Type, aux int64, flags Flags, args []Value) Value {
	return None
}
