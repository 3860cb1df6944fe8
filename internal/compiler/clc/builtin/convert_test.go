package builtin_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
)

var roundings = []struct {
	suffix string
	round  func(float64) float64
	mode   big.RoundingMode
}{
	{"_rte", math.RoundToEven, big.ToNearestEven},
	{"_rtz", math.Trunc, big.ToZero},
	{"_rtp", math.Ceil, big.ToPositiveInf},
	{"_rtn", math.Floor, big.ToNegativeInf},
}

// roundTo rounds a finite x to a format, which is described as number.format does.
func roundTo(x wide, rounding, digits, least int, largest float64) float64 {
	r := roundings[rounding]
	if x.MantExp(nil) < least {
		scaled := x.scale(digits - least).float()
		return math.Ldexp(r.round(scaled), least-digits)
	}
	y, _ := new(big.Float).SetPrec(uint(digits)).SetMode(r.mode).Set(x.Float).Float64()
	switch {
	case math.Abs(y) <= largest:
		return y
	case r.round(math.Copysign(0.75, y)) == 0:
		return math.Copysign(largest, y)
	}
	return math.Copysign(inf, y)
}

// boundaries gives values beside powers of two, and beside ties between numbers of fewer digits.
func (n number) boundaries() []uint64 {
	var values []uint64
	r := seeded()
	for _, e := range []int{-150, -149, -127, -25, -24, -15, -14, -1, 0, 1, 7, 8, 15, 16, 24, 25, 31, 32, 53, 54, 62, 63, 64, 127, 128} {
		for _, fraction := range []float64{0, 0x1p-11, 0x3p-11, 0x1p-24, 0x3p-24, 0.5, 1 - 0x1p-11, 1 - 0x1p-24, r.Float64()} {
			x := math.Ldexp(1+fraction, e)
			if n.isFloat() {
				values = append(values, n.encode(x)-1, n.encode(x), n.encode(-x), n.encode(-x)+1)
			} else if e >= 0 && e < n.bits {
				values = append(values, uint64(x)-1, uint64(x), -uint64(x), -uint64(x)-1, uint64(x)+1<<max(e-53, 0))
			}
		}
	}
	if n.isFloat() {
		values = append(values, n.operands(1)[0][:2*len(edges)]...)
	}
	for i := range values {
		values[i] = n.cut(values[i])
	}
	return values
}

// converted gives the pattern that a conversion must give, if it is defined.
func converted(from, to number, pattern uint64, rounding int, saturate bool) (want uint64, defined bool) {
	x, value := from.float(pattern), lift(0)
	switch {
	case !from.isFloat():
		value.SetInt(from.integer(pattern))
	case to.isFloat() && !ordinary(x):
		return to.encode(x), !math.IsNaN(x)
	case math.IsNaN(x):
		return 0, saturate
	case to.isFloat():
		value = lift(x)
	default:
		value = lift(max(min(roundings[rounding].round(x), 1e30), -1e30))
	}
	if to.isFloat() {
		digits, least := to.format()
		return to.encode(roundTo(value, rounding, digits, least, to.largest())), true
	}
	whole, _ := value.Int(nil)
	if saturate {
		whole = to.saturate(whole)
	}
	return to.wrap(whole), !from.isFloat() || whole.Cmp(to.saturate(whole)) == 0
}

func TestConvert(t *testing.T) {
	numbers := slices.Concat(integers, floats, []number{half})
	for _, from := range numbers {
		values := from.boundaries()
		for _, to := range numbers {
			var expressions []string
			for _, saturate := range []string{"", "_sat"}[:2-int(truth(to.isFloat()))] {
				for i, r := range roundings {
					expressions = append(expressions, to.pattern(fmt.Sprintf([]string{"convert_%s%s%s(x%.0s)", "convert_%s2%s%s((%s2)(1, x)).y"}[i%2], to, saturate, r.suffix, from)))
				}
			}
			for at, row := range evaluate(t, from, [][]uint64{values}, expressions...) {
				for i, got := range row {
					if want, defined := converted(from, to, values[i], at%4, at >= 4); defined && got != want {
						t.Errorf("%s is %#x, not %#x, for the %s %#x", expressions[at], got, want, from, values[i])
						break
					}
				}
			}
		}
	}
}

func identical(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestHalfLoadsAndStores(t *testing.T) {
	for _, n := range floats {
		values := n.boundaries()
		for rounding, r := range roundings {
			store := fmt.Sprintf("vstore_half2%s((%s2)(1, x), 0, (half *)&integer)", r.suffix, n)
			rows := evaluate(t, n, [][]uint64{values}, "("+store+", (uint)integer >> 16)", single.pattern("vload_half(1, (half *)&integer)"))
			for i, pattern := range values {
				want := n.float(pattern)
				if ordinary(want) {
					want = roundTo(lift(want), rounding, 11, -13, 65504)
				}
				if !identical(fromHalf(rows[0][i]), want) || !identical(single.float(rows[1][i]), want) {
					t.Errorf("%s stores %#x and loads %x for %x, not %x", store, rows[0][i], single.float(rows[1][i]), n.float(pattern), want)
					break
				}
			}
		}
	}
}
