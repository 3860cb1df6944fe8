package engine

import (
	"encoding/binary"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// In a buffer this large a 32-bit index can pass its sign bit, or wrap, in the middle of a gang.
func TestIndexesWrapInLargeBuffers(t *testing.T) {
	if testing.Short() {
		t.Skip("it reserves 4 GiB of address space")
	}
	const items = 200
	p := build(t, `kernel void k(global uchar *p, uint first) {
		uint i = first + (uint)get_global_id(0);
		p[i] = get_global_id(0) + 1;
	}`, "")
	for _, o := range ways() {
		for _, first := range []uint32{1<<31 - 75, 1<<32 - 75} {
			buffer, err := pages.Allocate(1 << 32)
			if err != nil {
				t.Fatal(err)
			}
			k := load(t, p, "k", o)
			args, free := guarded(t, make([]byte, abi.Alignment))
			binary.LittleEndian.PutUint64(args, uint64(pages.Address(buffer.Bytes)))
			binary.LittleEndian.PutUint64(args[8:], 1<<32)
			binary.LittleEndian.PutUint32(args[k.Args[1].Offset:], first)
			l := &abi.Launch{Dims: 1, Global: [3]uint64{items, 1, 1}, Args: uint64(pages.Address(args))}
			keptAlive = l
			var w Worker
			v, err := k.Prepare(l, args, 1)
			if err == nil {
				err = v.Run(l, &w)
			}
			for i := range uint32(items) {
				if got := buffer.Bytes[first+i]; err != nil || got != byte(i+1) {
					t.Fatalf("on %v, element %d is %d, not %d; error %v", o, first+i, got, i+1, err)
				}
			}
			w.Free()
			free()
			buffer.Free()
		}
	}
}
