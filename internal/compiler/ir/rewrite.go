package ir

// Rewrite lets replace emit other code in the place of any instruction, which it
// reports by returning true. That code may branch, if it begins with Detour.
func (f *Func) Rewrite(replace func(b *Builder, v Value) bool) {
	b := &Builder{Func: f}
	for id := range f.Blocks {
		code := f.Blocks[id].Code
		b.At, f.Blocks[id].Code = BlockID(id), make([]Value, 0, len(code))
		for _, v := range code {
			args := f.Args(v)
			for i, x := range args {
				args[i] = f.Find(x)
			}
			if b.Pos = f.Inst(v).Pos; !replace(b, v) {
				f.Append(b.At, v)
			}
		}
	}
	f.Resolve()
}

// Detour makes n blocks like the builder's unfinished one. The last takes over its successors.
func (b *Builder) Detour(n int) (first, last BlockID) {
	first = BlockID(len(b.Blocks))
	for range n {
		last = b.NewBlock()
		b.Blocks[last].Cold = b.Blocks[b.At].Cold
	}
	b.MoveSuccs(b.At, last)
	return first, last
}
