package spmd

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// An item that reads the fields of a struct, or a few elements in a row, would
// cost a gather for each. Such accesses are made together: as whole vectors and
// shuffles when the items' data lie end to end, else as one short run per item.

// accessGroup is scalar loads, or stores, of one size at constant distances from
// each other, which may all be made at the first load or at the last store.
type accessGroup struct {
	origin  origin
	space   ir.Space
	size    int64
	stores  bool
	members []member // by rising offset, once the group is closed
	last    ir.Value
}

type member struct {
	v      ir.Value
	offset int64
}

// origin is an address less its constant offset: base + index*scale.
type origin struct {
	base, index ir.Value
	extension   ir.Op
	scale       int64
}

// Limits on the search, and on the elements and bytes moved for an item at once.
const (
	maxOpenGroups = 16
	maxMembers    = 64
	maxRun        = 16
	maxRunBytes   = 64
)

func (g *graph) originOf(p ir.Value, smallBuffers bool) (origin, int64) {
	var offset int64
	for g.Op(p) == ir.OpIndex {
		o := origin{base: g.Arg(p, 0), index: g.Arg(p, 1), scale: g.Inst(p).Aux}
		if c, ok := g.ConstInt(o.index); ok {
			p, offset = o.base, offset+c*o.scale
			continue
		}
		if op := g.Op(o.index); op == ir.OpSExt || op == ir.OpZExt {
			o.index, o.extension = g.Arg(o.index, 0), op
		}
		if in := g.Inst(o.index); in.Op == ir.OpAdd || in.Op == ir.OpOr {
			x := g.Arg(o.index, 0)
			c, ok := g.ConstInt(g.Arg(o.index, 1))
			exact := in.Type == ir.TI64 || in.Type == ir.TI32 && smallBuffers && magnitude(c) < SmallLimit
			if ok && exact && (in.Op == ir.OpAdd || g.addsLowBits(x, c)) {
				o.index, offset = x, offset+c*o.scale
			}
		}
		return o, offset
	}
	return origin{base: p}, offset
}

func (g *graph) groupAccesses(smallBuffers bool) {
	g.groups = map[ir.Value]*accessGroup{}
	var open []*accessGroup
	for _, b := range g.order {
		open = open[:0]
		for _, v := range g.Blocks[b].Code {
			if g.Op(v).Is(ir.Reads | ir.Writes) {
				open = g.addAccess(open, v, smallBuffers)
			}
		}
	}
}

