package builtin_test

import (
	"math"
	"math/big"
	"sync"
)

// The maths functions in far more bits than a double has, by their plainest series.

const precision = 160

type wide struct{ *big.Float }

func lift(x float64) wide { return wide{new(big.Float).SetPrec(precision).SetFloat64(x)} }

func (a wide) add(b wide) wide  { return wide{new(big.Float).Add(a.Float, b.Float)} }
func (a wide) sub(b wide) wide  { return wide{new(big.Float).Sub(a.Float, b.Float)} }
func (a wide) mul(b wide) wide  { return wide{new(big.Float).Mul(a.Float, b.Float)} }
func (a wide) div(b wide) wide  { return wide{new(big.Float).Quo(a.Float, b.Float)} }
func (a wide) over(n int) wide  { return a.div(wide{big.NewFloat(float64(n))}) }
func (a wide) neg() wide        { return wide{new(big.Float).Neg(a.Float)} }
func (a wide) abs() wide        { return wide{new(big.Float).Abs(a.Float)} }
func (a wide) sqrt() wide       { return wide{new(big.Float).Sqrt(a.Float)} }
func (a wide) scale(e int) wide { return wide{new(big.Float).SetMantExp(a.Float, e)} }
func (a wide) bits(n uint) wide { return wide{new(big.Float).SetPrec(n).Set(a.Float)} }

func (a wide) float() float64 {
	f, _ := a.Float64()
	return f
}

func (a wide) signedAs(b wide) wide {
	if b.Signbit() {
		return a.neg()
	}
	return a
}

// series sums term(k) for k from 0, until the terms no longer matter.
func series(term func(k int) wide) wide {
	sum := term(0)
	for k := 1; ; k++ {
		t := term(k)
		if t.Sign() == 0 || t.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec()) {
			return sum
		}
		sum = sum.add(t)
	}
}

// product sums first, first·ratio(1), first·ratio(1)·ratio(2) and so on.
func product(first wide, ratio func(k int) wide) wide {
	return series(func(k int) wide {
		if k > 0 {
			first = first.mul(ratio(k))
		}
		return first
	})
}

// oddSeries is atanh(x) for a square of x², and atan(x) for -x².
func oddSeries(x, square wide) wide {
	return series(func(k int) wide {
		if k > 0 {
			x = x.mul(square)
		}
		return x.over(2*k + 1)
	})
}

var (
	one = lift(1)
	ln2 = oddSeries(one.over(3), one.over(9)).scale(1)
	// longPi is enough to reduce the largest double.
	longPi = sync.OnceValue(func() wide {
		unit := one.bits(1400)
		return oddSeries(unit.over(5), unit.over(-25)).scale(4).sub(oddSeries(unit.over(239), unit.over(-239*239)).scale(2))
	})
)

func pi() wide { return longPi().bits(precision) }

func expm1(x wide) wide {
	if math.Abs(x.float()) < 0.5 {
		return product(x, func(k int) wide { return x.over(k + 1) })
	}
	return exp(x).sub(one)
}

func exp(x wide) wide {
	k := math.Round(x.float() / math.Ln2)
	if math.Abs(k) > 1e5 {
		return one.scale(int(math.Copysign(1e5, k)))
	}
	return expm1(x.sub(lift(k).mul(ln2))).add(one).scale(int(k))
}

func log1p(x wide) wide {
	if math.Abs(x.float()) > 0.5 {
		return log(x.add(one))
	}
	s := x.div(x.add(lift(2)))
	return oddSeries(s, s.mul(s)).scale(1)
}

func log(x wide) wide {
	e := x.mul(lift(0.75)).MantExp(nil)
	return log1p(x.scale(-e).sub(one)).add(ln2.mul(lift(float64(e))))
}

// sinpi is the sine of x half turns.
func sinpi(x wide) wide {
	k, _ := x.abs().add(lift(0.5)).Int(nil)
	r := x.abs().sub(wide{new(big.Float).SetInt(k)}).bits(precision).mul(pi())
	if k.Bit(0) == 1 {
		r = r.neg()
	}
	square := r.mul(r)
	return product(r, func(k int) wide { return square.over(-2 * k * (2*k + 1)) }).signedAs(x)
}

func cospi(x wide) wide { return sinpi(x.bits(1400).add(lift(0.5))) }
func sin(x wide) wide   { return sinpi(x.div(longPi())) }
func cos(x wide) wide   { return cospi(x.div(longPi())) }

func hypot(x, y wide) wide { return x.mul(x).add(y.mul(y)).sqrt() }

// atan2 halves the angle until the series is quick.
func atan2(y, x wide) wide {
	if x.Sign() < 0 {
		return pi().signedAs(y).sub(atan2(y, x.neg()))
	}
	for range 3 {
		x = x.add(hypot(x, y))
	}
	q := y.div(x)
	return oddSeries(q, q.mul(q).neg()).scale(3)
}

func asin(x wide) wide { return atan2(x, one.sub(x.mul(x)).sqrt()) }
func acos(x wide) wide { return atan2(one.sub(x.mul(x)).sqrt(), x) }
func sinh(x wide) wide { return expm1(x).sub(expm1(x.neg())).scale(-1) }
func cosh(x wide) wide { return exp(x).add(exp(x.neg())).scale(-1) }

func erf(x wide) wide {
	if math.Abs(x.float()) > 5 {
		return one.sub(erfc(x.abs())).signedAs(x)
	}
	square := x.mul(x)
	return product(x, func(k int) wide { return square.scale(1).over(2*k + 1) }).mul(exp(square.neg())).scale(1).div(pi().sqrt())
}

func erfc(x wide) wide {
	if x.float() <= 5 {
		return one.sub(erf(x))
	}
	fraction := x
	for k := 50.0; k > 0; k-- {
		fraction = x.add(lift(k / 2).div(fraction))
	}
	return exp(x.mul(x).neg()).div(fraction).div(pi().sqrt())
}

// gamma moves x up to where Stirling's series is enough.
func gamma(x wide) wide {
	if x.Sign() < 0 {
		return pi().div(sinpi(x).mul(gamma(one.sub(x))))
	}
	divisor := one
	for ; x.float() < 60; x = x.add(one) {
		divisor = divisor.mul(x)
	}
	sum, power := x.sub(lift(0.5)).mul(log(x)).sub(x), x
	for _, d := range []int{12, -360, 1260, -1680, 1188} {
		sum, power = sum.add(one.over(d).div(power)), power.mul(x).mul(x)
	}
	return exp(sum).mul(pi().scale(1).sqrt()).div(divisor)
}

// power is |x|^y, with the sign of x if odd is an odd integer.
func power(x, y wide, odd float64) wide {
	p := exp(y.mul(log(x.abs())))
	if math.Abs(math.Mod(odd, 2)) == 1 {
		return p.signedAs(x)
	}
	return p
}
