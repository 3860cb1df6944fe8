package amd64

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/gangtest"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The input has three parts: any bits, then tame F32 and tame F64 numbers.
const (
	inputPart  = 2048
	resultSize = 512
	idiomCount = 12
)

// idioms builds trees whose inner nodes have one use each, since those are what selection merges.
type idioms struct {
	ir.Builder
	rng    *rand.Rand
	shared map[ir.Type]ir.Value
}

func choose[T any](g *idioms, options ...T) T { return options[g.rng.IntN(len(options))] }

func (g *idioms) kind() ir.Kind {
	return choose(g, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64, ir.F32, ir.F32, ir.F64)
}

// load reads a part of the input through some form of address.
func (g *idioms) load(t ir.Type, part int) ir.Value {
	p := g.Offset(g.Params[0], int64(part*inputPart+8*g.rng.IntN(32)))
	if g.rng.IntN(2) == 0 {
		i := g.BinaryInt(ir.OpAnd, g.Load(ir.TI64, g.Params[0], ir.Mem{}), 8)
		for range g.rng.IntN(3) {
			op := choose(g, ir.OpAdd, ir.OpShl, ir.OpMul)
			i = g.BinaryInt(op, i, map[ir.Op]int64{ir.OpAdd: 8, ir.OpShl: 1, ir.OpMul: choose[int64](g, 2, 3)}[op])
		}
		p = g.Index(p, i, choose[int64](g, 1, 2, 3, 4, 8))
	}
	return g.Load(t, p, ir.Mem{})
}

func (g *idioms) leaf(t ir.Type) ir.Value {
	part := max(int(t.Kind())-int(ir.F32)+1, 0)
	switch g.rng.IntN(7) {
	case 0, 1:
		if t.Kind().IsFloat() {
			return g.Float(t, choose(g, 0, 2, 2, -1.5))
		}
		return g.Int(t, choose[int64](g, 0, 0, -1, 1, 3, 8, 255, 0xFFFF, 0xFFFFFFFF, -200))
	case 2:
		return g.Splat(g.load(t.Elem(), part), t.Lanes())
	case 3:
		return g.Splat(g.Extract(g.load(t.Kind().Vector(8), part), g.rng.IntN(8)), t.Lanes())
	case 4:
		return g.load(t, part)
	}
	if g.shared[t] == ir.None {
		g.shared[t] = g.load(t, part)
	}
	return g.shared[t]
}

func (g *idioms) number(t ir.Type, depth int) ir.Value {
	next := func() ir.Value { return g.number(t, depth-1-g.rng.IntN(2)) }
	width := int64(t.Kind().Bits())
	switch n := g.rng.IntN(10); {
	case depth <= 0:
		return g.leaf(t)
	case n < 3:
		return g.Select(g.truth(t.Lanes(), depth-1), next(), g.leaf(t))
	case t.Kind().IsFloat() && n < 6:
		return g.Emit(ir.OpFMA, t, 0, 0, next(), next(), next())
	case t.Kind().IsFloat() && n < 8:
		return g.Unary(choose(g, ir.OpFNeg, ir.OpFNeg, ir.OpFAbs, ir.OpRint), next())
	case t.Kind().IsFloat():
		return g.Binary(choose(g, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFMin), next(), next())
	case n < 6:
		return g.Binary(choose(g, ir.OpAnd, ir.OpOr, ir.OpXor), choose(g, g.Not, g.Find, g.Find)(next()), next())
	case n < 8:
		return g.Binary(choose(g, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMinU), next(), next())
	}
	switch g.rng.IntN(8) {
	case 7:
		x := next()
		return g.Binary(ir.OpAnd, g.BinaryInt(ir.OpAdd, x, -1), x)
	case 6:
		return g.BinaryInt(ir.OpShrU, g.Binary(ir.OpMulHiU, next(), g.leaf(t)), choose[int64](g, 1, 7))
	case 5:
		return g.movedBytes(next(), 3)
	case 0:
		return g.Binary(choose(g, ir.OpShl, ir.OpShrS, ir.OpShrU), next(), g.BinaryInt(ir.OpAnd, next(), width-1))
	case 1:
		return g.BinaryInt(choose(g, ir.OpShl, ir.OpRotl), next(), choose[int64](g, 1, 3, 8, 16)%width)
	case 2:
		return g.Convert(choose(g, ir.OpSExt, ir.OpZExt), t.Kind(), g.truth(t.Lanes(), depth-1))
	case 3:
		return g.resize(t, g.Convert(ir.OpFToS, ir.I32, g.Unary(ir.OpRint, g.leaf(t.WithKind(ir.F32)))))
	}
	return g.resize(t, g.number(t.WithKind(choose(g, ir.I8, ir.I16, ir.I32, ir.I64)), depth-1))
}

// movedBytes shifts, masks and joins x, mostly by whole bytes.
func (g *idioms) movedBytes(x ir.Value, depth int) ir.Value {
	if depth == 0 {
		return x
	}
	t, moved := g.Type(x), g.movedBytes(x, depth-1)
	switch op := choose(g, ir.OpOr, ir.OpAnd, ir.OpShl, ir.OpShrU); op {
	case ir.OpOr:
		return g.Raw(op, t, 0, 0, moved, g.movedBytes(x, depth-1))
	case ir.OpAnd:
		return g.Raw(op, t, 0, 0, moved, g.Int(t, choose[int64](g, 0xFF, 0xFF00, 0xFF00FF00FF, 0x7F, -256, 1)))
	default:
		return g.Raw(op, t, 0, 0, moved, g.Int(t, choose[int64](g, 8, 8, 16, 24, 40, 4)%int64(t.Kind().Bits())))
	}
}

