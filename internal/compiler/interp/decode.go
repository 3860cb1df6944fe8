package interp

import (
	"fmt"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// routine is an entry point decoded with all that it calls. It starts at code[0].
type routine struct {
	code      []inst
	origins   []origin // of each instruction
	files     []string
	sites     []Site
	initial   []uint64 // the registers, with the constants in place
	constants map[uint64]reg
	params    []param
	result    reg

	slots, locals, globals, env []binding
	privateBytes, localBytes    int64
	align                       int64 // enough for every slot and local variable
}

// origin is where an instruction came from. Its function's caller is found through the register link.
type origin struct {
	pos   ir.Pos
	link  reg
	place place // in a function that converges
}

// param is one lane of a parameter of the entry point.
type param struct {
	reg          reg
	kind         ir.Kind
	number, lane int
}

// binding is a register to be filled at run time, from an offset or an index.
type binding struct {
	reg reg
	at  int64
	// Of a variable:
	name  string
	size  int64
	space ir.Space
}

// role is what an entry point is decoded as.
type role uint8

const (
	asFunction role = iota // with no launch
	asKernel
	asMonitored
)

type decoder struct {
	*routine
	module    *ir.Module
	role      role
	variables map[int64]reg
	funcs     []*funcDecoder // by index in the module; nil until reached
	reached   []*funcDecoder
	origin    origin
	err       error
}

// funcDecoder decodes one function. A value's registers may be those of its
// operands, so that moving lanes about costs nothing at run time: in SSA form
// no operand can be defined anew while the value is still needed.
type funcDecoder struct {
	*decoder
	f       *ir.Func
	values  [][]reg
	results []reg
	link    reg
	start   int
	callers []int // the instructions that call it
	open    bool  // its callees are being visited
	blocks  []int // one more than where each block starts, or 0 until it is decoded
	jumps   []blockJump
	uses    []use // by value, once needed

	converges bool // it has or calls a collective of a sub-group
	loops     *ir.LoopTree
	pausing   []bool // by loop: it does too
}

type blockJump struct {
	pc int
	to ir.BlockID
}

func decode(m *ir.Module, entry int, as role) (*routine, error) {
	r := &routine{files: m.Files, initial: make([]uint64, fixedRegs), constants: map[uint64]reg{0: zeroReg}, result: zeroReg, align: abi.Alignment}
	d := &decoder{routine: r, module: m, role: as,
		variables: map[int64]reg{}, funcs: make([]*funcDecoder, len(m.Funcs))}
	main := d.reach(entry)
	if d.err != nil {
		return nil, d.err
	}
	main.link = zeroReg
	for number, v := range main.f.Params {
		for lane, reg := range main.regs(v) {
			r.params = append(r.params, param{reg, main.f.Type(v).Kind(), number, lane})
		}
	}
	if len(main.results) > 0 {
		r.result = main.results[0]
	}
	for _, fd := range d.reached {
		fd.body()
	}
	for _, fd := range d.reached {
		for _, pc := range fd.callers {
			r.code[pc].imm = uint64(fd.start)
		}
	}
	return r, d.err
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

// reach finds a function and all that it calls.
func (d *decoder) reach(fn int) *funcDecoder {
	if fd := d.funcs[fn]; fd != nil {
		if fd.open {
			d.fail("%s is recursive", fd.f.Name)
		}
		return fd
	}
	f := d.module.Funcs[fn].WithoutGeneric()
	if len(f.Blocks) == 0 {
		d.fail("%s has no definition", f.Name)
	}
	fd := &funcDecoder{decoder: d, f: f, values: make([][]reg, len(f.Insts)), link: d.newReg(), open: true}
	if f.Result != ir.TVoid {
		fd.results = d.newRegs(f.Result.Lanes())
	}
	d.funcs[fn], d.reached = fd, append(d.reached, fd)
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			if f.Op(v) == ir.OpCall {
				d.reach(int(f.Inst(v).Aux))
			}
			fd.converges = fd.converges || fd.convergesAt(v)
		}
	}
	fd.open = false
	return fd
}

