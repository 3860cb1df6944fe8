package interp

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// arena is memory that a program addresses by number. The collector does not
// move it, and keeps it while the arena is reachable.
type arena struct {
	bytes []byte
	start uint64
}

func newArena(size, align int64) arena {
	bytes := make([]byte, size+align)
	address := uint64(uintptr(unsafe.Pointer(&bytes[0])))
	return arena{bytes, address + -address%uint64(align)}
}

// at makes a pointer that must not outlive the expression it is in: the
// collector and the stack copier both reject wild ones.
func at(address uint64) unsafe.Pointer { return unsafe.Add(nil, address) }

func launchWord(l *abi.Launch, offset int64) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(l), offset))
}

// read loads a number of up to 8 bytes.
//
//go:nocheckptr
//go:norace
//go:noinline
func read(address uint64, size int) uint64 {
	var bytes [8]byte
	for i := range size {
		bytes[i] = *(*byte)(at(address + uint64(i)))
	}
	return binary.LittleEndian.Uint64(bytes[:])
}

// span returns memory as a slice, after touching both ends so that a wild one faults first.
//
//go:nocheckptr
func span(address, size uint64) []byte {
	if size == 0 {
		return nil
	}
	read(address, 1)
	read(address+size-1, 1)
	return unsafe.Slice((*byte)(at(address)), size)
}

// update performs an atomic operation on aligned memory, and returns the old value.
//
//go:nocheckptr
func update(op ir.AtomicOp, k ir.Kind, address, value, expected uint64) uint64 {
	read(address, 1)
	for k == ir.I64 {
		old := atomic.LoadUint64((*uint64)(at(address)))
		if atomic.CompareAndSwapUint64((*uint64)(at(address)), old, op.Eval(k, old, value, expected)) {
			return old
		}
	}
	for shift := address % 4 * 8; ; {
		word := atomic.LoadUint32((*uint32)(at(address &^ 3)))
		old := uint64(word>>shift) & k.Ones()
		if atomic.CompareAndSwapUint32((*uint32)(at(address&^3)), word, word^uint32(old^op.Eval(k, old, value, expected))<<shift) {
			return old
		}
	}
}

// fenceWord is updated for the ordering that comes with that; Go has no bare fence.
var fenceWord atomic.Uint32