func (g *idioms) resize(t ir.Type, x ir.Value) ir.Value {
	if g.Type(x).Kind() > t.Kind() {
		return g.Convert(ir.OpTrunc, t.Kind(), x)
	}
	return g.Convert(choose(g, ir.OpSExt, ir.OpZExt), t.Kind(), x)
}

func (g *idioms) truth(lanes, depth int) ir.Value {
	t := g.kind().Vector(lanes)
	switch n := g.rng.IntN(10); {
	case depth > 0 && n < 2:
		return g.Not(g.truth(lanes, depth-1))
	case depth > 0 && n < 5:
		return g.Binary(choose(g, ir.OpAnd, ir.OpAnd, ir.OpOr, ir.OpXor), g.truth(lanes, depth-1), g.truth(lanes, depth-1))
	case depth > 0 && n < 7 && lanes == 1:
		lanes = choose(g, 2, 4, 16, 64)
		mask := g.truth(lanes, depth-1)
		if g.rng.IntN(2) == 0 {
			mask = g.Binary(choose(g, ir.OpAnd, ir.OpOr), g.Not(mask), g.Not(g.truth(lanes, depth-1)))
		}
		return g.Emit(choose(g, ir.OpAny, ir.OpAll), ir.TBool, 0, 0, mask)
	case t.Kind().IsFloat():
		operands := []ir.Value{g.load(t, 0), g.leaf(t)} // the first is often a NaN
		first := g.rng.IntN(2)
		return g.Binary(choose(g, ir.OpFEq, ir.OpFNe, ir.OpFLt, ir.OpFLe), operands[first], operands[1-first])
	case n == 9:
		return g.BinaryInt(choose(g, ir.OpEq, ir.OpNe, ir.OpLtS), g.Binary(ir.OpAnd, g.leaf(t), g.leaf(t)), 0)
	}
	return g.Binary(ir.OpEq+ir.Op(g.rng.IntN(len(orders))), g.number(t, depth-1), g.leaf(t))
}

func randomIdioms(seed uint64) *ir.Module {
	f := ir.NewFunc("idioms", ir.TI64, ir.TPtr, ir.TPtr)
	g := &idioms{ir.Builder{Func: f, At: f.NewBlock()}, rand.New(rand.NewPCG(seed, 3)), map[ir.Type]ir.Value{}}
	for i := range idiomCount {
		out, x := g.Offset(f.Params[1], int64(i*resultSize)), g.number(g.kind().Vector(choose(g, 1, 1, 1, 2, 8, 16, 32, 64)), 3)
		if t := g.Type(x); t.Kind().IsInt() && g.rng.IntN(2) == 0 {
			g.Store(out, g.leaf(t), ir.Mem{})
			operands, first := []ir.Value{g.Load(t, out, ir.Mem{}), choose(g, x, g.leaf(t))}, g.rng.IntN(2)
			x = g.Binary(choose(g, ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor), operands[first], operands[1-first])
		}
		if g.rng.IntN(3) > 0 {
			g.Store(out, x, ir.Mem{})
			continue
		}
		then, join := f.NewBlock(), f.NewBlock()
		g.Branch(g.truth(1, 3), then, join)
		g.At = then
		if t := g.Type(x); !t.IsVector() {
			x = g.Splat(x, 8)
		}
		g.Store(out, x, ir.Mem{})
		g.Jump(join)
		g.At = join
	}
	g.Return(g.Int(ir.TI64, 0))
	return &ir.Module{Funcs: []*ir.Func{f}}
}

func idiomInput() []byte {
	rng := rand.New(rand.NewPCG(4, 4))
	var in []byte
	for range inputPart {
		in = append(in, [...]byte{0, 0xFF, 0xFF, byte(rng.Uint32())}[rng.IntN(4)])
	}
	for range inputPart / 4 {
		in = binary.LittleEndian.AppendUint32(in, math.Float32bits(float32(rng.IntN(41)-20)/4))
	}
	for range inputPart / 8 {
		in = binary.LittleEndian.AppendUint64(in, math.Float64bits(float64(rng.IntN(41)-20)/4))
	}
	in[0] = 8
	return in
}

func TestIdioms(t *testing.T) {
	in := idiomInput()
	for _, v := range []variant{avx2, avx512} {
		t.Run(v.name, func(t *testing.T) {
			run := v.runner(t)
			for seed := range uint64(3 * *programs) {
				got, want := make([]byte, idiomCount*resultSize), make([]byte, idiomCount*resultSize)
				call(t, gangtest.Interpret, randomIdioms(seed), in, want)
				call(t, run, randomIdioms(seed), in, got)
				for at := 0; at < len(got); at += resultSize {
					if got, want := got[at:][:resultSize], want[at:][:resultSize]; !bytes.Equal(got, want) {
						t.Errorf("seed %d, result at %d:\n got %x\nwant %x", seed, at, bytes.TrimRight(got, "\x00"), bytes.TrimRight(want, "\x00"))
					}
				}
			}
		})
	}
}
