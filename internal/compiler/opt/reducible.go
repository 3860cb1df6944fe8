package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// isReducible reports whether every cycle is entered through one block.
func isReducible(f *ir.Func, dom *ir.DomTree) bool {
	for i, b := range dom.Order {
		for _, s := range f.Blocks[b].Succs {
			if dom.Index(s) <= i && !dom.Dominates(s, b) {
				return false
			}
		}
	}
	return true
}

// reducer gives each cycle that has several entries one new header. Every edge
// to an entry goes there instead, a phi says which entry was meant, and a tree
// of branches leads on to it. No code is duplicated.
type reducer struct {
	f *ir.Func
	// region names the set of blocks that each block was last put in.
	region  []int32
	regions int32
}

func makeReducible(f *ir.Func, dom *ir.DomTree) {
	r := reducer{f: f, region: make([]int32, len(f.Blocks))}
	r.reduce(dom.Order)
	restoreDominance(f)
}

// restoreDominance adds the phis that new edges have made necessary.
func restoreDominance(f *ir.Func) {
	dom := ir.Dominators(f)
	reconnect(f, findUses(f, func(_ ir.Value, def, at ir.BlockID) bool { return !dom.Dominates(def, at) }), nil)
}

func (r *reducer) newRegion() int32 {
	r.regions++
	return r.regions
}

func (r *reducer) in(b ir.BlockID, region int32) bool {
	return int(b) < len(r.region) && r.region[b] == region
}

// flood moves all that b reaches within one region to another, and appends it to out in postorder.
func (r *reducer) flood(b ir.BlockID, from, to int32, forwards bool, out []ir.BlockID) []ir.BlockID {
	if !r.in(b, from) {
		return out
	}
	r.region[b] = to
	next := r.f.Blocks[b].Preds
	if forwards {
		next = r.f.Blocks[b].Succs
	}
	for _, n := range next {
		out = r.flood(n, from, to, forwards, out)
	}
	return append(out, b)
}

// reduce finds the strongly connected components among blocks, and within each
// goes on with the cycles that avoid its entries.
func (r *reducer) reduce(blocks []ir.BlockID) {
	fresh, ordered := r.newRegion(), r.newRegion()
	for _, b := range blocks {
		r.region[b] = fresh
	}
	var order []ir.BlockID
	for _, b := range blocks {
		order = r.flood(b, fresh, ordered, true, order)
	}
	for _, root := range slices.Backward(order) {
		cycle := r.newRegion()
		members := r.flood(root, ordered, cycle, false, nil)
		if len(members) < 2 {
			continue
		}
		outside := func(b ir.BlockID) bool { return !r.in(b, cycle) }
		var entries, rest []ir.BlockID
		for _, b := range members {
			if slices.ContainsFunc(r.f.Blocks[b].Preds, outside) {
				entries = append(entries, b)
			} else {
				rest = append(rest, b)
			}
		}
		if len(entries) > 1 {
			r.dispatch(entries, outside)
		}
		r.reduce(rest)
	}
}

func (r *reducer) dispatch(entries []ir.BlockID, outside func(ir.BlockID) bool) {
	f := r.f
	header := ir.Builder{Func: f, At: f.NewBlock(), Pos: f.Inst(f.Terminator(entries[0])).Pos}
	args := make([]ir.Value, 2*len(entries))
	for i, entry := range entries {
		enter := funnel(f, entry, outside)
		again := funnel(f, entry, func(p ir.BlockID) bool { return p != enter })
		retarget(f, enter, entry, header.At)
		retarget(f, again, entry, header.At)
		// The header runs on the way to other entries too, so the entry's phis stay, as copies.
		for _, phi := range f.Phis(entry) {
			undef := f.Undef(f.Type(phi))
			for k := range args {
				args[k] = undef
			}
			copy(args[2*i:], f.Args(phi))
			f.SetArgs(phi, header.Raw(ir.OpPhi, f.Type(phi), 0, 0, args...))
		}
		f.Blocks[entry].Preds = nil
	}
	for k := range args {
		args[k] = f.Int(ir.TI32, int64(k/2))
	}
	choose(header, header.Raw(ir.OpPhi, ir.TI32, 0, 0, args...), entries, 0)
}

// choose branches to entries[selector-first] by bisection.
func choose(b ir.Builder, selector ir.Value, entries []ir.BlockID, first int) {
	half := len(entries) / 2
	side := func(part []ir.BlockID, first int) ir.BlockID {
		if len(part) == 1 {
			return part[0]
		}
		inner := ir.Builder{Func: b.Func, At: b.NewBlock(), Pos: b.Pos}
		choose(inner, selector, part, first)
		return inner.At
	}
	b.Branch(b.BinaryInt(ir.OpLtU, selector, int64(first+half)), side(entries[:half], first), side(entries[half:], first+half))
}
