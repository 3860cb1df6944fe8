package trace

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func TestLocateFindsWhatIsAllocated(t *testing.T) {
	r, random := must(Start(filepath.Join(testenv.TempDir(t), "t"), false)), rand.New(rand.NewPCG(1, 2))
	var owners [1 << 12]*Handle
	for range 20_000 {
		at := 1 + random.IntN(len(owners)-1)
		h, want := owners[at], Place{host, uint64(at)}
		if h != nil {
			want = Place{h, uint64(at) - uint64(h.address)}
		}
		if got := r.Locate(uintptr(at)); got != want {
			t.Fatalf("address %d is at %v, want %v", at, got, want)
		}
		if h != nil {
			r.Count(h.address, []Kind{Shared}, Reference{Change: -1})
			clear(owners[h.address:][:h.Size])
			continue
		}
		size := 1
		for most := 1 << random.IntN(9); size < most && at+size < len(owners) && owners[at+size] == nil; {
			size++
		}
		h = r.Created(uintptr(at), nil, Object{Kind: Shared, Size: uint64(size)})
		for i := range size {
			owners[at+i] = h
		}
	}
}
