//go:build cgo && linux

package main

// #include <stdlib.h>
// #include "front/shared.h"
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Handles lie in one range of addresses that is never unmapped, so any pointer can be
// judged by arithmetic. The range is made usable a block at a time. Each block belongs
// to a pool, whose freed handles wait in line before they are used again.

const (
	handleBytes  = C.sizeof_struct_handle
	blockHandles = 1 << 12
	blockBytes   = blockHandles * handleBytes
	maxBlocks    = 1 << 14
	reuseDelay   = 1 << 10 // in handles freed from the same pool
)

type handle = C.struct_handle

// object is what a handle names.
type object interface {
	driver.Object
	TryRetain() bool
}

type block struct {
	pool    *pool
	objects [blockHandles]object
}

type pool struct {
	sync.Mutex
	fresh, end  uintptr // offsets in the arena
	first, last uintptr // of the line
	waiting     int
	_           [64]byte
}

var (
	growing sync.Mutex
	arena   []byte
	blocks  [maxBlocks]*block
	pools   [16]pool // so that threads with their own queues share no lock
)

func arenaUsed() *uintptr { return (*uintptr)(unsafe.Pointer(&shared.arena_used)) }

func offsetOf(h uintptr) uintptr { return h - uintptr(shared.arena) }

func handleAt(offset uintptr) *handle { return (*handle)(unsafe.Pointer(&arena[offset])) }

func objectAt(offset uintptr) *object {
	return &blocks[offset/blockBytes].objects[offset%blockBytes/handleBytes]
}

// find returns the object that h names, or nil.
func find(h uintptr) object {
	used := atomic.LoadUintptr(arenaUsed())
	if offset := offsetOf(h); offset < used && offset%handleBytes == 0 {
		return *objectAt(offset)
	}
	if rootDevice != nil && h == rootDevice.Handle {
		return rootDevice
	}
	return nil
}

// ref is a handle that should name a T.
type ref[T any] uintptr

// get returns nil for any other handle, which package core refuses with the right code.
func (r ref[T]) get() *T {
	o, _ := any(find(uintptr(r))).(*T)
	return o
}

// grow gives a pool a new block.
func (p *pool) grow() (err error) {
	growing.Lock()
	defer growing.Unlock()
	// A limit on address space may allow only a smaller range.
	for size := maxBlocks * blockBytes; arena == nil; size /= 2 {
		if arena, err = unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON); err == nil {
			shared.arena = C.uintptr_t(uintptr(unsafe.Pointer(&arena[0])))
		} else if size == blockBytes {
			return err
		}
	}
	used := *arenaUsed()
	if used == uintptr(len(arena)) {
		return unix.ENOMEM
	}
	if err := unix.Mprotect(arena[used:][:blockBytes], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	blocks[used/blockBytes] = &block{pool: p}
	p.fresh, p.end = used, used+blockBytes
	atomic.StoreUintptr(arenaUsed(), p.end)
	return nil
}

func (p *pool) take() (offset uintptr, err error) {
	p.Lock()
	if p.waiting > reuseDelay {
		offset = p.first
		p.first = uintptr(handleAt(offset).link)
		p.waiting--
		p.Unlock()
		return offset, nil
	}
	defer p.Unlock()
	if p.fresh == p.end {
		if err := p.grow(); err != nil {
			return 0, err
		}
	}
	p.fresh += handleBytes
	return p.fresh - handleBytes, nil
}

// identify returns an object's kind, and where it keeps its handle.
func identify(o driver.Object) (object, C.uint32_t, *uintptr) {
	switch o := o.(type) {
	case *core.Event:
		return o, C.KIND_EVENT, &o.Handle
	case *core.Mem:
		return o, C.KIND_MEM_OBJECT, &o.Handle
	case *core.Kernel:
		return o, C.KIND_KERNEL, &o.Handle
	case *core.Program:
		return o, C.KIND_PROGRAM, &o.Handle
	case *core.Sampler:
		return o, C.KIND_SAMPLER, &o.Handle
	case *core.Queue:
		return o, C.KIND_COMMAND_QUEUE, &o.Handle
	case *core.Context:
		return o, C.KIND_CONTEXT, &o.Handle
	case *core.CommandBuffer:
		return o, C.KIND_COMMAND_BUFFER, &o.Handle
	case *core.MutableCommand:
		return o, C.KIND_MUTABLE_COMMAND, &o.Handle
	case *core.Device:
		return o, C.KIND_DEVICE, &o.Handle
	}
	panic("an object of no known kind")
}

// publish gives a new object, and its reference, to the program. The objects of one queue share a pool.
func publish(created driver.Object, queue ref[core.Queue]) (uintptr, error) {
	offset, err := pools[queue/handleBytes%ref[core.Queue](len(pools))].take()
	if err != nil {
		created.Release()
		return 0, driver.Errorf(driver.OUT_OF_HOST_MEMORY, "there is no room for another handle: %w", err)
	}
	o, kind, name := identify(created)
	*objectAt(offset) = o
	h := handleAt(offset)
	// As integers, since Go would otherwise tell its collector of these pointers.
	*(*[2]uintptr)(unsafe.Pointer(h)) = *(*[2]uintptr)(unsafe.Pointer(&shared.platform))
	h.count, h.link = 1, 0
	h.state |= kind
	*name = uintptr(unsafe.Pointer(h))
	return *name, nil
}

// publishAll answers a call that makes several objects. If it only counts them, or fails, they are released.
func publishAll[T any, P interface {
	*T
	driver.Object
}](created []P, room uint32, out *ref[T], count *uint32) (err error) {
	if out != nil && int(room) < len(created) {
		err = driver.Errorf(driver.INVALID_VALUE, "there are %d objects, but room for %d", len(created), room)
	}
	var published []ref[T]
	for _, o := range created {
		if err != nil || out == nil {
			o.Release()
			continue
		}
		var h uintptr
		if h, err = publish(o, 0); err == nil {
			published = append(published, ref[T](h))
		}
	}
	if err != nil {
		for _, o := range created[:len(published)] {
			o.Release()
		}
		return err
	}
	fill(published, room, out, nil)
	store(count, uint32(len(created)))
	return nil
}

// freeHandle is called when the last reference in the core goes.
func freeHandle(name uintptr) {
	offset := offsetOf(name)
	h := handleAt(offset)
	hasArguments := h.state&C.KIND_MASK == C.KIND_KERNEL && h.link != 0
	h.state = (h.state | C.KIND_MASK) + 1
	*objectAt(offset) = nil
	if hasArguments {
		C.free(unsafe.Pointer(argumentsOf(h)))
	}
	p := blocks[offset/blockBytes].pool
	p.Lock()
	if p.waiting++; p.waiting == 1 {
		p.first = offset
	} else {
		handleAt(p.last).link = C.uintptr_t(offset)
	}
	p.last = offset
	p.Unlock()
}
