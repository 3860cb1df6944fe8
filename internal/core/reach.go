package core

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// With shared virtual memory, a kernel reaches more than the buffers that its arguments start.

// systemMemory is every address that a process can have, but for those near null.
var systemMemory = abi.Buffer{Address: 4096, Size: 1<<48 - 4096}

// reach is what a kernel has been told that it may find pointers to.
type reach struct {
	mems   []*Mem // not retained, and never changed in place
	system bool
}

// SetPointer is clSetKernelArgSVMPointer.
func (k *Kernel) SetPointer(index int, p unsafe.Pointer) error {
	switch a, err := k.arg(index); {
	case err != nil:
		return err
	case a.Kind != abi.ArgGlobal && a.Kind != abi.ArgConstant:
		return k.refuse(index, driver.INVALID_ARG_VALUE, "is not a pointer to global or constant memory")
	case p == nil:
		return k.SetMem(index, nil)
	}
	m, value := k.Context().svm.find(p), abi.Buffer{Address: uint64(uintptr(p))}
	if m != nil {
		value.Size, k.args[index].life = m.size-m.offsetOf(p), m.life
	}
	k.store(index, bytesOf(value))
	if k.args[index].mem = m; m == nil || m.data != p {
		k.args[index].loose = true
		k.loose++
	}
	return nil
}

// SetExecInfo is clSetKernelExecInfo. The system's memory is always within reach, but a
// kernel that is checked could not be judged so: for that, the program must say that it is.
func (k *Kernel) SetExecInfo(param uint32, value driver.Host) error {
	const pointerSize = uint64(unsafe.Sizeof(value.Pointer))
	switch {
	case value.Pointer == nil && value.Size != 0:
		return driver.Errorf(driver.INVALID_VALUE, "the value is null, but has %d bytes", value.Size)
	case param == driver.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value.Size == 4:
		k.reach.system = *(*uint32)(value.Pointer) != driver.FALSE
	case param == driver.KERNEL_EXEC_INFO_SVM_PTRS && value.Size%pointerSize == 0:
		k.reach.mems = nil
		for _, p := range unsafe.Slice((*unsafe.Pointer)(value.Pointer), value.Size/pointerSize) {
			if m := k.Context().svm.find(p); m != nil && k.Context().checks() {
				k.reach.mems = append(k.reach.mems, m)
			}
		}
	default:
		return driver.Errorf(driver.INVALID_VALUE, "%#x is not a setting of a kernel that takes %d bytes", param, value.Size)
	}
	return nil
}

// SetReachable implements driver.Reacher.
func (k *Kernel) SetReachable(buffers []driver.Mem) error {
	mems, err := ownAll(buffers, k.Context().ownBuffer)
	if err == nil {
		k.reach.mems = mems
	}
	return err
}

func (c *Context) checks() bool { return c.options.CheckBounds || c.options.Sanitize }

func (m *Mem) extent() abi.Buffer { return abi.Buffer{Address: uint64(uintptr(m.data)), Size: m.size} }

// reachOf describes what a launch may touch besides its buffers, and has c hold it.
// Memory that has been freed since the kernel was told of it is left out.
func (k *Kernel) reachOf(c *command) (loose uint64, extents []abi.Buffer) {
	system := k.reach.system
	for i, a := range k.args {
		if !a.loose {
			continue
		}
		if loose |= abi.ArgBit(i); a.mem == nil {
			system = true
		} else if k.Context().checks() {
			extents = append(extents, a.mem.extent())
		}
	}
	for _, m := range k.reach.mems {
		if m.TryRetain() {
			c.mems, extents = append(c.mems, m), append(extents, m.extent())
		}
	}
	if system && k.Context().checks() {
		return loose, []abi.Buffer{systemMemory}
	}
	return loose, disjoint(extents)
}

// disjoint sorts extents, and joins those that overlap.
func disjoint(extents []abi.Buffer) []abi.Buffer {
	slices.SortFunc(extents, func(a, b abi.Buffer) int { return cmp.Compare(a.Address, b.Address) })
	joined := extents[:0]
	for _, e := range extents {
		if n := len(joined) - 1; n >= 0 && e.Address-joined[n].Address < joined[n].Size {
			joined[n].Size = max(joined[n].Size, e.Address-joined[n].Address+e.Size)
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}
