package workload

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
)

// factor is a number as C writes it, and the operator after it.
var factor = regexp.MustCompile(`^(?i:([-+]?0x[0-9a-f]+)[ul]*|([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?:[fh]|[ul]*))([*+]|$)`)

// terms splits a sum of products into its factors, spelt as floating-point numbers.
func (p *parser) terms(w word) (sum [][]string) {
	var product []string
	for rest := w.text; ; {
		m := factor.FindStringSubmatch(rest)
		if m == nil {
			p.fail(w, "%q is not a number such as 2.5, 1e-6 or 4*1024+1", w.text)
			return nil
		}
		if product = append(product, cmp.Or(m[2], m[1]+"p0")); m[3] != "*" {
			sum, product = append(sum, product), nil
		}
		if m[3] == "" {
			return sum
		}
		rest = rest[len(m[0]):]
	}
}

// number evaluates a sum of products in double precision, as the yardstick does.
func (p *parser) number(w word) (sum float64) {
	for _, factors := range p.terms(w) {
		product := 1.0
		for _, text := range factors {
			value, _ := strconv.ParseFloat(text, 64) // an infinity if it is out of range
			product *= value
		}
		sum += product
	}
	if math.IsInf(sum, 0) || math.IsNaN(sum) {
		p.fail(w, "%s is too large", w.text)
		return 0
	}
	return sum
}

// exactly evaluates one to more bits than any integer type has.
func (p *parser) exactly(w word) *big.Float {
	const precision = 128
	if n := p.number(w); math.Abs(n) < 1<<53 {
		return big.NewFloat(n)
	}
	sum := new(big.Float)
	for _, factors := range p.terms(w) {
		product := big.NewFloat(1).SetPrec(precision)
		for _, text := range factors {
			value, _, err := big.ParseFloat(text, 0, precision, big.ToNearestEven)
			if err != nil { // it underflows
				value = new(big.Float)
			}
			product.Mul(product, value)
		}
		sum.Add(sum, product)
	}
	return sum
}

// scalar sets an argument's value, which its type must be able to hold.
func (p *parser) scalar(a *Arg, w word) {
	var fits bool
	if a.Type.isFloat() {
		a.Value = p.number(w)
		fits = !math.IsInf(a.valueIn(0).at(0), 0)
	} else {
		n, accuracy := p.exactly(w).Int(nil)
		if a.Whole = n.Uint64(); n.Sign() < 0 {
			a.Whole = uint64(n.Int64())
		}
		fits = accuracy == big.Exact && n.String() == fmt.Sprint(a.valueIn(0).element(0))
	}
	if !fits {
		p.fail(w, "%s is not a value of type %s", w.text, a.Type)
	}
}

func (p *parser) numberRange(w word) Range {
	low, high, found := w.cut(":")
	if !found {
		high = low
	}
	return Range{p.number(low), p.number(high)}
}

func (p *parser) count(w word, limit int64) int {
	n := p.number(w)
	if n < 1 || n > float64(min(limit, math.MaxInt)) || n != math.Trunc(n) {
		p.fail(w, "%s is not a whole number from 1 to %d", w.text, limit)
		return 1
	}
	return int(n)
}

func (p *parser) notNegative(w word) float64 {
	n := p.number(w)
	if n < 0 {
		p.fail(w, "%s is negative", w.text)
	}
	return n
}
