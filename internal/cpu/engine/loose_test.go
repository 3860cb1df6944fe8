package engine

import (
	"encoding/binary"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/randkernel"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// Small buffers let an unsigned index count as signed, but say nothing of the memory behind other pointers.
func TestPointersThatAreNoArgumentsReachFar(t *testing.T) {
	const start, items = 1 << 31, 64
	region, err := pages.Allocate(start + items)
	if err != nil {
		t.Skipf("no room for 2 GiB of untouched memory: %v", err)
	}
	defer region.Free()
	address := binary.LittleEndian.AppendUint64(nil, uint64(pages.Address(region.Bytes)))
	for name, c := range map[string]struct {
		parameter, pointer string
		kind               randkernel.ArgKind
	}{
		"an integer":        {"ulong x", "(global uchar *)x", randkernel.Value},
		"a struct":          {"holder x", "x.p", randkernel.Value},
		"a constant buffer": {"constant holder *x", "x->p", randkernel.Input},
		"a global buffer":   {"global holder *x", "x->p", randkernel.Input},
	} {
		p := build(t, "typedef struct { global uchar *p; } holder; kernel void k("+c.parameter+", uint first) {"+
			"("+c.pointer+")[first + (uint)get_global_id(0)] = 7; }", "")
		for _, o := range ways() {
			clear(region.Bytes[start:])
			_, err := launch(t, load(t, p, "k", o), randkernel.Case{Global: []int{items}, Args: []randkernel.Arg{{Kind: c.kind, Data: address}, {Data: words(start)}}})
			if err != nil || region.Bytes[start] != 7 || region.Bytes[start+items-1] != 7 {
				t.Errorf("through %s on %v: wrote %v, error %v", name, o, region.Bytes[start:start+items], err)
			}
		}
	}
}
