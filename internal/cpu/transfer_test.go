package cpu

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// testMachine has more threads than most runners, and a cache so small that large transfers stream.
func testMachine() *machine {
	m := &machine{hardware: hardware{cacheBytes: 1 << 20}, pool: sched.NewPool(5)}
	m.memory.limit = 64 << 20
	return m
}

func TestTransfersOfEveryShapeAndAlignment(t *testing.T) {
	m, random := testMachine(), rand.New(rand.NewPCG(1, 2))
	src := make([]byte, 8<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	for range 600 {
		pattern := src[:1<<random.IntN(8)*random.IntN(2)]
		unit := max(uint64(len(pattern)), 1)
		region := [3]uint64{0, 1 + random.Uint64N(2)*random.Uint64N(40), 1 + random.Uint64N(3)}
		region[0] = (1 + random.Uint64N(1+(2<<20>>random.IntN(3)>>(random.IntN(4)*5))/region[1]/region[2]/unit)) * unit
		if region[0] < cacheLine && random.IntN(4) == 0 {
			region[1] = 3000 + random.Uint64N(3000) // enough to be shared
		}
		pitch := func() driver.Pitch {
			row := region[0] + random.Uint64N(2)*random.Uint64N(70)
			return driver.Pitch{Row: row, Slice: row * (region[1] + random.Uint64N(2))}
		}
		to, from, dstPitch, srcPitch := random.Uint64N(130), random.Uint64N(130), pitch(), pitch()
		got := make([]byte, to+dstPitch.Slice*region[2]+130)
		want := slices.Clone(got)
		for z := range region[2] {
			for y := range region[1] {
				row := src[from+z*srcPitch.Slice+y*srcPitch.Row:][:region[0]]
				if len(pattern) != 0 {
					row = bytes.Repeat(pattern, len(row)/len(pattern))
				}
				copy(want[to+z*dstPitch.Slice+y*dstPitch.Row:], row)
			}
		}
		transfer := core.Transfer{
			Dst: unsafe.Pointer(&got[to]), Src: unsafe.Pointer(&src[from]), DstPitch: dstPitch, SrcPitch: srcPitch,
			Region: region, Pattern: pattern, Units: 1 + random.IntN(20),
		}
		if m.Transfer(&transfer); !bytes.Equal(got, want) {
			t.Fatalf("wrong result of %+v", transfer)
		}
	}
}

func TestABufferMayBeReadIntoItsOwnHostMemory(t *testing.T) {
	got := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(got)
	want := slices.Clone(got)
	copy(want[100:], want)
	testMachine().Transfer(&core.Transfer{
		Dst: unsafe.Pointer(&got[100]), Src: unsafe.Pointer(&got[0]), Region: [3]uint64{uint64(len(got) - 100), 1, 1}, Units: 4,
	})
	if !bytes.Equal(got, want) {
		t.Error("the overlapping copy is wrong")
	}
}
