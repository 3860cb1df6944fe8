package builtin_test

import (
	"fmt"
	"math"
	"testing"
)

// Vectors of every size, from denormals to the largest numbers, keep their length and direction.
func TestLengthAndNormalize(t *testing.T) {
	for _, n := range floats {
		digits, least := n.format()
		in, r := make([][]uint64, 3), seeded()
		for e := least - digits + 8; e < 3-least; e++ {
			// The second time, y is far smaller than the others.
			for _, spread := range [][]int{{8, 8, 8}, {8, -least, 8}} {
				for c := range in {
					in[c] = append(in[c], n.encode(math.Ldexp(math.Copysign(0.5+r.Float64()/2, r.Float64()-0.5), e-r.IntN(spread[c]))))
				}
			}
		}
		vector := fmt.Sprintf("((%s3)(x, y, z))", n)
		rows := evaluate(t, n, in, n.pattern("length"+vector), n.pattern("normalize"+vector+".y"))
		for i := range in[0] {
			x, y, z := lift(n.float(in[0][i])), lift(n.float(in[1][i])), lift(n.float(in[2][i]))
			length := hypot(hypot(x, y), z)
			if n.ulps(n.float(rows[0][i]), length) > 3 || n.ulps(n.float(rows[1][i]), y.div(length)) > 4 {
				t.Errorf("%s (%g, %g, %g) has length %g and y %g", n, x, y, z, n.float(rows[0][i]), n.float(rows[1][i]))
			}
		}
	}
}
