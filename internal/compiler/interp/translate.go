package interp

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A monitored kernel spends most of its time on steps that the monitor does not
// care about, so they can be given to a back end. The translation stands in for
// runSimple: it takes the same registers and a program counter, and returns the
// counter of the first step that it leaves to resume.
//
// It is one loop round a search for the block to start at. Every way backwards
// passes through that search, which keeps the graph reducible. Values cross
// blocks only in the registers' memory, so there are no phis.

// tripsPerCall bounds the jumps back and the calls that machine code makes before it returns to Go.
const tripsPerCall = 256

// Native runs the machine code of a translation.
type Native func(regs, pc uintptr) (uint64, error)

// A Shortcut emits code that stands in for Monitor.Access, given what Monitor.Start
// returned. That code gives the address as an I64, or branches to slow to have Access called.
type Shortcut func(b *ir.Builder, monitor ir.Value, site int, pointer ir.Value, slow ir.BlockID) ir.Value

type translator struct {
	*routine
	ir.Builder
	shortcut  Shortcut
	base      ir.Value
	search    ir.BlockID
	blocks    []ir.BlockID // by the step that starts them; Entry for none
	shared    []bool       // by register: a block reads what it did not write, or resume does
	constants map[reg]uint64
	values    map[reg]ir.Value // in this block
}

// Translate returns a module in gang form, whose machine code Run can use.
func (k *Monitored) Translate(shortcut Shortcut) *ir.Module {
	f := ir.NewFunc(k.signature.Name, ir.TI64, ir.TPtr, ir.TPtr)
	t := translator{routine: k.routine, shortcut: shortcut,
		Builder: ir.Builder{Func: f}, base: f.Params[0], constants: map[reg]uint64{}, values: map[reg]ir.Value{}}
	for pattern, r := range k.routine.constants {
		t.constants[r] = pattern
	}
	t.At = f.NewBlock()
	t.search = f.NewBlock()
	starts := t.findBlocks()
	t.findShared()
	t.store(tripsReg, t.Int(ir.TI64, tripsPerCall))
	t.goTo(t.Bitcast(ir.TI64, f.Params[1]))
	t.enter(t.search)
	t.searchFor(t.get(counterReg, ir.I64), starts)
	for pc := range t.code {
		if t.blocks[pc] != ir.Entry {
			t.enter(t.blocks[pc])
		}
		if t.Pos = t.origins[pc].pos; t.step(pc) && t.blocks[pc+1] != ir.Entry {
			t.Jump(t.blocks[pc+1])
		}
	}
	f.RemoveUnreachable()
	return &ir.Module{Funcs: []*ir.Func{f}, Files: t.files}
}

// isLeft reports whether machine code may leave a step to resume.
func (c opcode) isLeft() bool { return c >= barrier && c <= watch || c >= atomically }

// findBlocks returns, in order, the steps that the search must find.
func (t *translator) findBlocks() (starts []int) {
	searched := make([]bool, len(t.code)+1)
	t.blocks = make([]ir.BlockID, len(searched))
	lead := func(pc int, bySearch bool) {
		if searched[pc] = searched[pc] || bySearch; t.blocks[pc] == ir.Entry {
			t.blocks[pc] = t.NewBlock()
		}
	}
	lead(0, true)
	for pc, in := range t.code {
		if in.code >= jump && in.code <= call {
			lead(int(in.imm), int(in.imm) <= pc || in.code == call)
		}
		if pc+1 < len(t.code) && (in.code >= jump && in.code <= leave || in.code.isLeft()) {
			lead(pc+1, in.code == call || in.code.isLeft() && in.code != finish)
		}
	}
	for pc, is := range searched {
		if is {
			starts = append(starts, pc)
		}
	}
	return starts
}

func (t *translator) findShared() {
	t.shared = make([]bool, len(t.initial))
	written, block := make([]ir.BlockID, len(t.initial)), ir.Entry
	for pc, in := range t.code {
		if t.blocks[pc] != ir.Entry {
			block = t.blocks[pc]
		}
		for _, r := range [...]reg{in.a, in.b, in.c} {
			t.shared[r] = t.shared[r] || written[r] != block || in.code.isLeft()
		}
		for i := reg(0); in.code == pick && i < reg(in.imm); i++ {
			t.shared[in.a+i] = true
		}
		if in.code <= pick || in.code >= load8 && in.code <= load64 {
			written[in.d] = block
		}
	}
}

func (t *translator) enter(b ir.BlockID) {
	t.At = b
	clear(t.values)
}

// fork ends the block with a test, emits what follows if it fails, and carries on where it holds.
func (t *translator) fork(test ir.Value, otherwise func()) {
	holds, fails := t.NewBlock(), t.NewBlock()
	t.Branch(test, holds, fails)
	t.At = fails
	otherwise()
	t.At = holds
}

func (t *translator) searchFor(pc ir.Value, starts []int) {
	for len(starts) > 1 {
		half := len(starts) / 2
		t.fork(t.BinaryInt(ir.OpLtU, pc, int64(starts[half])), func() { t.searchFor(pc, starts[half:]) })
		starts = starts[:half]
	}
	t.Jump(t.blocks[starts[0]])
}

