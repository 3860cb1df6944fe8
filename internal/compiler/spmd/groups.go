package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
)

// A sub-group is a run of the linear local id, and the narrowest gang is exactly one
// sub-group. Usually that is a run along one dimension. Where rows do not end at
// the end of a sub-group, the group is run as one long row, and the kernel
// computes its ids from the place in that row, unless it cannot tell (abi.Launch.ByRows).

// group is the shape of a work-group as the kernel sees it.
type group struct {
	size   [3]int
	ragged [3]bool
	linear bool // Facts.Local has been made one row
}

// arrangeGroups lays gangs on sub-groups, and leaves the kernel only the ids that a gang has.
func (k *kernel) arrangeGroups() {
	k.group = group{size: k.Local, ragged: k.Ragged}
	if k.SubGroup != 0 {
		k.baseLanes = k.SubGroup
		splitGroupCollectives(k.module.Funcs[0])
	} else if k.Ragged == [3]bool{} {
		return
	}
	if k.SubGroup > 1 {
		k.layLanesOnSubGroups()
	}
	for _, f := range k.module.Funcs {
		k.resolveIDs(f)
	}
}

func (k *kernel) layLanesOnSubGroups() {
	items, d := k.Local[0]*k.Local[1]*k.Local[2], abi.RowDimension(k.Local)
	if k.laneDim = d; k.ByRows {
		// The lanes that this leaves out would add the identity to totals that began with it, which changes no bit.
		k.baseLanes = min(k.SubGroup, max(ceilPowerOfTwo(k.Local[d]), 2))
		return
	}
	if k.Local[d] == items || k.Local[d]%k.SubGroup == 0 && !k.Ragged[d] {
		return
	}
	k.group.linear, k.laneDim = true, 0
	k.Local, k.Ragged = [3]int{items, 1, 1}, [3]bool{k.Ragged != [3]bool{}}
	k.SmallIDs = false // its bound on group ids goes by Local
}

// sizeAlong is the size of the group with this number, given the global size.
func (g *group) sizeAlong(b *ir.Builder, d int, number ir.Value, field func(offset int64) ir.Value) ir.Value {
	size := b.Int(ir.TI64, int64(g.size[d]))
	if !g.ragged[d] {
		return size
	}
	return b.Binary(ir.OpMinU, size, b.Binary(ir.OpSub, field(abi.LaunchGlobal+8*int64(d)), b.Binary(ir.OpMul, number, size)))
}

// trimBlock shortens a group that the end of the range cuts.
func (e *entry) trimBlock() {
	if e.Ragged == [3]bool{} {
		return
	}
	for d := range e.extent {
		e.extent[d] = e.group.sizeAlong(&e.Builder, d, e.block[d], e.field)
	}
	if x := e.extent; e.group.linear {
		one := e.Int(ir.TI64, 1)
		e.extent = [3]ir.Value{e.Binary(ir.OpMul, e.Binary(ir.OpMul, x[0], x[1]), x[2]), one, one}
	}
}

// resolveIDs computes, at the start of a function, the ids that a gang does not have.
func (k *kernel) resolveIDs(f *ir.Func) {
	code, standIns := f.Blocks[ir.Entry].Code, make([]ir.Value, len(f.Insts))
	f.Blocks[ir.Entry].Code = nil
	r := idResolver{ir.Builder{Func: f}, &k.group, int64(k.SubGroup)}
	for v := range standIns {
		if standIns[v] = ir.Value(v); f.Insts[v].Op == ir.OpWorkItem {
			standIns[v] = r.resolve(ir.WorkItem(f.Insts[v].Aux))
		}
	}
	for v := range standIns {
		for i, x := range f.Args(ir.Value(v)) {
			f.Args(ir.Value(v))[i] = standIns[x]
		}
	}
	f.Blocks[ir.Entry].Code = append(f.Blocks[ir.Entry].Code, code...)
	opt.Tidy(f)
}

type idResolver struct {
	ir.Builder
	*group
	subGroup int64
}

func (r *idResolver) own(base ir.WorkItem, d int) ir.Value {
	return r.Leaf(ir.OpWorkItem, ir.TI64, int64(base)+int64(d))
}

func (r *idResolver) field(offset int64) ir.Value { return r.Leaf(ir.OpEnv, ir.TI64, offset) }

func (r *idResolver) resolve(id ir.WorkItem) ir.Value {
	switch base, d := id.Base(), id.Dim(); {
	case base == ir.LocalSize:
		return r.localSize(d)
	case id == ir.SubGroupLane && r.subGroup == 1:
		return r.Int(ir.TI64, 0)
	case id == ir.SubGroupID:
		// Taking the lane off shows that a gang's items agree.
		return r.BinaryInt(ir.OpDivU, r.Binary(ir.OpSub, r.linearID(), r.resolve(ir.SubGroupLane)), r.subGroup)
	case base == ir.LocalID && r.linear:
		return r.localID(d)
	case base == ir.GlobalID && r.linear:
		start := r.BinaryInt(ir.OpMul, r.own(ir.GroupID, d), int64(r.size[d]))
		return r.Binary(ir.OpAdd, r.Binary(ir.OpAdd, r.field(abi.LaunchOffset+8*int64(d)), start), r.localID(d))
	}
	return r.own(id, 0)
}

func (r *idResolver) localSize(d int) ir.Value {
	return r.sizeAlong(&r.Builder, d, r.own(ir.GroupID, d), r.field)
}

func (r *idResolver) linearID() ir.Value {
	if r.linear {
		return r.own(ir.LocalID, 0)
	}
	id := r.Int(ir.TI64, 0)
	for d := 2; d >= 0; d-- {
		if r.size[d] > 1 {
			id = r.Binary(ir.OpAdd, r.Binary(ir.OpMul, id, r.localSize(d)), r.own(ir.LocalID, d))
		}
	}
	return id
}

// localID divides in 32 bits, which is much cheaper in vectors.
func (r *idResolver) localID(d int) ir.Value {
	narrow := func(x ir.Value) ir.Value { return r.Convert(ir.OpTrunc, ir.I32, x) }
	id := narrow(r.linearID())
	for before := range d {
		id = r.Binary(ir.OpDivU, id, narrow(r.localSize(before)))
	}
	return r.Convert(ir.OpZExt, ir.I64, r.Binary(ir.OpRemU, id, narrow(r.localSize(d))))
}