// addAccess closes the groups whose members may not move past v, and adds v to a group.
func (g *graph) addAccess(open []*accessGroup, v ir.Value, smallBuffers bool) []*accessGroup {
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
	size := int64(t.Size())
	var joined *accessGroup
	open = slices.DeleteFunc(open, func(group *accessGroup) bool {
		if group.space != space {
			return false
		}
		if group.origin != o {
			return stores || group.stores
		}
		overlaps := slices.ContainsFunc(group.members, func(m member) bool {
			return m.offset < offset+size && offset < m.offset+group.size
		})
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
	if joined == nil {
		joined = &accessGroup{origin: o, space: space, size: size, stores: stores}
		open = append(open[max(len(open)-maxOpenGroups, 0):], joined)
	}
	at, _ := slices.BinarySearchFunc(joined.members, offset, func(m member, offset int64) int { return cmp.Compare(m.offset, offset) })
	joined.members, joined.last = slices.Insert(joined.members, at, member{v, offset}), v
	g.groups[v] = joined
	return open
}

// emitGrouped handles an access with the rest of its group, if that is of use.
func (w *widener) emitGrouped(v ir.Value) bool {
	group := w.src.groups[v]
	if group == nil {
		return false
	}
	for _, m := range group.members {
		if s := w.src.likelyShape(w.src.Arg(m.v, 0)); s.scalar() && magnitude(s.stride) <= uint64(group.size) {
			return false
		}
	}
	if group.stores && v != group.last {
		return true
	}
	rows := 1
	for _, m := range group.members {
		w.emitAddress(w.src.Arg(m.v, 0))
		if rows = max(rows, w.rowsOf(w.src.Arg(m.v, 0))); group.stores {
			rows = max(rows, w.storedRows(m.v))
		}
	}
	for row := range rows {
		for rest := group.members; len(rest) > 0; {
			rest = rest[w.moveMembers(group, rest, row):]
		}
	}
	return true
}

// emitAddress computes the address of a later member, which differs from one at hand by constants.
func (w *widener) emitAddress(p ir.Value) {
	pos := w.Pos
	w.emitEarly(p)
	w.Pos = pos
}

// moveMembers moves the first few members, and returns how many.
func (w *widener) moveMembers(group *accessGroup, members []member, row int) int {
	a := w.accessOf(members[0].v, row)
	k := w.wide(a.t).Kind()
	within := func(n int) int {
		end := members[0].offset + int64(n)*group.size
		count, _ := slices.BinarySearchFunc(members, end, func(m member, end int64) int { return cmp.Compare(m.offset, end) })
		return count
	}
	slot := func(m member) int { return int((m.offset - members[0].offset) / group.size) }

	s := w.src.shapes[a.address]
	n := int(s.stride / group.size)
	tiled := s.scalar() && s.stride%group.size == 0 && n > 1 && n <= maxRun && (n == 3 || isPowerOfTwo(n)) && 4*within(n) >= n
	if !tiled {
		// Between two loads of one item all memory is there to be read.
		for n = min(maxRun, maxRunBytes/int(group.size)); n > 1; n /= 2 {
			if count := within(n); count == n || !group.stores && 2*count > n && slot(members[count-1]) == n-1 {
				break
			}
		}
	}
	members = members[:within(n)]
	parts, present := make([]ir.Value, n), make([]bool, n)
	for i := range parts {
		parts[i] = w.Undef(k.Vector(w.lanes))
	}
	for _, m := range members {
		if present[slot(m)] = true; group.stores {
			parts[slot(m)] = w.Bitcast(k.Vector(w.lanes), w.vector(w.src.Arg(m.v, 1), row))
		}
	}
	if a.t = k.Vector(n); tiled {
		w.checkStepped(a, w.value(a.address, row), s.stride, int64(slot(members[len(members)-1])+1)*group.size)
	}
	switch {
	case tiled && n == 3:
		w.moveTriples(a, parts, present, group.stores)
	case group.stores:
		a.data = w.interleave(parts)
		w.moveItems(a, tiled, present)
	default:
		parts = w.deinterleave(w.moveItems(a, tiled, present), n)
	}
	if !group.stores {
		for _, m := range members {
			w.set(m.v, row, w.Bitcast(w.wide(w.src.Type(m.v)), parts[slot(m)]))
		}
	}
	return len(members)
}

func (w *widener) moveItems(a access, tiled bool, present []bool) ir.Value {
	if !tiled {
		return w.move(a)
	}
	return w.moveRun(a, w.value(a.address, a.row), w.elementMask(a, present, 0, len(present)*w.lanes))
}

// elementMask says which of count elements, from number start on, an access to items end to end may touch.
func (w *widener) elementMask(a access, present []bool, start, count int) ir.Value {
	n := len(present)
	wanted := make([]uint64, count)
	for i := range wanted {
		inside := a.data == ir.None && w.allOn(w.mask) && start+i < n*(w.lanes-1)
		if inside || present[(start+i)%n] {
			wanted[i] = 1
		}
	}
	active := w.pickMask(w.mask, count, func(i int) int { return (start + i) / n })
	return w.Binary(ir.OpAnd, active, w.ConstVector(ir.Bool, wanted))
}

// moveTriples moves items of three elements as three vectors. A load leaves the components in parts.
func (w *widener) moveTriples(a access, parts []ir.Value, present []bool, stores bool) {
	n := w.lanes
	// fromThree picks lane from(i) of three vectors joined.
	fromThree := func(x []ir.Value, from func(i int) int) ir.Value {
		two := w.pick(x[0], x[1], n, func(i int) int {
			if from(i) < 2*n {
				return from(i)
			}
			return -1
		})
		return w.pick(two, x[2], n, func(i int) int {
			if from(i) < 2*n {
				return i
			}
			return from(i) - n
		})
	}
	first := w.value(a.address, a.row)
	var loaded [3]ir.Value
	for third := range loaded {
		start := third * n
		if stores {
			a.data = fromThree(parts, func(i int) int { return (start+i)%3*n + (start+i)/3 })
		}
		loaded[third] = w.moveRun(a, w.Offset(first, int64(start*a.t.Kind().Size())), w.elementMask(a, present, start, n))
	}
	if !stores {
		for c := range parts {
			parts[c] = fromThree(loaded[:], func(i int) int { return 3*i + c })
		}
	}
}
