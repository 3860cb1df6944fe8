package cl

import (
	"sync"
	"unsafe"
	"weak"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// minStaged is the size from which a mapping's copy is worth keeping for the next.
const minStaged = 16 << 10

// staging is the copy that a large buffer or image was last mapped through, until the collector
// takes it. Making a new one costs several times as much as filling it.
type staging struct {
	mu     sync.Mutex
	data   weak.Pointer[byte]
	size   uint64
	stored driver.Event // the last command that uses it
}

// stagingFor returns nil for memory that is too small to have one.
func stagingFor(size int) *staging {
	if size < minStaged {
		return nil
	}
	return new(staging)
}

// staged returns n elements to map through, whose values are arbitrary.
func staged[T any](s *staging, n int) []T {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		var element T
		if data := s.data.Value(); data != nil && s.size >= uint64(n)*uint64(unsafe.Sizeof(element)) && s.stored.Status() == driver.COMPLETE {
			s.data, s.stored = weak.Pointer[byte]{}, nil
			return unsafe.Slice((*T)(unsafe.Pointer(data)), n)
		}
	}
	return make([]T, n)
}

// keep notes a copy that is free once stored has completed.
func (s *staging) keep(copied driver.Host, stored driver.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data, s.size, s.stored = weak.Make((*byte)(copied.Pointer)), copied.Size, stored
}
