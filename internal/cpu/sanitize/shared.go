package sanitize

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Pointers into shared virtual memory have no tags, since the host must be able to follow those
// that a kernel stores. An access is judged against whichever allocation it lies in. Nobody knows
// the extents of the system's allocations, so all the rest of memory is one object.

// Allocation is shared virtual memory that a launch may reach.
type Allocation struct {
	abi.Buffer
	Permission Permission
}

func (m *monitor) addShared() {
	if system := m.rules.System; system.Size != 0 {
		m.system = &object{name: "the system's memory", space: ir.Global, start: system.Address, size: system.Size}
		m.system.shadow = &shadow{sparse: map[uint64]*page{}}
	}
	for _, a := range m.rules.Shared {
		o := &object{name: "shared memory", space: ir.Global, start: a.Address, size: a.Size, permission: a.Permission}
		m.restrict(o, interp.NoArg)
		m.shared = append(m.shared, o)
	}
	slices.SortFunc(m.shared, func(a, b *object) int { return cmp.Compare(a.start, b.start) })
	// One that lies within another is left to that.
	var end uint64
	m.shared = slices.DeleteFunc(m.shared, func(o *object) bool {
		within := o.end() <= end
		end = max(end, o.end())
		return within
	})
}

// allocationOf returns the allocation in which an address lies, or nil.
func (m *monitor) allocationOf(address uint64) *object {
	after, _ := slices.BinarySearchFunc(m.shared, address+1, func(o *object, a uint64) int { return cmp.Compare(o.start, a) })
	if after > 0 && address < m.shared[after-1].end() {
		return m.shared[after-1]
	}
	return nil
}

// findShared is find for what lies outside the kernel's arguments and variables.
func (m *monitor) findShared(address uint64, space ir.Space) *object {
	if space != ir.Global && space != ir.Constant {
		return nil
	}
	if o := m.allocationOf(address); o != nil {
		return o
	}
	if o := m.system; o != nil && address-o.start < o.size {
		return o
	}
	return nil
}
