package gangtest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The input has a region for each kind.
const regionSize = 8 << 10

var dataKinds = []ir.Kind{ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64}

func regionOf(k ir.Kind) int { return int(k-ir.I8) * regionSize }

var input = sync.OnceValue(func() []byte {
	r := rand.New(rand.NewPCG(1, 2))
	var all []byte
	for _, k := range dataKinds {
		for len(all) < regionOf(k)+regionSize {
			all = binary.LittleEndian.AppendUint64(all, awkward(r, k))[:len(all)+k.Size()]
		}
	}
	return all
})

// awkward is a bit pattern that is often at or near a boundary.
func awkward(r *rand.Rand, k ir.Kind) uint64 {
	if k.IsFloat() {
		return awkwardFloat(r, k)
	}
	power := func() uint64 { return 1 << r.IntN(k.Bits()) }
	nudge := uint64(r.IntN(3) - 1)
	var x uint64
	switch r.IntN(8) {
	case 0:
		return nudge & k.Ones()
	case 1:
		return (k.Ones()>>1 + 1 + nudge) & k.Ones()
	case 2:
		x = power() + nudge
	case 3:
		top := power() // with a tie for F32 or F64 below it
		x = top + top>>[]int{24, 53}[r.IntN(2)] + nudge
	case 4, 5:
		x = r.Uint64() & (power() - 1)
	default:
		x = r.Uint64()
	}
	if r.IntN(3) == 0 {
		x = -x
	}
	return x & k.Ones()
}

func awkwardFloat(r *rand.Rand, k ir.Kind) uint64 {
	var x float64
	switch r.IntN(10) {
	case 0:
		x = []float64{0, 0, 1, math.Inf(1), math.NaN(), 0x1p-140, 0x1p-1060, 65520}[r.IntN(8)]
	case 1:
		return r.Uint64() & k.Ones()
	case 2, 3:
		x = float64(awkward(r, ir.I64))
	case 4, 5:
		x = float64(awkward(r, ir.I32)) + float64(r.IntN(4))/4
	case 6:
		x = float64(r.IntN(16)) / 4
	default:
		x = math.Ldexp(r.Float64(), r.IntN(40)-20)
	}
	if r.IntN(3) == 0 {
		x = -x
	}
	if k == ir.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}
