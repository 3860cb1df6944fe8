package spmd

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A group of accesses (neighbours.go) is made as whole vectors and shuffles when
// the items' data lie end to end, else as one short run per item.

// The most elements and bytes that are moved for an item at once.
const (
	maxRun      = 16
	maxRunBytes = 64
)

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
	tiled := s.scalar() && s.stride%group.size == 0 && n > 1 && n <= maxRun && (n%3 == 0 && isPowerOfTwo(n/3) || isPowerOfTwo(n)) && 4*within(n) >= n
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
	case tiled && n%3 == 0:
		w.moveTriples(a, parts, present, group.stores)
	case group.stores:
		a.data = w.interleave(parts)
		w.moveItems(a, tiled, present)
	default:
		parts = w.deinterleave(w.moveItems(a, tiled, present), n)
	}
	for _, m := range members {
		// A load that has been looked up keeps its value: a store may have come in between.
		if !group.stores && w.values[int(m.v)*w.rows+row] == ir.None {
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

// moveTriples moves items of three fields, each of one or more elements, as three vectors. A load leaves the elements in parts.
func (w *widener) moveTriples(a access, parts []ir.Value, present []bool, stores bool) {
	each, n := len(parts)/3, w.lanes
	// fromThree picks field from(i) of three vectors joined.
	fromThree := func(x [3]ir.Value, from func(i int) int) ir.Value {
		two := w.pick(x[0], x[1], n*each, func(i int) int {
			if field := from(i / each); field < 2*n {
				return field*each + i%each
			}
			return -1
		})
		return w.pick(two, x[2], n*each, func(i int) int {
			if field := from(i / each); field >= 2*n {
				return (field-n)*each + i%each
			}
			return i
		})
	}
	var fields, loaded [3]ir.Value
	for c := 0; c < 3 && stores; c++ {
		fields[c] = w.interleave(parts[c*each:][:each])
	}
	first := w.value(a.address, a.row)
	for third := range loaded {
		start := third * n
		if stores {
			a.data = fromThree(fields, func(i int) int { return (start+i)%3*n + (start+i)/3 })
		}
		loaded[third] = w.moveRun(a, w.Offset(first, int64(start*each*a.t.Kind().Size())), w.elementMask(a, present, start*each, n*each))
	}
	for c := 0; c < 3 && !stores; c++ {
		copy(parts[c*each:], w.deinterleave(fromThree(loaded, func(i int) int { return 3*i + c }), each))
	}
}
