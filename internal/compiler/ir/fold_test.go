package ir

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const foldParams = "%x i32, %y i32, %l i64, %b i8, %f f32, %g f32, %c bool, %d bool, %p ptr, %v i32x4, %w i32x4, %u i8x16, %big f32x32"

// rebuild parses instructions, folds them, and prints those that the last one needs.
func rebuild(t *testing.T, body string, fold bool) string {
	t.Helper()
	m, err := Parse("func @f(" + foldParams + ") {\n" + strings.ReplaceAll(body, ";", "\n") + "\n}")
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	f := m.Funcs[0]
	b := Builder{Func: f, Expand: strings.Contains(body, "%expand")}
	code := f.Blocks[Entry].Code
	f.Blocks[Entry].Code = nil
	for _, v := range code {
		if in := *f.Inst(v); fold {
			f.Replace(v, b.Emit(in.Op, in.Type, in.Aux, in.Flags, f.Args(v)...))
		} else {
			f.Append(Entry, v)
		}
	}
	f.Resolve()
	needed := map[Value]bool{f.Terminator(Entry): true}
	code = f.Blocks[Entry].Code
	for i := len(code) - 1; i >= 0; i-- {
		if !needed[code[i]] {
			f.Delete(code[i])
		}
		for _, a := range f.Args(code[i]) {
			needed[a] = true
		}
	}
	f.Resolve()
	return f.String()
}

func TestFolds(t *testing.T) {
	text, err := os.ReadFile("testdata/folds.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		before, after, ok := strings.Cut(line, "=>")
		if !ok || strings.HasPrefix(line, "//") {
			continue
		}
		if strings.TrimSpace(after) == "same" {
			after = before
		}
		returned := func(body string) string {
			if !strings.Contains(body, " = ") {
				return "return " + body
			}
			return body + "; return %r"
		}
		if got := rebuild(t, returned(before), true); got != rebuild(t, returned(after), false) {
			t.Errorf("%sgave %s", line, got)
		}
	}
}

func TestFoldingAllocatesNothingUnlessItMatches(t *testing.T) {
	b := Builder{Func: NewFunc("f", TVoid, TI32, F32.Vector(8), TPtr, TI64)}
	b.NewBlock()
	x, v, p, l := b.Params[0], b.Params[1], b.Params[2], b.Params[3]
	seven, product, pattern := b.Int(TI32, 7), b.Binary(OpMul, x, x), b.InternWords([]uint64{0, 2, 4, 6, 8, 10, 12, 14})
	if n := testing.AllocsPerRun(10, func() {
		b.fold(OpAnd, TI32, 0, 0, []Value{product, seven})
		b.fold(OpLtS, TBool, 0, 0, []Value{product, seven})
		b.fold(OpFMul, b.Type(v), 0, 0, []Value{v, v})
		b.fold(OpShuffle, b.Type(v), pattern, 0, []Value{v, v})
		b.fold(OpVector, I32.Vector(2), 0, 0, []Value{x, product})
		b.fold(OpIndex, TPtr, 4, 0, []Value{p, l})
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestFoldingEndsOnACycle(t *testing.T) {
	for _, op := range []Op{OpAdd, OpMul, OpXor, OpRotl} {
		b := Builder{Func: NewFunc("f", TVoid, TI32)}
		b.NewBlock()
		phi := b.New(OpPhi, TI32, 0)
		own := b.Raw(op, TI32, 0, 0, phi, b.Int(TI32, 3))
		b.Replace(phi, own)
		if b.BinaryInt(op, own, 5); len(b.Insts) > 2*maxFolds {
			t.Errorf("%v made %d instructions", op, len(b.Insts))
		}
		if x := b.Params[0]; b.BinaryInt(OpAdd, x, 0) != x {
			t.Errorf("nothing folds after the cycle of %v", op)
		}
	}
}

func TestALoopThatNothingEntersMakesNoValueItsOwnOperand(t *testing.T) {
	for _, depth := range []int{1, 2, 3} {
		b := Builder{Func: NewFunc("f", TVoid)}
		b.NewBlock()
		vars := NewVars(b.Func)
		v := vars.New(TI32)
		var headers []BlockID
		for i := range depth {
			headers = append(headers, b.NewBlock())
			if i > 0 {
				b.AddEdge(headers[i-1], headers[i])
			}
		}
		b.At = headers[depth-1]
		next := b.BinaryInt(OpAdd, vars.Get(b.At, v), 1)
		b.AddEdge(b.At, headers[0])
		vars.Set(b.At, v, next)
		for _, header := range slices.Backward(headers) {
			vars.Seal(header)
		}
		if b.Find(b.Arg(next, 0)) == next {
			t.Errorf("with %d blocks, the sum is its own operand", depth)
		}
	}
}

// TestDivisionByConstants tries the dividends that a wrong multiplier fails on first: the largest, next to a multiple.
func TestDivisionByConstants(t *testing.T) {
	g := newGrower(0)
	g.b.Expand = true
	for i := range 6000 {
		k := pick(g.Rand, I8, I16, I32, I64)
		d, mask := pick(g.Rand, uint64(i/8), -uint64(i/8), g.pattern(k), g.pattern(k)+1)&k.Ones(), k.Ones()>>pick(g.Rand, 0, 0, g.IntN(k.Bits()))
		magnitude := max(min(d, -d&k.Ones()), 1)
		unsigned, signed := mask-mask%max(d, 1), k.signBit()-k.signBit()%magnitude
		lanes, before := 1+g.IntN(2), uint64(g.IntN(2))
		x := g.leaf(k.Vector(lanes), false)
		for trial, n := range []uint64{unsigned, mask, signed, -signed + 1, k.signBit(), g.Uint64()} {
			for lane := range uint64(lanes) {
				x.lanes[trial][lane] = (n - (lane ^ before)) & k.Ones()
			}
		}
		masked, err := g.try(Inst{Op: OpAnd, Type: k.Vector(lanes)}, x, g.constant(k, []uint64{mask, mask}[:lanes]...))
		for op := OpDivS; op <= OpRemU && err == nil; op++ {
			_, err = g.try(Inst{Op: op, Type: k.Vector(lanes)}, masked, g.constant(k, []uint64{d, d}[:lanes]...))
		}
		if err != nil {
			t.Fatalf("%s under mask %#x by %#x: %v", k, mask, d, err)
		}
	}
}