func (d *decoder) newReg() reg {
	d.initial = append(d.initial, 0)
	return reg(len(d.initial) - 1)
}

// newRegs returns n adjacent registers.
func (d *decoder) newRegs(n int) []reg {
	regs := make([]reg, n)
	for i := range regs {
		regs[i] = d.newReg()
	}
	return regs
}

func (d *decoder) constant(pattern uint64) reg {
	r, ok := d.constants[pattern]
	if !ok {
		r = d.newReg()
		d.constants[pattern], d.initial[r] = r, pattern
	}
	return r
}

// unspecified is a value that must not matter. A user's uninitialised variable
// is zero, but the compiler's own output gets junk, so that tests notice if it does matter.
func (d *decoder) unspecified(k ir.Kind) reg {
	if d.role != asFunction {
		return zeroReg
	}
	return d.constant(0xa5c3_96e1_b487_d2a5 & k.Ones())
}

// emit appends an instruction and returns its place.
func (d *decoder) emit(in inst) int {
	d.code, d.origins = append(d.code, in), append(d.origins, d.origin)
	return len(d.code) - 1
}

// compute emits an instruction into a new register.
func (d *decoder) compute(in inst) reg {
	in.d = d.newReg()
	d.emit(in)
	return in.d
}

// land points an earlier jump at the next instruction.
func (d *decoder) land(pc int) { d.code[pc].imm = uint64(len(d.code)) }

// move copies registers as if all at once.
func (d *decoder) move(to, from []reg) {
	written := make(map[reg]int, len(to))
	for i, r := range to {
		written[r] = i
	}
	from = slices.Clone(from)
	for i, r := range from {
		if j, ok := written[r]; ok && j < i {
			from[i] = d.compute(inst{code: move, a: r})
		}
	}
	for i, r := range from {
		if r != to[i] {
			d.emit(inst{code: move, d: to[i], a: r})
		}
	}
}

func (d *decoder) bind(list *[]binding, b binding) reg {
	b.reg = d.newReg()
	*list = append(*list, b)
	return b.reg
}

// reserve adds a variable to memory that is total bytes long, and returns its offset.
func (d *decoder) reserve(total *int64, size int64, align int) int64 {
	d.align = max(d.align, int64(align))
	at := abi.RoundUp(*total, int64(max(align, 1)))
	if *total = at + min(size, maxWorkerBytes+1); *total > maxWorkerBytes {
		d.fail("its private and local variables need over %d GiB", maxWorkerBytes>>30)
	}
	return at
}

func (d *decoder) variable(index int64) reg {
	r, ok := d.variables[index]
	if ok {
		return r
	}
	if g := &d.module.Globals[index]; g.Space == ir.Local {
		r = d.bind(&d.locals, binding{at: d.reserve(&d.localBytes, g.Size, g.Align), name: g.Name, size: g.Size, space: g.Space})
	} else {
		r = d.bind(&d.globals, binding{at: index, name: g.Name, size: g.Size, space: g.Space})
	}
	d.variables[index] = r
	return r
}

// regs returns the register of each lane of v. Floating values and phis get theirs on first use.
func (d *funcDecoder) regs(v ir.Value) []reg {
	if d.values[v] == nil {
		regs := make([]reg, d.f.Type(v).Lanes())
		for lane := range regs {
			regs[lane] = d.allocate(v, lane)
		}
		d.values[v] = regs
	}
	return d.values[v]
}

