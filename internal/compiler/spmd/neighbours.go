package spmd

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// An item that reads the fields of a struct, or a few elements in a row, would
// cost a gather for each. Such accesses are found here, to be made together.

// accessGroup is scalar loads, or stores, of one size at constant distances from
// each other, which may all be made at the first load or at the last store.
type accessGroup struct {
	origin  origin
	object  ir.Value // see objectOf
	space   ir.Space
	size    int64
	stores  bool
	members []member // by rising offset, once the group is closed
	last    ir.Value
}

func (g *accessGroup) overlaps(offset, size int64) bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.offset < offset+size && offset < m.offset+g.size })
}

type member struct {
	v      ir.Value
	offset int64
}

// origin is an address less its constant offset: base + scale * the sum of the terms.
type origin struct {
	base      ir.Value
	terms     [maxTerms]multiple // by rising value, and then zeros
	extension ir.Op
	scale     int64
}

type multiple struct {
	x     ir.Value
	times int64
}

// Limits on the search.
const (
	maxOpenGroups = 16
	maxMembers    = 64
	maxTerms      = 8
	maxTermDepth  = 12
)

func (g *graph) originOf(p ir.Value, smallBuffers bool) (origin, int64) {
	var offset int64
	for g.Op(p) == ir.OpIndex {
		o, index := origin{base: g.Arg(p, 0), scale: g.Inst(p).Aux}, g.Arg(p, 1)
		if c, ok := g.ConstInt(index); ok {
			p, offset = o.base, offset+c*o.scale
			continue
		}
		if op := g.Op(index); op == ir.OpSExt || op == ir.OpZExt {
			index, o.extension = g.Arg(index, 0), op
		}
		// Of a long sum only the last step is taken apart.
		t := g.Type(index)
		for depth := maxTermDepth; depth > 0 && (t == ir.TI64 || t == ir.TI32 && smallBuffers); depth /= maxTermDepth {
			var room [maxTerms + maxTermDepth + 1]multiple
			terms, c := g.splitSum(multiple{index, 1}, depth, room[:0])
			if c = t.Kind().Signed(uint64(c)); len(terms) <= maxTerms && magnitude(c) < SmallLimit {
				slices.SortStableFunc(terms, func(a, b multiple) int { return cmp.Compare(a.x, b.x) })
				copy(o.terms[:], terms)
				return o, offset + c*o.scale
			}
		}
		o.terms[0] = multiple{index, 1}
		return o, offset
	}
	return origin{base: p}, offset
}

// splitSum appends the terms of an integer, and returns them with its constant part.
func (g *graph) splitSum(m multiple, depth int, terms []multiple) ([]multiple, int64) {
	if c, ok := g.ConstInt(m.x); ok {
		return terms, c * m.times
	}
	if op := g.Op(m.x); depth > 0 && len(terms) <= maxTerms && op.Arity() == 2 {
		x, y := g.Arg(m.x, 0), g.Arg(m.x, 1)
		switch c, constant := g.ConstInt(y); {
		case op == ir.OpMul && constant:
			return g.splitSum(multiple{x, m.times * c}, depth-1, terms)
		case op == ir.OpShl && constant:
			return g.splitSum(multiple{x, m.times << (c & 63)}, depth-1, terms)
		case op == ir.OpAdd || op == ir.OpSub || op == ir.OpOr && constant && g.addsLowBits(x, c):
			terms, left := g.splitSum(multiple{x, m.times}, depth-1, terms)
			if op == ir.OpSub {
				m.times = -m.times
			}
			terms, right := g.splitSum(multiple{y, m.times}, depth-1, terms)
			return terms, left + right
		}
	}
	return append(terms, m), 0
}

// exclusiveParams marks, for each argument of the kernel if f is a part of that, whether no other shares a byte with it.
func (k *kernel) exclusiveParams(f *ir.Func) []bool {
	if slices.Contains(k.module.Funcs[1:], f) || len(k.module.Kernels) == 0 {
		return nil
	}
	exclusive := make([]bool, len(k.module.Kernels[0].Args))
	for i, arg := range k.module.Kernels[0].Args {
		exclusive[i] = arg.Restrict || i < len(k.Unaliased) && k.Unaliased[i]
	}
	return exclusive
}

// objectOf returns the variable or unaliased argument that an address is plainly within, or None.
func (g *graph) objectOf(p ir.Value, exclusive []bool) ir.Value {
	for range searchDepth {
		switch in := g.Inst(p); {
		case in.Op == ir.OpIndex:
			p = g.Arg(p, 0)
		case in.Op == ir.OpGlobal, in.Op == ir.OpParam && int(in.Aux) < len(exclusive) && exclusive[in.Aux]:
			return p
		default:
			return ir.None
		}
	}
	return ir.None
}

func (g *graph) groupAccesses(smallBuffers bool, exclusive []bool) {
	g.groups = map[ir.Value]*accessGroup{}
	var open []*accessGroup
	for _, b := range g.order {
		open = open[:0]
		for _, v := range g.Blocks[b].Code {
			if g.Op(v).Is(ir.Reads | ir.Writes) {
				open = g.addAccess(open, v, smallBuffers, exclusive)
			}
		}
	}
}

// addAccess closes the groups whose members may not move past v, and adds v to a group.
func (g *graph) addAccess(open []*accessGroup, v ir.Value, smallBuffers bool, exclusive []bool) []*accessGroup {
	in := g.Inst(v)
	if in.Op != ir.OpLoad && in.Op != ir.OpStore || in.Flags&ir.Volatile != 0 {
		return open[:0]
	}
	t, stores, space := in.Type, in.Op == ir.OpStore, in.Mem().Space
	if space == ir.Private {
		return open
	}
	if stores {
		t = g.Type(g.Arg(v, 1))
	}
	o, offset := g.originOf(g.Arg(v, 0), smallBuffers)
	size, object := int64(t.Size()), g.objectOf(o.base, exclusive)
	var joined *accessGroup
	open = slices.DeleteFunc(open, func(group *accessGroup) bool {
		if group.space != space || group.object != object && group.object != ir.None && object != ir.None {
			return false
		}
		if group.origin != o {
			return stores || group.stores
		}
		overlaps := group.overlaps(offset, size)
		if group.stores != stores {
			// Stores may sink past a load from elsewhere. Loads may rise past a store
			// only to a place already in their group, which no later load can join.
			return overlaps == group.stores || stores && (size != group.size || (offset-group.members[0].offset)%size != 0)
		}
		if overlaps || t.IsVector() || size != group.size || (offset-group.members[0].offset)%size != 0 || len(group.members) == maxMembers {
			return true
		}
		joined = group
		return false
	})
	if t.IsVector() {
		return open
	}
	if joined != nil && stores {
		// The earlier stores sink to here, and so later loads must not rise past them either.
		open = slices.DeleteFunc(open, func(loads *accessGroup) bool {
			return !loads.stores && loads.origin == o && slices.ContainsFunc(joined.members, func(m member) bool { return !loads.overlaps(m.offset, size) })
		})
	}
	if joined == nil {
		joined = &accessGroup{origin: o, object: object, space: space, size: size, stores: stores}
		open = append(open[max(len(open)-maxOpenGroups, 0):], joined)
	}
	at, _ := slices.BinarySearchFunc(joined.members, offset, func(m member, offset int64) int { return cmp.Compare(m.offset, offset) })
	joined.members, joined.last = slices.Insert(joined.members, at, member{v, offset}), v
	g.groups[v] = joined
	return open
}
