package arm64

// Moving lanes. A shuffle is read as a pattern of bytes, and compared with those
// of the instructions that need no table.

import (
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

func (s *selector) laneNumber(v ir.Value) int {
	n, _ := s.IR.ConstInt(v)
	return int(n)
}

func (s *selector) toLowLane(x vreg, size, lane int) vreg {
	if lane == 0 {
		return x
	}
	return s.op(quad, dupLane|full|laneField(size, lane), x)
}

// extract leaves zeros above an integer.
func (s *selector) extract(x vreg, t ir.Type, lane int) vreg {
	if t.Kind().IsFloat() {
		return s.toLowLane(x, t.Size(), lane)
	}
	return s.op(t, umov|when(t.Size() == 8, full)|laneField(t.Size(), lane), x)
}

func (s *selector) rearrange(v ir.Value) vreg {
	t := s.IR.Type(v)
	x, y, z := s.operands(v)
	size := t.Kind().Size()
	switch s.IR.Op(v) {
	case ir.OpSplat:
		if s.Foldable(x) {
			return s.op(t, ld1r|full|word(log2(size))<<10, s.arg(x, 0))
		}
		return s.op(t, dupLane|when(!t.Kind().IsFloat(), dup)|full|laneField(size, 0), s.Use(x))
	case ir.OpInsert:
		return s.insert(t, x, y, s.laneNumber(z))
	case ir.OpVector:
		if t.Size() == 16 && (s.Sole(y, ir.OpFTrunc) || s.Sole(y, ir.OpFToHalf)) {
			return s.update(t, fcvtn|full|when(size == 4, isDouble), s.Use(x), s.arg(y, 0))
		}
		return s.directly(v, zip1|full|lanesOf(t.Size()/2))
	case ir.OpLookUp:
		return s.directly(v, tbl|full)
	}
	return s.shuffle(t, s.bytesOf(v), [2]ir.Value{x, y})
}

func (s *selector) insert(t ir.Type, into, x ir.Value, lane int) vreg {
	field, fresh := laneField(t.Kind().Size(), lane), lane == 0 && s.IR.Op(into) == ir.OpUndef
	var low vreg
	switch {
	case t.Kind().IsFloat():
		low = s.Use(x)
	case s.Foldable(x):
		low = s.load(t, codegen.Vector, x, loads)
	case fresh:
		return s.op(t, fmovToD, s.Use(x))
	default:
		return s.update(t, ins|field, s.Use(into), s.Use(x))
	}
	if fresh {
		return low
	}
	return s.update(t, insLane|field, s.Use(into), low)
}

// pattern says where each byte of a result is: 0 to 15 in one register, 16 to 31 in another, or -1 anywhere.
type pattern [16]int8

func patternOf(source func(at int) int) (p pattern) {
	for i := range p {
		p[i] = int8(source(i))
	}
	return p
}

func (s *selector) bytesOf(shuffle ir.Value) pattern {
	x, y, _ := s.operands(shuffle)
	size, n, lanes := s.IR.Type(x).Kind().Size(), s.IR.Type(x).Lanes(), s.IR.Words(shuffle)
	return patternOf(func(i int) int {
		if i/size >= len(lanes) || lanes[i/size] == ir.AnyLane {
			return -1
		}
		lane := int(lanes[i/size])
		return lane%n*size + i%size + int(when(lane >= n && x != y, 16))
	})
}

func (p *pattern) isUpperHalf() bool {
	for i, b := range p {
		if b >= 0 && (i >= 8 || int(b) != i+8) {
			return false
		}
	}
	return true
}

// fits reports whether an instruction with the given pattern makes p, and which of p's registers each operand is.
func (p *pattern) fits(made *pattern) (operands [2]int8, ok bool) {
	operands = [2]int8{-1, -1}
	for i, b := range p {
		if b < 0 {
			continue
		}
		if made[i] < 0 || made[i]%16 != b%16 || operands[made[i]/16] == 1-b/16 {
			return operands, false
		}
		operands[made[i]/16] = b / 16
	}
	return operands, true
}

// mover is an instruction that rearranges bytes. One with no word changes nothing.
type mover struct {
	word     word
	pattern  pattern
	operands int
	inPlace  bool // it changes its first operand
}

var movers = sync.OnceValue(func() []mover {
	all := []mover{{pattern: patternOf(func(i int) int { return i })}}
	for size := 8; size > 0; size /= 2 {
		// An instruction on n lanes takes lane i from the lane that from gives, of both operands joined.
		lanewise := func(w word, operands, n int, from func(i int) int) {
			all = append(all, mover{word: w | when(n*size == 16, full), operands: operands, inPlace: w&^0x1F7800 == insLane,
				pattern: patternOf(func(i int) int {
					if i >= n*size {
						return -1
					}
					return from(i/size)/n*16 + from(i/size)%n*size + i%size
				})})
		}
		for n := 16 / size; n >= max(8/size, 2); n /= 2 {
			for half := range 2 {
				w := when(half == 1, second) | lanesOf(size)
				lanewise(uzp1|w, 2, n, func(i int) int { return 2*i + half })
				lanewise(zip1|w, 2, n, func(i int) int { return i/2 + i%2*n + half*n/2 })
				lanewise(trn1|w, 2, n, func(i int) int { return i&^1 + i%2*n + half })
			}
		}
		n := 16 / size
		for i, w := range [...]word{rev16, rev32, rev64} {
			if group := 2 << i / size; group > 1 {
				lanewise(w|lanesOf(size), 1, n, func(lane int) int { return lane ^ (group - 1) })
			}
		}
		for from := range n {
			lanewise(dupLane|laneField(size, from), 1, n, func(int) int { return from })
			if size == 1 && from > 0 {
				lanewise(ext|word(from)<<11, 2, n, func(i int) int { return i + from })
			}
			for to := 0; to < n && size >= 4; to++ {
				lanewise(insLane|laneField(size, to)|word(from*size)<<11, 2, n, func(i int) int {
					if i == to {
						return n + from
					}
					return i
				})
			}
		}
	}
	return all
})

func (s *selector) shuffle(t ir.Type, p pattern, sources [2]ir.Value) vreg {
	all := movers()
	for i := range all {
		m := &all[i]
		which, ok := p.fits(&m.pattern)
		if !ok {
			continue
		}
		a, b := sources[max(which[0], 0)], sources[max(which[1], 0)]
		switch {
		case which[0] < 0:
			a = b
		case which[1] < 0:
			b = a
		}
		switch {
		case m.word == 0:
			return s.Use(a)
		case m.inPlace:
			return s.update(t, m.word, s.Use(a), s.Use(b))
		case m.operands == 1:
			return s.op(t, m.word, s.Use(a))
		}
		return s.op(t, m.word, s.Use(a), s.Use(b))
	}
	var result vreg
	for which, source := range sources {
		var indices [16]uint64
		needed := false
		for i, b := range p {
			if indices[i] = 0xff; b >= 0 && int(b/16) == which {
				indices[i], needed = uint64(b%16), true
			}
		}
		if needed && result == 0 {
			result = s.op(t, tbl|full, s.Use(source), s.Lanes(quad, indices[:]))
		} else if needed {
			result = s.update(t, tbx|full, result, s.Use(source), s.Lanes(quad, indices[:]))
		}
	}
	return result
}