func (d *funcDecoder) allocate(v ir.Value, lane int) reg {
	if pattern, ok := d.f.ConstLane(v, lane); ok {
		return d.constant(pattern)
	}
	in := d.f.Inst(v)
	if d.role == asFunction && in.Op >= ir.OpGlobal && in.Op <= ir.OpEnv {
		d.fail("%s needs a launch", d.f.Name)
	}
	switch in.Op {
	case ir.OpUndef:
		return d.unspecified(in.Type.Kind())
	case ir.OpSlot:
		s := d.f.Slots[in.Aux]
		return d.bind(&d.slots, binding{at: d.reserve(&d.privateBytes, s.Size, s.Align), name: s.Name, size: s.Size, space: ir.Private})
	case ir.OpGlobal:
		return d.variable(in.Aux)
	case ir.OpWorkItem:
		return reg(in.Aux)
	case ir.OpEnv:
		return d.bind(&d.env, binding{at: in.Aux})
	}
	return d.newReg()
}

func (d *funcDecoder) joined(values []ir.Value) []reg {
	var regs []reg
	for _, v := range values {
		regs = append(regs, d.regs(v)...)
	}
	return regs
}

func (d *funcDecoder) body() {
	d.start, d.blocks = len(d.code), make([]int, len(d.f.Blocks))
	dom := ir.Dominators(d.f)
	if d.converges {
		d.findPauses(dom)
	}
	order := append(slices.Clone(dom.Order), ir.NoBlock)
	for i, b := range order[:len(order)-1] {
		d.blocks[b] = len(d.code) + 1
		for _, v := range d.f.Blocks[b].Code[len(d.f.Phis(b)):] {
			if d.origin = (origin{pos: d.f.Inst(v).Pos, link: d.link}); d.converges {
				d.origin.place = placeIn(d.loops, b, len(d.code))
			}
			if d.f.Op(v).Is(ir.Terminates) {
				d.terminator(v, b, order[i+1])
			} else {
				d.values[v] = d.instruction(v)
			}
		}
	}
	for _, j := range d.jumps {
		d.code[j.pc].imm = uint64(d.blocks[j.to] - 1)
	}
}

func (d *funcDecoder) terminator(v ir.Value, b, next ir.BlockID) {
	succs := d.f.Blocks[b].Succs
	switch d.f.Op(v) {
	case ir.OpJump:
		d.edge(b, succs[0], next)
	case ir.OpBranch:
		test, taken, other := inst{code: jumpIf, a: d.regs(d.f.Arg(v, 0))[0]}, succs[0], succs[1]
		if taken == next || !d.isDirect(taken) {
			test.code, taken, other = jumpIfNot, other, taken
		}
		pc := d.emit(test)
		if d.isDirect(taken) {
			d.jumps = append(d.jumps, blockJump{pc, taken})
			d.edge(b, other, next)
			return
		}
		d.edge(b, other, ir.NoBlock)
		d.land(pc)
		d.edge(b, taken, next)
	default:
		d.move(d.results, d.joined(d.f.Args(v)))
		if d.link == zeroReg {
			d.emit(inst{code: finish})
		} else {
			d.emit(inst{code: leave, a: d.link})
		}
	}
}

// isDirect reports whether a conditional jump can go straight to a block: forwards, and with no phis to set.
func (d *funcDecoder) isDirect(to ir.BlockID) bool {
	return d.blocks[to] == 0 && len(d.f.Phis(to)) == 0
}

func (d *funcDecoder) edge(from, to, next ir.BlockID) {
	phis, pred := d.f.Phis(to), d.f.PredIndex(to, from)
	var incoming []reg
	for _, phi := range phis {
		incoming = append(incoming, d.regs(d.f.Arg(phi, pred))...)
	}
	if d.move(d.joined(phis), incoming); d.converges {
		d.endTrip(from, to)
	}
	if to != next {
		d.jumps = append(d.jumps, blockJump{d.emit(inst{code: jump}), to})
	}
}

func (d *funcDecoder) call(v ir.Value) []reg {
	callee := d.funcs[d.f.Inst(v).Aux]
	d.move(callee.joined(callee.f.Params), d.joined(d.f.Args(v)))
	callee.callers = append(callee.callers, d.emit(inst{code: call, d: callee.link}))
	results := d.newRegs(len(callee.results))
	d.move(results, callee.results)
	return results
}
