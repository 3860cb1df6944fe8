package ir

import (
	"maps"
	"slices"
)

// Clone returns a copy that shares nothing with f, and numbers everything as f does.
func (f *Func) Clone() *Func {
	g := *f
	g.Params, g.Slots, g.words = slices.Clone(f.Params), slices.Clone(f.Slots), slices.Clone(f.words)
	g.Insts, g.operands, g.Blocks = slices.Clone(f.Insts), slices.Clone(f.operands), slices.Clone(f.Blocks)
	g.leaves, g.lists = maps.Clone(f.leaves), maps.Clone(f.lists)
	for hash, spans := range g.lists {
		g.lists[hash] = slices.Clip(spans)
	}
	values, edges := 0, 0
	for b := range f.Blocks {
		values += len(f.Blocks[b].Code)
		edges += len(f.Blocks[b].Preds) + len(f.Blocks[b].Succs)
	}
	code, ends := make([]Value, values), make([]BlockID, edges)
	for b := range g.Blocks {
		block := &g.Blocks[b]
		block.Code, block.Preds, block.Succs = carve(&code, block.Code), carve(&ends, block.Preds), carve(&ends, block.Succs)
	}
	return &g
}

// carve copies s into the front of arena, and takes that part off it.
func carve[T any](arena *[]T, s []T) []T {
	n := copy(*arena, s)
	part := (*arena)[:n:n]
	*arena = (*arena)[n:]
	return part
}

// Reserve makes room for n more instructions with typical operands.
func (f *Func) Reserve(n int) {
	f.Insts, f.operands = slices.Grow(f.Insts, n), slices.Grow(f.operands, 2*n)
}
