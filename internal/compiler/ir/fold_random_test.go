package ir

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var foldSeeds = flag.Int("foldseeds", 4000, "how many random functions to fold")

const trials = 6

// sample is a value with what it must be in each trial, by Eval of the unfolded instructions.
type sample struct {
	v     Value
	lanes [trials][]uint64
}

// grower builds a random function through Emit. It draws on few types and
// on recent values, so that the patterns that rules look for come up often.
type grower struct {
	*rand.Rand
	b       Builder
	check   verifier
	types   []Type
	samples []sample
	actual  map[Value]*[trials][]uint64 // what the instructions that were really built give
}

func newGrower(seed uint64) *grower {
	f := NewFunc("f", TVoid)
	return &grower{Rand: rand.New(rand.NewPCG(seed, 0)), b: Builder{Func: f, At: f.NewBlock(), Expand: seed%3 > 0},
		check: verifier{Func: f, stage: Gang}, actual: map[Value]*[trials][]uint64{}}
}

func pick[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

func (g *grower) pattern(k Kind) uint64 {
	if k.IsFloat() && g.IntN(5) > 0 {
		return k.round(pick(g.Rand, 0, 1, 2, 0.5, 3, 0.1, 0x1p127, 0x1p-140, 0x1p1023, math.Inf(1), math.NaN(), g.NormFloat64()) * pick(g.Rand, 1.0, -1))
	}
	n := g.Uint64N(uint64(k.Bits()))
	return pick(g.Rand, 0, 0, 1, k.Ones(), k.signBit(), k.signBit()-1, n, -n, 1<<n, 1<<n-1, uint64(k.Bits()-1),
		uint64(k.Bits()), uint64(k.Bits()/2), g.Uint64()>>n, g.Uint64()) & k.Ones()
}

func (g *grower) leaf(t Type, constant bool) sample {
	var s sample
	lanes := func() []uint64 {
		list := make([]uint64, t.Lanes())
		for i := range list {
			list[i] = g.pattern(t.Kind())
		}
		return list
	}
	fixed := slices.Repeat([]uint64{g.pattern(t.Kind())}, t.Lanes())
	if g.IntN(8) == 0 {
		fixed = lanes()
	}
	if constant {
		return g.constant(t.Kind(), fixed...)
	}
	for i := range s.lanes {
		s.lanes[i] = lanes()
	}
	s.v = g.b.AddParam(t)
	g.actual[s.v], g.samples = &s.lanes, append(g.samples, s)
	return s
}

func (g *grower) constant(k Kind, lanes ...uint64) sample {
	return sample{g.b.ConstVector(k, lanes), [trials][]uint64(slices.Repeat([][]uint64{lanes}, trials))}
}

func (g *grower) operand(t Type) sample {
	if g.IntN(4) == 0 {
		return g.leaf(t, true)
	}
	for _, s := range slices.Backward(g.samples) {
		if g.b.Type(s.v) == t && !(folder{&g.b}).isConst(s.v) && g.IntN(5) < 3 {
			return s
		}
	}
	return g.leaf(t, false)
}

// compute gives the lanes of any pure instruction.
func (g *grower) compute(in *Inst, from Kind, args [][]uint64) []uint64 {
	all, k := slices.Concat(args...), in.Type.Kind()
	out := make([]uint64, in.Type.Lanes())
	for i := range out {
		switch in.Op {
		case OpIndex:
			out[i] = all[0] + all[1]*uint64(in.Aux)
		case OpSplat, OpVector:
			out[i] = all[i%len(all)]
		case OpExtract, OpPermute:
			out[i] = all[args[1][i]]
		case OpInsert:
			all[args[2][0]] = args[1][0]
			out[i] = all[i]
		case OpShuffle:
			out[i] = all[g.b.WordsAt(in.Aux, len(out))[i]]
		case OpAny:
			out[i] = slices.Max(all)
		case OpAll:
			out[i] = slices.Min(all)
		case OpMaskBits:
			for lane, bit := range all {
				out[i] |= bit << lane
			}
		case OpBitcast:
			for bit := range k.Bits() {
				at := i*k.Bits() + bit
				out[i] |= all[at/from.Bits()] >> (at % from.Bits()) & 1 << bit
			}
		default:
			var x [3]uint64
			for j, a := range args {
				x[j] = a[i%len(a)]
			}
			out[i] = Eval(in.Op, k, from, x[0], x[1], x[2])
		}
	}
	return out
}

// breaksPromise reports whether an instruction's no-wrap flags are untrue of these operands.
func breaksPromise(in *Inst, args [][]uint64, result []uint64) bool {
	k := in.Type.Kind()
	for _, promise := range []Flags{NoSignedWrap, NoUnsignedWrap} {
		number := func(pattern uint64) *big.Int {
			if promise == NoSignedWrap {
				return big.NewInt(k.Signed(pattern))
			}
			return new(big.Int).SetUint64(pattern)
		}
		for i := 0; in.Flags&promise != 0 && i < len(result); i++ {
			x, y := number(args[0][i]), number(args[1][i])
			switch in.Op {
			case OpAdd:
				x.Add(x, y)
			case OpSub:
				x.Sub(x, y)
			case OpMul:
				x.Mul(x, y)
			default:
				x.Lsh(x, uint(min(args[1][i], 64)))
			}
			if x.Cmp(number(result[i])) != 0 {
				return true
			}
		}
	}
	return false
}

// propose draws an instruction, which may be ill-typed.
func (g *grower) propose(ops []Op) (in Inst, args []sample) {
	t, other := pick(g.Rand, g.types...), pick(g.Rand, g.types...)
	in = Inst{Op: pick(g.Rand, ops...), Type: t}
	var types []Type
	switch op := in.Op; {
	case op == OpSelect:
		types = []Type{pick(g.Rand, TBool, t.WithKind(Bool), t.WithKind(Bool)), t, t}
	case op.Is(Compares):
		in.Type, types = t.WithKind(Bool), []Type{t, t}
	case op.Is(Converts):
		types = []Type{pick(g.Rand, other, other, t.WithKind(Bool))}
	case op.Is(Lanewise):
		types = slices.Repeat([]Type{t}, op.Arity())
		if op == OpAdd || op == OpSub || op == OpMul || op == OpShl {
			in.Flags = Flags(g.IntN(4))
		}
	case op == OpIndex:
		in.Type, in.Aux, types = TPtr, pick[int64](g.Rand, 0, 1, 4, -12), []Type{TPtr, TI64}
	case op == OpSplat:
		types = []Type{t.Elem()}
	case op == OpVector:
		part := pick(g.Rand, t.Elem(), t.Kind().Vector(max(t.Lanes()/2, 1)))
		types = slices.Repeat([]Type{part}, t.Lanes()/part.Lanes())
	case op == OpExtract:
		in.Type, types = t.Elem(), []Type{t}
	case op == OpInsert:
		types = []Type{t, t.Elem()}
	case op == OpPermute:
		types = []Type{other}
	case op == OpShuffle:
		types = []Type{other, other}
	default:
		in.Type, types = pick(g.Rand, TBool, TI64), []Type{t.WithKind(Bool)}
	}
	for _, t := range types {
		args = append(args, g.operand(t))
	}
	numbers := func(n, limit int) []uint64 {
		list, start, step := make([]uint64, n), g.IntN(limit)&^(n-1), pick(g.Rand, 1, 1, g.IntN(limit))
		for i := range list {
			list[i] = uint64((start + i*step) % limit)
		}
		return list
	}
	switch in.Op {
	case OpExtract, OpInsert:
		args = append(args, g.constant(I32, numbers(1, t.Lanes())...))
	case OpPermute:
		args = append(args, g.constant(I32, numbers(t.Lanes(), other.Lanes())...))
	case OpShuffle:
		in.Aux = g.b.InternWords(numbers(t.Lanes(), 2*other.Lanes()))
	}
	return in, args
}

// run computes a value as it was really built.
func (g *grower) run(v Value, trial int) []uint64 {
	if (folder{&g.b}).isConst(v) {
		lanes := make([]uint64, g.b.Type(v).Lanes())
		for i := range lanes {
			lanes[i], _ = g.b.ConstLane(v, i)
		}
		return lanes
	}
	return g.actual[v][trial]
}

// try emits an instruction, unless it is ill-typed, and checks what was built for it.
func (g *grower) try(in Inst, args ...sample) (want sample, err error) {
	var values []Value
	for _, a := range args {
		values = append(values, a.v)
	}
	if !g.check.wellTyped(&in, values) {
		return want, nil
	}
	for trial := range trials {
		var lanes [][]uint64
		for _, a := range args {
			lanes = append(lanes, a.lanes[trial])
		}
		want.lanes[trial] = g.compute(&in, g.b.Type(values[0]).Kind(), lanes)
		if breaksPromise(&in, lanes, want.lanes[trial]) {
			in.Flags = 0
		}
	}
	built := len(g.b.Blocks[Entry].Code)
	want.v = g.b.Emit(in.Op, in.Type, in.Aux, in.Flags, values...)
	for _, v := range g.b.Blocks[Entry].Code[built:] {
		if !g.check.wellTyped(g.b.Inst(v), g.b.Args(v)) {
			return want, fmt.Errorf("%s became an ill-typed %s", in.Op, g.b.Op(v))
		}
		g.actual[v] = new([trials][]uint64)
		for trial := range trials {
			var lanes [][]uint64
			for _, a := range g.b.Args(v) {
				lanes = append(lanes, g.run(a, trial))
			}
			g.actual[v][trial] = g.compute(g.b.Inst(v), g.b.Type(g.b.Arg(v, 0)).Kind(), lanes)
			if breaksPromise(g.b.Inst(v), lanes, g.actual[v][trial]) {
				return want, fmt.Errorf("%s became %s with untrue flags", in.Op, g.b.Op(v))
			}
		}
	}
	k := in.Type.Kind()
	equal := func(a, b uint64) bool {
		return a == b || k.IsFloat() && math.IsNaN(k.float(a)) && math.IsNaN(k.float(b))
	}
	for trial := range trials {
		got := g.run(want.v, trial)
		if g.b.Type(want.v) != in.Type || !slices.EqualFunc(got, want.lanes[trial], equal) {
			g.b.Return(append(values, want.v)...)
			return want, fmt.Errorf("%s %s gave %x, want %x; its operands and result are returned", in.Op, in.Type, got, want.lanes[trial])
		}
		want.lanes[trial] = got // keeps the payload of a NaN
	}
	g.samples = append(g.samples, want)
	return want, nil
}

// opFamilies are the operations that rules relate to one another.
var opFamilies = [][]Op{
	{OpAdd, OpSub, OpMul, OpShl, OpXor},
	{OpAnd, OpOr, OpXor, OpShl, OpShrU, OpShrS, OpRotl, OpSub},
	{OpDivS, OpDivU, OpRemS, OpRemU, OpAnd, OpShrU, OpZExt},
	{OpSExt, OpZExt, OpTrunc, OpTrunc},
	{OpEq, OpNe, OpLtS, OpLeS, OpLtU, OpLeU, OpSelect, OpSelect, OpXor},
	{OpFEq, OpFNe, OpFLt, OpFLe, OpSelect, OpFExt, OpFTrunc},
	{OpFAdd, OpFSub, OpFMul, OpFDiv, OpFMA, OpFNeg, OpFNeg, OpFAbs},
	{OpIndex, OpIndex, OpSExt, OpZExt, OpAdd, OpMul},
	{OpSplat, OpVector, OpExtract, OpInsert, OpShuffle, OpBitcast, OpPermute},
}

func TestFoldingKeepsValues(t *testing.T) {
	for seed := range uint64(*foldSeeds) {
		g := newGrower(seed)
		r := g.Rand
		ops := slices.Concat(pick(r, opFamilies...), pick(r, opFamilies...))
		for range 3 {
			ops = append(ops, OpAdd+Op(r.IntN(int(OpLoad-OpAdd))))
		}
		kinds, lanes := []Kind{Bool, I8, I16, I32, I32, I64, I64}, pick(r, 1, 1, 2, 4)
		if slices.Contains(ops, OpFAdd) || slices.Contains(ops, OpFEq) {
			kinds = []Kind{F32, F32, F64, F64, I32, I64}
		}
		g.types = []Type{pick(r, kinds...).Vector(lanes), pick(r, kinds...).Vector(lanes)}
		if slices.Contains(ops, OpShuffle) {
			g.types = append(g.types, g.types[0].Kind().Vector(2*lanes))
		}
		for range 40 {
			in, args := g.propose(ops)
			if _, err := g.try(in, args...); err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, g.b.Func)
			}
		}
	}
}
