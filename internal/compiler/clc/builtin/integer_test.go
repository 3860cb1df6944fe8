package builtin_test

import (
	"fmt"
	"math/big"
	"math/bits"
	"testing"
)

func (n number) integer(pattern uint64) *big.Int {
	if n.isSigned() {
		return big.NewInt(int64(pattern<<(64-n.bits)) >> (64 - n.bits))
	}
	return new(big.Int).SetUint64(pattern)
}

func (n number) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(n.cut(^uint64(0)))).Uint64()
}

func (n number) limits() (lowest, highest *big.Int) {
	if top := uint64(1) << (n.bits - 1); n.isSigned() {
		return n.integer(top), n.integer(top - 1)
	}
	return n.integer(0), n.integer(n.cut(^uint64(0)))
}

func lesser(a, b *big.Int) *big.Int {
	if a.Cmp(b) < 0 {
		return a
	}
	return b
}

func greater(a, b *big.Int) *big.Int {
	if a.Cmp(b) > 0 {
		return a
	}
	return b
}

func (n number) saturate(x *big.Int) *big.Int {
	lowest, highest := n.limits()
	return lesser(greater(x, lowest), highest)
}

// integerOperands gives every triple of the edges, and then numbers of random lengths.
func (n number) integerOperands() [][]uint64 {
	top := uint64(1) << (n.bits - 1)
	edges := []uint64{0, 1, top - 1, top, top + 1, n.cut(^uint64(0))}
	columns, r := make([][]uint64, 3), seeded()
	for i := range 500 {
		for c, step := range []int{1, 6, 36} {
			value := edges[i/step%6]
			if i >= 216 {
				value = n.cut(uint64(int64(r.Uint64()) >> (64 - n.bits + r.IntN(n.bits))))
			}
			columns[c] = append(columns[c], value)
		}
	}
	return columns
}

func TestIntegerFunctions(t *testing.T) {
	type z = *big.Int
	add := func(a, b z) z { return new(big.Int).Add(a, b) }
	sub := func(a, b z) z { return new(big.Int).Sub(a, b) }
	mul := func(a, b z) z { return new(big.Int).Mul(a, b) }
	shr := func(a z, by int) z { return new(big.Int).Rsh(a, uint(by)) }
	small := func(i int) z { return big.NewInt(int64(i)) }
	for _, n := range integers {
		cases := []struct {
			expression string
			want       func(a, b, c z) z
		}{
			{"abs(x)", func(a, _, _ z) z { return new(big.Int).Abs(a) }},
			{"abs_diff(x, y)", func(a, b, _ z) z { return sub(greater(a, b), lesser(a, b)) }},
			{"add_sat(x, y)", func(a, b, _ z) z { return n.saturate(add(a, b)) }},
			{"sub_sat(x, y)", func(a, b, _ z) z { return n.saturate(sub(a, b)) }},
			{"hadd(x, y)", func(a, b, _ z) z { return shr(add(a, b), 1) }},
			{"rhadd(x, y)", func(a, b, _ z) z { return shr(add(add(a, b), small(1)), 1) }},
			{"clamp(x, min(y, z), max(y, z))", func(a, b, c z) z { return lesser(greater(a, lesser(b, c)), greater(b, c)) }},
			{"mul_hi(x, y)", func(a, b, _ z) z { return shr(mul(a, b), n.bits) }},
			{"mad_hi(x, y, z)", func(a, b, c z) z { return add(shr(mul(a, b), n.bits), c) }},
			{"mad_sat(x, y, z)", func(a, b, c z) z { return n.saturate(add(mul(a, b), c)) }},
			{fmt.Sprintf("mad_sat((%s3)(y, x, z), y, z).y", n), func(a, b, c z) z { return n.saturate(add(mul(a, b), c)) }},
			{"clz(x)", func(a, _, _ z) z { return small(n.bits - bits.Len64(n.wrap(a))) }},
			{"ctz(x)", func(a, _, _ z) z { return small(min(n.bits, bits.TrailingZeros64(n.wrap(a)))) }},
			{"popcount(x)", func(a, _, _ z) z { return small(bits.OnesCount64(n.wrap(a))) }},
			{"rotate(x, y)", func(a, b, _ z) z {
				by := int(n.wrap(b) % uint64(n.bits))
				return new(big.Int).SetUint64(n.wrap(a)<<by | n.wrap(a)>>(n.bits-by))
			}},
			{"bitselect(x, y, z)", func(a, b, c z) z { return add(new(big.Int).AndNot(a, c), new(big.Int).And(b, c)) }},
			{"select(x, y, z)", func(a, b, c z) z { return []z{a, b}[min(n.wrap(c), 1)] }},
			{fmt.Sprintf("select((%[1]s2)x, (%[1]s2)y, (%[1]s2)z).y", n), func(a, b, c z) z { return []z{a, b}[n.wrap(c)>>(n.bits-1)] }},
		}
		var expressions []string
		for _, c := range cases {
			expressions = append(expressions, n.pattern(c.expression))
		}
		in := n.integerOperands()
		for at, row := range evaluate(t, n, in, expressions...) {
			for i, got := range row {
				a, b, c := n.integer(in[0][i]), n.integer(in[1][i]), n.integer(in[2][i])
				if want := n.wrap(cases[at].want(a, b, c)); got != want {
					t.Errorf("%s %s is %#x, not %#x, for %d, %d, %d", n, cases[at].expression, got, want, a, b, c)
					break
				}
			}
		}
	}
}
