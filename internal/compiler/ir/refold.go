package ir

// Refold returns a simpler value that equals the pure instruction v, or None.
// It may append instructions that the value needs.
func (b *Builder) Refold(v Value) Value {
	in := &b.Insts[v]
	return b.fold(in.Op, in.Type, in.Aux, in.Flags, b.Args(v))
}
