package gangtest

// The shape of a generated function: its control flow and its operands.

import (
	"fmt"
	"math/rand/v2"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

type generator struct {
	ir.Builder
	*Case
	r       *rand.Rand
	in, out ir.Value
	visible []ir.Value // defined on every path to here
	reuse   int        // the percentage of operands taken from visible
	lanes   int        // of most vectors
	kinds   []ir.Kind  // of most data
}

func newGenerator(c *Case, r *rand.Rand, result ir.Type) *generator {
	f := ir.NewFunc(fmt.Sprint("f", len(c.Module.Funcs)), result, ir.TPtr, ir.TPtr)
	c.Module.Funcs = append(c.Module.Funcs, f)
	return &generator{
		Builder: ir.Builder{Func: f, At: f.NewBlock()}, Case: c, r: r,
		in: f.Params[0], out: f.Params[1], lanes: 1, kinds: dataKinds,
	}
}

// Random generates a program with branches, loops, calls and many live values.
func Random(seed uint64) *Case {
	c := &Case{Module: &ir.Module{}}
	r := rand.New(rand.NewPCG(seed, 7))
	g := newGenerator(c, r, ir.TI64)
	g.program(4+r.IntN(60), 2)
	g.Return(g.value(ir.TI64))
	return c
}

// alone generates one operation at every width, on fresh operands.
func (s step) alone() *Case {
	c := &Case{Module: &ir.Module{}}
	g := newGenerator(c, rand.New(rand.NewPCG(uint64(s.op), uint64(s.kind))), ir.TI64)
	for _, g.lanes = range []int{1, 2, 4, 8, 16, 32, 64, 128} {
		for range max(16/g.lanes, 3) {
			g.observe(g.apply(s, g.lanes))
		}
	}
	g.Return(g.Int(ir.TI64, 0))
	return c
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.r.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.r.IntN(100) < percent }

func (g *generator) program(length, depth int) {
	g.reuse, g.lanes = 80, oneOf(g, 1, 2, 4, 8, 8, 16, 16, 32, 32, 64)
	if g.chance(60) {
		g.kinds = []ir.Kind{oneOf(g, dataKinds...), oneOf(g, ir.I32, ir.F32)}
	}
	g.statements(length, depth)
	for _, v := range g.visible {
		if g.chance(70) {
			g.observe(v)
		}
	}
}

func (g *generator) statements(n, depth int) {
	for range n {
		switch roll := g.r.IntN(100); {
		case depth > 0 && roll < 5:
			g.conditional(depth - 1)
		case depth > 0 && roll < 10:
			g.loop(depth - 1)
		case depth > 0 && roll < 11:
			g.call()
		default:
			s, kind := oneOf(g, steps()...), g.someKind()
			for tries := 0; s.kind != kind && tries < 40; tries++ {
				s = oneOf(g, steps()...)
			}
			if v := g.apply(s, g.someLanes()); v != ir.None {
				g.visible = append(g.visible, v)
				if g.chance(10) {
					g.observe(v)
				}
			}
		}
	}
}

func (g *generator) someKind() ir.Kind {
	if g.chance(15) {
		return ir.Bool
	}
	return oneOf(g, g.kinds...)
}

func (g *generator) someLanes() int {
	if g.chance(80) {
		return g.lanes
	}
	return oneOf(g, 1, 1, 1, 1, 2, 4, 8, 16)
}

func (g *generator) someTypes() []ir.Type {
	types := make([]ir.Type, 1+g.r.IntN(oneOf(g, 3, 3, 12)))
	for i := range types {
		types[i] = g.someKind().Vector(g.someLanes())
	}
	return types
}

func (g *generator) values(types []ir.Type) []ir.Value {
	values := make([]ir.Value, len(types))
	for i, t := range types {
		values[i] = g.value(t)
	}
	return values
}

// conditional makes a diamond, or a triangle with its critical edge.
func (g *generator) conditional(depth int) {
	types, join := g.someTypes(), g.NewBlock()
	skipped := g.values(types)
	arms := []ir.BlockID{g.NewBlock(), join}
	incoming := [][]ir.Value{skipped}
	if g.chance(50) {
		arms[1], incoming = g.NewBlock(), nil
	}
	g.Blocks[arms[0]].Cold = g.chance(20)
	g.Branch(g.value(ir.TBool), arms[0], arms[1])
	for _, arm := range arms[:2-len(incoming)] {
		outer := len(g.visible)
		g.At = arm
		g.statements(g.r.IntN(8), depth)
		incoming = append(incoming, g.values(types))
		g.Jump(join)
		g.visible = g.visible[:outer]
	}
	g.At = join
	for i, t := range types {
		g.visible = append(g.visible, g.Raw(ir.OpPhi, t, 0, 0, incoming[0][i], incoming[1][i]))
	}
}

func (g *generator) loop(depth int) {
	types, header, exit := g.someTypes(), g.NewBlock(), g.NewBlock()
	phis := g.values(types)
	g.Jump(header)
	g.At = header
	counter := g.Raw(ir.OpPhi, ir.TI32, 0, 0, g.Int(ir.TI32, 0), ir.None)
	for i, t := range types {
		phis[i] = g.Raw(ir.OpPhi, t, 0, 0, phis[i], ir.None)
	}
	g.visible = append(append(g.visible, counter), phis...)
	g.statements(g.r.IntN(16), depth)
	for i, v := range g.values(types) {
		g.Args(phis[i])[1] = v
	}
	next := g.withInt(ir.OpAdd, counter, 1)
	g.Args(counter)[1] = next
	g.Branch(g.withInt(ir.OpLtS, next, int64(1+g.r.IntN(3))), header, exit)
	g.At = exit
}

func (g *generator) call() {
	index := len(g.Module.Funcs)
	callee := newGenerator(g.Case, g.r, ir.TVoid)
	callee.visible = []ir.Value{callee.AddParam(ir.TI64), callee.AddParam(ir.TI64)}
	callee.program(g.r.IntN(10), g.r.IntN(2))
	callee.Return()
	g.Raw(ir.OpCall, ir.TVoid, int64(index), 0, g.in, g.out, g.value(ir.TI64), g.value(ir.TI64))
}

// value is an operand: an earlier result, or something new.
func (g *generator) value(t ir.Type) ir.Value {
	if g.chance(g.reuse) {
		for i := len(g.visible) - 1; i >= 0; i-- {
			if g.Type(g.visible[i]) == t && g.chance(50) {
				return g.visible[i]
			}
		}
	}
	k := t.Kind()
	switch roll := g.r.IntN(100); {
	case roll < 12:
		return g.Const(t, awkward(g.r, k))
	case roll < 17:
		lanes := make([]uint64, t.Lanes())
		for i := range lanes {
			lanes[i] = awkward(g.r, k)
		}
		return g.ConstVector(k, lanes)
	case roll < 27 && t.IsVector():
		return g.emit(ir.OpSplat, t, g.value(t.Elem()))
	case k == ir.Bool:
		data := t.WithKind(oneOf(g, g.kinds...))
		if data.Kind().IsFloat() {
			return g.binary(ir.OpFLt, g.value(data), g.loaded(data))
		}
		return g.binary(oneOf(g, ir.OpLtS, ir.OpLeU), g.value(data), g.loaded(data))
	case roll < 42 && k.IsInt() && k > ir.I8:
		narrow := t.WithKind(k - 1 - ir.Kind(g.r.IntN(int(k-ir.I8))))
		return g.emit(oneOf(g, ir.OpSExt, ir.OpZExt), t, g.value(narrow))
	case roll < 50 && k.IsInt():
		return g.withInt(oneOf(g, ir.OpShrU, ir.OpShrS), g.loaded(t), int64(g.r.IntN(k.Bits())))
	}
	return g.loaded(t)
}

func (g *generator) loaded(t ir.Type) ir.Value {
	return g.Raw(ir.OpLoad, t, aligned(t), 0, g.somewhere(t.Kind(), t.Size()))
}

func aligned(t ir.Type) int64 { return ir.Mem{Align: t.Kind().Size()}.Aux() }

// somewhere is an address in the input that size bytes of that kind follow.
func (g *generator) somewhere(k ir.Kind, size int) ir.Value {
	return g.at(g.in, regionOf(k)+g.r.IntN(regionSize-size+1)&-k.Size())
}

func (g *generator) at(base ir.Value, offset int) ir.Value {
	return g.Raw(ir.OpIndex, ir.TPtr, 1, 0, base, g.Int(ir.TI64, int64(offset)))
}

// reserve is the address of new room in the output. A margin shows stray stores.
func (g *generator) reserve(size int, what string) ir.Value {
	offset := g.outputSize()
	g.outputs = append(g.outputs, output{offset, (size + 15) &^ 7, what})
	return g.at(g.out, offset)
}

// observe stores a value, if there is one.
func (g *generator) observe(v ir.Value) {
	if v == ir.None {
		return
	}
	what := fmt.Sprintf("%v %v", g.Op(v), g.Type(v))
	for _, a := range g.Args(v) {
		what += fmt.Sprintf(" (%v %v)", g.Op(a), g.Type(a))
	}
	if t := g.Type(v); t.Kind() == ir.Bool {
		v = g.emit(ir.OpSExt, t.WithKind(oneOf(g, ir.I8, ir.I32, ir.I32)), v)
	}
	v = g.withoutNaN(v)
	g.Raw(ir.OpStore, ir.TVoid, aligned(g.Type(v)), 0, g.reserve(g.Type(v).Size(), what), v)
}

// withoutNaN hides the unspecified bits of NaNs.
func (g *generator) withoutNaN(v ir.Value) ir.Value {
	t := g.Type(v)
	if !t.Kind().IsFloat() {
		return v
	}
	return g.emit(ir.OpSelect, t, g.binary(ir.OpFEq, v, v), v, g.Float(t, 12345))
}

// The generator never folds, so that back ends meet every form.
func (g *generator) emit(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	return g.Raw(op, t, 0, 0, args...)
}

func (g *generator) binary(op ir.Op, x, y ir.Value) ir.Value {
	if op.Is(ir.Compares) {
		return g.emit(op, g.Type(x).WithKind(ir.Bool), x, y)
	}
	return g.emit(op, g.Type(x), x, y)
}

func (g *generator) withInt(op ir.Op, x ir.Value, n int64) ir.Value {
	return g.binary(op, x, g.Int(g.Type(x), n))
}
