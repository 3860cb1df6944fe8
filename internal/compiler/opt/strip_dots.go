package opt

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// dotStripWords is the lanes of a strip of dot products. More would leave too many trips over.
const dotStripWords = 8

// findDots makes each lane of the strip a word of several trips, if the loop only adds up terms of dot products.
func (s *strip) findDots() {
	d := dotFinder{rebuilder: rebuilder{Builder: ir.Builder{Func: s.Func}}, unit: s.unit, variance: s.variance}
	for _, v := range s.code {
		if s.Op(v) == ir.OpStore {
			return
		} else if s.Op(v) == ir.OpLoad {
			d.current = append(d.current, v)
		}
	}
	size := int64(s.Type(d.current[0]).Size())
	if slices.ContainsFunc(d.current, func(v ir.Value) bool { return int64(s.Type(v).Size()) != size }) {
		return
	}
	dots := map[ir.Value]product{}
	for phi := range s.sums {
		next := s.Arg(phi, fromLatch)
		at := slices.Index(s.Args(next), phi)
		if !d.isSum(next) || at < 0 {
			return
		}
		if dots[phi] = d.classify(laneOf{v: s.Arg(next, 1-at)}); dots[phi].x.load == ir.None || dots[phi].y.load == ir.None {
			return
		}
	}
	if len(dots) > 0 {
		s.dots, s.lanes, s.trips = dots, dotStripWords, dotStripWords*wordBytes/int(size)
	}
}

// nextSum is what a sum holds after the strip.
func (s *strip) nextSum(phi ir.Value) ir.Value {
	t, ok := s.dots[phi]
	if !ok {
		return s.vector(s.Arg(phi, fromLatch))
	}
	d := t.dot(&s.b, func(p part) ir.Value { return s.vectors[p.load] })
	return s.b.Emit(d.op, s.Type(d.x), 0, 0, d.x, d.y, s.vectors[phi])
}
