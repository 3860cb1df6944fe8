package core

import (
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A launch is judged by the mappings that stand when it is enqueued: it cannot
// wait for an unmapping that is enqueued later, nor the other way round.

// rules describes the memory of a launch in a context that sanitizes, given what reachOf found.
func (q *Queue) rules(k *Kernel, shared []abi.Buffer) *sanitize.Rules {
	rules := &sanitize.Rules{Args: make([]sanitize.Permission, len(k.args)), Report: q.context.options.Report}
	add := func(m *Mem) {
		if m.role != unshared {
			rules.Shared = append(rules.Shared, sanitize.Allocation{Buffer: m.extent(), Permission: m.permission()})
		}
		if q.recording == nil {
			root := m.root().mappings()
			root.mu.Lock()
			rules.Mappings = append(rules.Mappings, root.regions...)
			root.mu.Unlock()
		}
	}
	for i, a := range k.args {
		if a.mem != nil {
			rules.Args[i] = a.mem.permission()
			add(a.mem)
		}
	}
	for _, m := range k.reach.mems {
		if m.Alive() {
			add(m)
		}
	}
	if slices.Contains(shared, systemMemory) {
		rules.System = systemMemory
	}
	return rules
}

func (m *Mem) permission() sanitize.Permission {
	switch m.flags & kernelAccess {
	case driver.MEM_READ_ONLY:
		return sanitize.ReadOnly
	case driver.MEM_WRITE_ONLY:
		return sanitize.WriteOnly
	}
	return sanitize.ReadWrite
}

func (m *Mem) root() *Mem {
	for m.parent != nil {
		m = m.parent
	}
	return m
}

// NoteMapping implements driver.MappingNoter.
func (m *Mem) NoteMapping(flags, offset, size uint64) (end func()) {
	start := unsafe.Add(m.data, offset)
	m.noteMapping(start, size, flags)
	return func() { m.forgetMapping(start) }
}

// noteMapping leaves out images, whose mapped regions are not runs of bytes.
func (m *Mem) noteMapping(start unsafe.Pointer, size, flags uint64) {
	if m.context.options.Sanitize && m.image == nil {
		root := m.root().mappings()
		root.mu.Lock()
		defer root.mu.Unlock()
		root.regions = append(root.regions, sanitize.Mapping{Address: uint64(uintptr(start)), Size: size, Writable: flags&^driver.MAP_READ != 0})
	}
}

func (m *Mem) forgetMapping(start unsafe.Pointer) {
	if m.context.options.Sanitize && m.image == nil {
		root := m.root().mappings()
		root.mu.Lock()
		defer root.mu.Unlock()
		if i := slices.IndexFunc(root.regions, func(r sanitize.Mapping) bool { return r.Address == uint64(uintptr(start)) }); i >= 0 {
			root.regions = slices.Delete(root.regions, i, i+1)
		}
	}
}
