package cpu

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

func TestMemoryIsAlignedZeroAndSeparate(t *testing.T) {
	m, random := testMachine(), rand.New(rand.NewPCG(3, 4))
	var live [32][]byte
	for range 3000 {
		i := random.IntN(len(live))
		if b := live[i]; b != nil {
			if bytes.Count(b, []byte{byte(i + 1)}) != len(b) {
				t.Fatalf("an allocation of %d bytes was overwritten", len(b))
			}
			m.Free(unsafe.Pointer(&b[0]), uint64(len(b)))
		}
		size := uint64(1)<<random.IntN(21) + random.Uint64N(2)
		p, err := m.Allocate(size, true)
		if err != nil {
			t.Fatal(err)
		}
		live[i] = unsafe.Slice((*byte)(p), size)
		if uintptr(p)%abi.Alignment != 0 || bytes.Count(live[i], []byte{0}) != int(size) {
			t.Fatalf("%d bytes at %p are misaligned or not zero", size, p)
		}
		repeat(live[i], []byte{byte(i + 1)})
	}
}

func TestRunningOutOfMemoryIsAnError(t *testing.T) {
	m := testMachine()
	size := m.memory.limit
	for range 2 {
		p, err := m.Allocate(size, true)
		if err != nil {
			t.Fatal(err)
		}
		for _, more := range []uint64{1, maxSmall + 1} {
			if _, err := m.Allocate(more, true); err == nil {
				t.Errorf("allocated %d bytes beyond the limit", more)
			}
		}
		m.Free(p, size)
	}
}
