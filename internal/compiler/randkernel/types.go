package randkernel

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

type scalar struct {
	name          string
	size          int
	signed, float bool
}

var (
	tInt    = integer(4, true)
	tUint   = integer(4, false)
	tUlong  = integer(8, false)
	tFloat  = scalar{name: "float", size: 4, float: true}
	tDouble = scalar{name: "double", size: 8, float: true}
)

func integer(size int, signed bool) scalar {
	name := map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}[size]
	if !signed {
		name = "u" + name
	}
	return scalar{name: name, size: size, signed: signed}
}

func (t scalar) String() string { return t.name }

// wrapping is the type in which arithmetic on t cannot overflow.
func (t scalar) wrapping() scalar { return integer(max(t.size, 4), false) }

type vector struct {
	elem  scalar
	lanes int
}

func (v vector) String() string { return v.elem.name + width(v.lanes) }

func width(lanes int) string { return when(lanes > 1, strconv.Itoa(lanes)) }

func (v vector) size() int { return v.elem.size * abi.RoundUp(v.lanes, min(v.lanes, 2)) }

// tamed replaces the NaNs in a value.
func (v vector) tamed(value string) string {
	if v.lanes == 1 || !v.elem.float {
		return tamed(v.elem, value)
	}
	return fmt.Sprintf("({ %s wild = %s; wild == wild ? wild : (%[1]s)(7); })", v, value)
}

// someLanes is one, or the width of a vector.
func (g *generator) someLanes() int {
	if g.has(Vectors) && g.oneIn(2) {
		return pick(g, g.vectors...).lanes
	}
	return 1
}

func (g *generator) chooseTypes() {
	g.scalars = []scalar{tInt, tInt, tUint}
	allow := func(f Features, types ...scalar) {
		if g.has(f) {
			g.scalars = append(g.scalars, types...)
		}
	}
	allow(NarrowInts, integer(1, g.oneIn(2)), integer(2, g.oneIn(2)), integer(g.between(1, 2), g.oneIn(2)))
	allow(Longs, integer(8, true), tUlong)
	allow(Floats|Halves|Images, tFloat, tFloat)
	allow(Doubles, tDouble)
	for g.has(Vectors) && len(g.vectors) < 2 {
		g.vectors = append(g.vectors, vector{g.scalar(), pick(g, 2, 2, 3, 4, 4, 4, 8, 16)})
	}
}

func (g *generator) scalar() scalar { return pick(g, g.scalars...) }

func (g *generator) integer() scalar {
	for {
		if t := g.scalar(); !t.float {
			return t
		}
	}
}

func (g *generator) finite() float64 {
	return pick(g, 0, 1, 0.5, float64(g.IntN(20)), g.Float64(), g.Float64()*300, math.Ldexp(g.Float64(), g.between(-140, 120))) * pick(g, 1.0, 1, -1)
}

func (g *generator) bits(t scalar) uint64 {
	n := g.UintN(uint(8 * t.size))
	sign := uint64(1) << (8*t.size - 1)
	return pick(g, g.Uint64N(4), g.Uint64N(10), g.Uint64N(300), -g.Uint64N(10), 1<<n, 1<<n-1, sign-g.Uint64N(2), g.Uint64(), g.Uint64()) & (sign<<1 - 1)
}

func (g *generator) literal(t scalar) string {
	switch bits := g.bits(t); {
	case t == tFloat:
		return "(" + strconv.FormatFloat(g.finite(), 'e', -1, 32) + "f)"
	case t == tDouble:
		return "(" + strconv.FormatFloat(g.finite(), 'e', -1, 64) + ")"
	case t == tInt && bits != 1<<31:
		return fmt.Sprintf("(%d)", int32(bits))
	case t == tUint:
		return fmt.Sprintf("%du", bits)
	default:
		return fmt.Sprintf("((%s)%#xu)", t, bits)
	}
}

// data makes n elements. Some buffers hold runs, so that whole gangs sometimes agree.
func (g *generator) data(t scalar, n int) []byte {
	var bytes []byte
	var pattern uint64
	run := pick(g, 1, 1, 1, 3, 40)
	for i := range n {
		if i == 0 || g.oneIn(run) {
			pattern = g.element(t)
		}
		bytes = binary.LittleEndian.AppendUint64(bytes, pattern)[:len(bytes)+t.size]
	}
	return bytes
}

func (g *generator) element(t scalar) uint64 {
	x := g.finite()
	if g.oneIn(30) {
		x = pick(g, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	switch t {
	case tFloat:
		return uint64(math.Float32bits(float32(x)))
	case tDouble:
		return math.Float64bits(x)
	}
	return g.bits(t)
}
