package engine

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// Each item marks one word, which it finds in one of several ways. Shared memory is five
// runs of 40 words with a word between them, and p is in the midst of the middle run.
func TestChecksAllowJustSharedMemory(t *testing.T) {
	const runs, length, middle, items = 5, 40, 2*41 + 20, 40
	for _, c := range []struct {
		word         string
		fits, strays int32 // values of n
	}{
		{"p[I - n]", 20, 21},
		{"p[n - I]", 19, 20},
		{"p[(I % 5 - 2) * 41 + I / 5 + n]", 12, 13},
		{"(*at)[(I % 5 - 2) * 41 - n]", 20, 21},
		{"(*at)[n]", -102, -103},
		{"if (I & 1) p[I - n]", 21, 22},
	} {
		p := build(t, "#define I (int)get_global_id(0)\nkernel void k(global int *p, global int *global *at, int n) { "+c.word+" = 1; }", "-cl-std=CL2.0")
		for _, o := range ways() {
			o.Bounds = true
			k := load(t, p, "k", o)
			memory, free := guarded(t, make([]byte, 4096))
			defer free()
			data, table, cell, args := memory[4:1024], memory[1024:1024], memory[2048:2048], memory[3072:3072]
			base := uint64(pages.Address(data))
			for i := range uint64(runs) {
				table, _ = binary.Append(table, binary.LittleEndian, abi.Buffer{Address: base + 4*i*(length+1), Size: 4 * length})
			}
			cell = binary.LittleEndian.AppendUint64(cell, base+4*middle)
			args, _ = binary.Append(args, binary.LittleEndian, []abi.Buffer{{Address: base + 4*middle, Size: 80}, {Address: uint64(pages.Address(cell)), Size: 8}})
			for _, n := range []int32{c.fits, c.strays} {
				l := &abi.Launch{
					Dims: 1, Global: [3]uint64{items, 1, 1}, Args: uint64(pages.Address(args)),
					Shared: uint64(pages.Address(table)), SharedCount: runs, Loose: abi.ArgBit(0),
				}
				keptAlive = l
				v, err := k.Prepare(l, binary.LittleEndian.AppendUint32(args, uint32(n)), 1)
				if err == nil {
					var w Worker
					err = v.Run(l, &w)
					w.Free()
				}
				if n == c.fits && (err != nil || !slices.Contains(data, 1)) || n == c.strays && !errors.Is(err, ErrFault) {
					t.Errorf("%s with n = %d on %v: the error is %v", c.word, n, o, err)
				}
			}
			for i := range runs + 1 {
				if memory[4*i*(length+1)] != 0 {
					t.Errorf("%s on %v wrote before run %d", c.word, o, i)
				}
			}
		}
	}
}