func (t *translator) goTo(pc ir.Value) {
	t.store(counterReg, pc)
	t.Jump(t.search)
}

func (t *translator) leaveStep(pc int) { t.Return(t.Int(ir.TI64, int64(pc))) }

var word = ir.Mem{Space: ir.Global, Align: 1}

func (t *translator) store(r reg, x ir.Value) {
	t.Store(t.Offset(t.base, 8*int64(r)), t.as(ir.I64, x), word)
}

func (t *translator) set(r reg, x ir.Value) {
	if t.values[r] = x; t.shared[r] {
		t.store(r, x)
	}
}

func (t *translator) get(r reg, k ir.Kind) ir.Value {
	if k == ir.Ptr {
		k = ir.I64
	}
	x, ok := t.values[r]
	switch pattern, constant := t.constants[r]; {
	case ok:
	case constant:
		x = t.Const(k.Scalar(), pattern&k.Ones())
	case k.IsFloat():
		x = t.Load(k.Scalar(), t.Offset(t.base, 8*int64(r)), word)
	default:
		x = t.Load(ir.TI64, t.Offset(t.base, 8*int64(r)), word)
	}
	return t.as(k, x)
}

// as gives the value of a kind that has the same register as x.
func (t *translator) as(k ir.Kind, x ir.Value) ir.Value {
	from := t.Type(x).Kind()
	if from == k {
		return x
	}
	if from.IsFloat() {
		x = t.Bitcast(ir.IntOfSize(from.Size()).Scalar(), x)
	}
	if k == ir.Bool {
		return t.BinaryInt(ir.OpNe, x, 0)
	}
	resize := ir.OpZExt
	if from.Bits() > k.Bits() {
		resize = ir.OpTrunc
	}
	return t.Bitcast(k.Scalar(), t.Convert(resize, ir.IntOfSize(k.Size()), x))
}

// step translates one, and reports whether the block goes on after it.
func (t *translator) step(pc int) bool {
	in := &t.code[pc]
	switch {
	case in.code <= pick:
		t.set(in.d, t.compute(in))
		return true
	case in.code >= load8 && in.code <= store64:
		address := t.Offset(t.Bitcast(ir.TPtr, t.get(in.a, ir.I64)), int64(in.imm))
		if in.code <= load64 {
			t.set(in.d, t.Load(ir.IntOfSize(1<<(in.code-load8)).Scalar(), address, word))
		} else {
			t.Store(address, t.get(in.b, ir.IntOfSize(1<<(in.code-store8))), word)
		}
		return true
	case in.code == watch:
		t.watch(pc)
		return true
	case in.code == jumpIf || in.code == jumpIfNot:
		t.fork(t.Binary(ir.OpEq, t.get(in.a, ir.Bool), t.Int(ir.TBool, int64(in.code-jumpIf))), func() { t.Jump(t.blocks[in.imm]) })
		return true
	case in.code == jump && int(in.imm) > pc:
		t.Jump(t.blocks[in.imm])
	case in.code == jump || in.code == call:
		trips := t.BinaryInt(ir.OpSub, t.get(tripsReg, ir.I64), 1)
		t.store(tripsReg, trips)
		if t.fork(t.BinaryInt(ir.OpNe, trips, 0), func() { t.leaveStep(pc) }); in.code == call {
			t.store(in.d, t.Int(ir.TI64, int64(pc+1)))
		}
		t.goTo(t.Int(ir.TI64, int64(in.imm)))
	case in.code == leave:
		t.goTo(t.get(in.a, ir.I64))
	default:
		t.leaveStep(pc)
	}
	return false
}

func (t *translator) compute(in *inst) ir.Value {
	to := in.to
	if to == ir.Ptr {
		to = ir.I64
	}
	switch in.code {
	case move:
		if x, ok := t.values[in.a]; ok {
			return x
		}
		return t.get(in.a, ir.I64)
	case trunc:
		return t.as(to, t.get(in.a, ir.I64))
	case choose:
		return t.Select(t.get(in.a, ir.Bool), t.get(in.b, to), t.get(in.c, to))
	case index:
		return t.Binary(ir.OpAdd, t.get(in.a, ir.I64), t.BinaryInt(ir.OpMul, t.get(in.b, ir.I64), int64(in.imm)))
	case pick:
		lane := t.get(in.b, ir.I64)
		lane = t.Select(t.BinaryInt(ir.OpLtU, lane, int64(in.imm)), lane, t.Int(ir.TI64, 0))
		return t.Load(ir.TI64, t.Index(t.Offset(t.base, 8*int64(in.a)), lane, 8), word)
	}
	var operands []ir.Value
	for _, r := range []reg{in.a, in.b, in.c}[:in.op.Arity()] {
		operands = append(operands, t.get(r, in.from))
	}
	return t.Emit(in.op, to.Scalar(), 0, 0, operands...)
}

func (t *translator) watch(pc int) {
	in, slow := &t.code[pc], t.NewBlock()
	t.store(in.d, t.shortcut(&t.Builder, t.Bitcast(ir.TPtr, t.get(monitorReg, ir.I64)), int(in.imm), t.get(in.a, ir.I64), slow))
	next := t.At
	t.At, t.Blocks[slow].Cold = slow, true
	t.leaveStep(pc)
	t.At = next
}
