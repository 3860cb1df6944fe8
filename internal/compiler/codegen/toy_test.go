package codegen

import (
	"fmt"
	"math/rand/v2"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// toy is a back end whose instructions have random constraints and compute a
// fresh token each time they run. It follows a random path twice, through the
// virtual registers and through the emitted code, and compares what each reads.
type toy struct {
	Compiler
	rng    *rand.Rand
	steps  []func() (next Label)
	labels []int

	choices *rand.Rand
	regs    [numRegs]token
	stack   map[int32]token // by 8-byte word
	trace   [][numUses]token
	done    int
	err     error
}

// token is the number of the step that made a value, minus a constant's, or 0 for rubbish.
type token int

const (
	onwards Label = -1
	stop    Label = -2

	pathSteps        = 3000
	anything   token = 1 << 30
	firstParam token = 1 << 29
)

func (t *toy) Lower(v ir.Value) VReg {
	in := Inst{Fold: uint8(t.rng.IntN(8))}
	args := t.IR.Args(v)
	for i, a := range args {
		in.Use[i] = t.Use(a)
	}
	switch typ := t.IR.Type(v); {
	case t.IR.Op(v) == ir.OpBranch:
		in.Role = Branch
	case t.IR.Op(v) == ir.OpReturn:
		in.Role = Return
	case typ != ir.TVoid:
		in.Def = t.NewFor(typ)
		switch t.rng.IntN(6) {
		case 0:
			in.Role, in.Temp = Early, t.NewFor(typ)
		case 1:
			in.Clobbers = 5
		case 2, 3, 4:
			for i, a := range args {
				if t.IR.Type(a) == typ && t.rng.IntN(3) > 0 {
					in.Tie |= 1 << i
				}
			}
		}
	}
	return t.Add(in)
}

func (t *toy) NewLabels(n int) Label {
	t.labels = append(t.labels, make([]int, n)...)
	return Label(len(t.labels) - n)
}

func (t *toy) Bind(l Label, _ bool) { t.labels[l] = len(t.steps) }
func (t *toy) Line(ir.Pos)          {}
func (t *toy) Prologue(int32, bool) {}
func (t *toy) Jump(to Label)        { t.steps = append(t.steps, func() Label { return to }) }

func (t *toy) then(do func()) {
	t.steps = append(t.steps, func() Label { do(); return onwards })
}

func (t *toy) Copy(to, from Reg, _ int)         { t.then(func() { t.regs[to] = t.regs[from] }) }
func (t *toy) Load(to Reg, from Home, size int) { t.then(func() { t.regs[to] = t.read(from) }) }

func (t *toy) Store(offset int32, from Reg, size int) {
	if from.Class() != Vector && size != 8 {
		t.err = fmt.Errorf("a store of %d bytes from register %d", size, from)
	}
	t.then(func() {
		for at := offset; at < offset+int32(size); at += 8 {
			t.stack[at] = t.regs[from]
		}
	})
}

func (t *toy) read(h Home) token {
	if h.Constant != nil {
		return -token(t.known[*h.Constant])
	}
	return t.stack[h.Offset]
}

func (t *toy) Encode(in *Inst) {
	t.steps = append(t.steps, func() Label { return t.execute(in) })
}

func (t *toy) Branch(in *Inst, when bool, to Label) {
	t.steps = append(t.steps, func() Label {
		next := t.execute(in)
		if next == onwards && t.choices.IntN(2) == 0 == when {
			return to
		}
		return next
	})
}

func (t *toy) execute(in *Inst) Label {
	if t.done == len(t.trace) {
		return stop
	}
	for n := range 8 {
		if in.Clobbers>>n&1 != 0 {
			t.regs[n] = 0
		}
	}
	if in.Role == Early {
		t.regs[in.Regs[Def]], t.regs[in.Regs[Temp]] = 0, 0
	}
	tied, folds := in.Tie == 0, 0
	for i, u := range in.Use {
		var got token
		switch r := in.Regs[i]; {
		case u == 0:
		case in.Role == Call:
			got = t.regs[toyRegisters.Params[i]]
		case r == InMemory:
			got, folds = t.read(t.Home(u)), folds+2-int(in.Fold>>i&1)
		default:
			got, tied = t.regs[r], tied || in.Tie>>i&1 != 0 && r == in.Regs[Def]
		}
		if want := t.trace[t.done][i]; got != want && want != anything {
			t.err = fmt.Errorf("step %d, %+v: input %d, %+v, is %d, want %d", t.done, *in, i, t.values[u], got, want)
		}
	}
	if !tied || folds > 1 {
		t.err = fmt.Errorf("%+v breaks a constraint", *in)
	}
	t.done++
	if in.Role == Call {
		t.regs = [numRegs]token{}
	} else if in.Def != 0 {
		t.regs[in.Regs[Def]] = token(t.done)
	}
	if in.Role == Return || t.err != nil {
		return stop
	}
	return onwards
}

// expect records what each instruction on a path should read.
func (t *toy) expect() {
	now := make([]token, len(t.values))
	for u, v := range t.values {
		if v.undef {
			now[u] = anything
		} else if v.constant != 0 {
			now[u] = -token(u)
		}
	}
	for i, u := range t.params {
		if u != 0 {
			now[u] = firstParam + token(i)
		}
	}
	t.trace = t.trace[:0]
	for next := int32(0); next >= 0 && len(t.trace) < pathSteps; {
		b := &t.blocks[next]
		next = b.succs[0]
		for _, in := range t.insts[b.code.from:b.code.to] {
			if in.Role == Jump {
				break
			}
			var inputs [numUses]token
			for i, u := range in.Use {
				inputs[i] = now[u]
			}
			if t.trace = append(t.trace, inputs); in.Def != 0 {
				now[in.Def] = token(len(t.trace))
			} else if in.Role == Branch {
				next = b.succs[t.choices.IntN(2)]
			}
		}
		var passed []token
		for _, p := range t.phisAfter(b) {
			passed = append(passed, now[t.phiArgs[p.args+b.predIndex]])
		}
		for i, p := range t.phisAfter(b) {
			now[p.def] = passed[i]
		}
	}
}

var toyRegisters = Registers{Params: [4]Reg{3, 1, 2, 0}, VectorBytes: 64}

// check compiles a function for n registers of each class, and follows some paths.
func (t *toy) check(f *ir.Func, n int, seed uint64) error {
	t.rng, t.steps, t.labels = rand.New(rand.NewPCG(seed, 0)), nil, nil
	regs := toyRegisters
	regs.Free = [numClasses]uint32{1<<n - 1, 1<<n - 1, 1<<n - 1}
	t.Compile(&ir.Module{Funcs: []*ir.Func{f}}, &regs, t)
	for path := uint64(0); path < 6 && t.err == nil; path++ {
		t.choices = rand.New(rand.NewPCG(seed, path))
		t.expect()
		t.choices, t.regs, t.stack, t.done = rand.New(rand.NewPCG(seed, path)), [numRegs]token{}, map[int32]token{}, 0
		for i, r := range regs.Params {
			t.regs[r] = firstParam + token(i)
		}
		for at, next := 0, onwards; next != stop; at++ {
			if next = t.steps[at](); next >= 0 {
				at = t.labels[next] - 1
			}
		}
		if t.err == nil && t.done != len(t.trace) {
			return fmt.Errorf("the code ran %d instructions, want %d", t.done, len(t.trace))
		}
	}
	return t.err
}
