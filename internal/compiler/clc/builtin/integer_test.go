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
			{"bit_reverse(x)", func(a, _, _ z) z { return new(big.Int).SetUint64(bits.Reverse64(n.wrap(a)) >> (64 - n.bits)) }},
			{fmt.Sprintf("bit_reverse((%s2)(y, x)).y", n), func(a, _, _ z) z { return new(big.Int).SetUint64(bits.Reverse64(n.wrap(a)) >> (64 - n.bits)) }},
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

func TestBitFields(t *testing.T) {
	for _, n := range integers {
		r, in := seeded(), make([][]uint64, 3)
		for offset := range uint64(n.bits + 1) {
			for count := range uint64(n.bits+1) - offset {
				in[0], in[1], in[2] = append(in[0], n.cut(r.Uint64())), append(in[1], offset), append(in[2], count)
			}
		}
		for _, form := range []struct{ base, lane string }{{"x", ""}, {fmt.Sprintf("(%s3)(0, x, 1)", n), ".y"}} {
			call := func(name, operands string) string {
				return n.pattern(fmt.Sprintf("bitfield_%s(%s, y, z)%s", name, operands, form.lane))
			}
			rows := evaluate(t, n, in, call("extract_unsigned", form.base), call("extract_signed", form.base),
				call("insert", fmt.Sprintf("%s, bit_reverse(%[1]s)", form.base)))
			for i, x := range in[0] {
				offset, count := in[1][i], in[2][i]
				mask := uint64(1)<<count - 1
				field := x >> offset & mask
				signed := n.cut(uint64(int64(field<<(64-count)) >> (64 - count)))
				inserted := x&^(mask<<offset) | bits.Reverse64(x)>>(64-n.bits)&mask<<offset
				if got, want := [...]uint64{rows[0][i], rows[1][i], rows[2][i]}, [...]uint64{field, signed, inserted}; got != want {
					t.Fatalf("%d bits at %d of the %s%s %#x give %#x, not %#x", count, offset, n, form.lane, x, got, want)
				}
			}
		}
	}
}

func TestDotProducts(t *testing.T) {
	word := integers[5]
	in := word.integerOperands()
	for i := range 81 { // the extremes of every byte
		extremes := [...]uint64{0x80808080, 0x7f7f7f7f, 0xffffffff}
		in[0], in[1], in[2] = append(in[0], extremes[i%3]), append(in[1], extremes[i/3%3]), append(in[2], 0x7fff0000+uint64(i/9)<<14)
	}
	for _, signs := range []string{"uu", "ss", "us", "su"} {
		a, b, result := integers[int(truth(signs[0] == 'u'))], integers[int(truth(signs[1] == 'u'))], integers[4+int(truth(signs == "uu"))]
		vectors, packed := fmt.Sprintf("as_%s4(x), as_%s4(y)", a, b), fmt.Sprintf("4x8packed_%s_%s(x, y", signs, result)
		rows := evaluate(t, word, in, "(uint)dot("+vectors+")", "(uint)dot_"+packed+")",
			"(uint)dot_acc_sat("+vectors+", z)", "(uint)dot_acc_sat_"+packed+", z)", "z + dot("+vectors+")")
		for i := range in[0] {
			dot := new(big.Int)
			for at := 0; at < 32; at += 8 {
				dot.Add(dot, new(big.Int).Mul(a.integer(a.cut(in[0][i]>>at)), b.integer(b.cut(in[1][i]>>at))))
			}
			sum := new(big.Int).Add(dot, result.integer(in[2][i]))
			for at, want := range []*big.Int{dot, dot, result.saturate(sum), result.saturate(sum), sum} {
				if rows[at][i] != word.wrap(want) {
					t.Fatalf("form %d of %s is %#x, not %#x, for %#x, %#x, %#x", at, signs, rows[at][i], word.wrap(want), in[0][i], in[1][i], in[2][i])
				}
			}
		}
	}
}
