package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// flow emits the linearised control flow of a function. Masks and phis are
// variables: an edge adds its lanes to the mask of its target and blends its
// operands into the target's phis, and SSA construction does the rest.
type flow struct {
	*widener
	source   []int32      // by place; see maskSources
	blocks   []ir.BlockID // by place: its first output block
	masks    []ir.Value   // by place, once it has been emitted
	occupied []bool       // by place: some lane is sure to be active
	maskVars []ir.Var     // by place
	phiVars  [][]ir.Var   // by place: a variable for each phi and row
	work     []int        // by place: the instructions before it
}

// skipWork is the number of instructions from which it pays to test for an empty mask.
const skipWork = 12

// emitBody emits the function for the lanes of w.mask, of which one at least is
// active, and returns its return instruction. The output continues from there.
func (w *widener) emitBody() ir.Value {
	n := len(w.src.order)
	f := flow{
		widener: w, source: w.src.maskSources(), blocks: make([]ir.BlockID, n), masks: make([]ir.Value, n),
		occupied: make([]bool, n), maskVars: make([]ir.Var, n), phiVars: make([][]ir.Var, n), work: make([]int, n+1),
	}
	for at, b := range w.src.order {
		f.blocks[at] = w.newBlock(w.src.Blocks[b].Cold)
		f.work[at+1] = f.work[at] + len(w.src.Blocks[b].Code)
	}
	done := w.newBlock(false)
	f.masks[0], f.occupied[0] = w.mask, true
	w.Jump(f.blocks[0])
	exit := ir.None
	for at, b := range w.src.order {
		f.begin(int32(at))
		code := w.src.Blocks[b].Code
		for _, v := range code[len(w.src.Phis(b)) : len(code)-1] {
			w.emit(v)
		}
		if end := code[len(code)-1]; w.src.Op(end) == ir.OpReturn {
			exit = end
			w.Jump(done)
		} else {
			w.Pos = w.src.Inst(end).Pos
			f.finish(int32(at))
		}
	}
	w.resume(done)
	w.mask = f.masks[0]
	return exit
}

func (f *flow) begin(at int32) {
	b := f.src.order[at]
	f.At = f.blocks[at]
	header := f.src.headed(b) != nil
	if !header {
		f.vars.Seal(f.At)
	}
	switch from := f.source[at]; {
	case at == 0:
	case from != at:
		f.masks[at] = f.masks[from]
		up := f.src.anchor[at]
		f.occupied[at] = header || f.occupied[from] || f.source[up] == from && f.occupied[up]
	default:
		f.masks[at], f.occupied[at] = f.vars.Get(f.At, f.maskVars[at]), header
	}
	f.mask = f.masks[at]
	if waiting := f.src.waiting[at]; !f.occupied[at] && f.needsLanes(at) {
		// With no lane here, all are at the blocks that wait.
		body := f.newBlock(f.src.Blocks[b].Cold)
		f.Blocks[f.At].Cold = f.src.Blocks[f.src.order[f.src.anchor[at]]].Cold
		f.Branch(f.anyOn(f.mask), body, f.blocks[waiting[0]])
		f.resume(body)
		f.occupied[at] = true
	}
	vars := f.phiVars[at]
	for _, phi := range f.src.Phis(b) {
		for row := range f.rowsOf(phi) {
			f.set(phi, row, f.vars.Get(f.At, vars[0]))
			vars = vars[1:]
		}
	}
	for child := at + 1; child < f.src.end[at]; child = f.src.end[child] {
		f.declare(child)
	}
}

// needsLanes reports whether a block must be skipped when its mask is empty, or is better so.
// Scalar accesses and loops rely on it: without an active lane their operands mean nothing.
func (f *flow) needsLanes(at int32) bool {
	block := &f.src.Blocks[f.src.order[at]]
	if block.Cold || f.work[f.src.end[at]]-f.work[at] >= skipWork || f.src.headed(block.Succs[0]) != nil {
		return true
	}
	return slices.ContainsFunc(block.Code, func(v ir.Value) bool { return f.src.Op(v).Is(ir.Reads | ir.Writes) })
}

// declare starts the variables of a block afresh, at its anchor.
func (f *flow) declare(at int32) {
	if f.source[at] == at {
		f.maskVars[at] = f.vars.New(f.Type(f.mask))
		f.vars.Set(f.At, f.maskVars[at], f.Int(f.Type(f.mask), 0))
	}
	for _, phi := range f.src.Phis(f.src.order[at]) {
		t := f.heldType(f.src.Type(phi), f.src.shapes[phi])
		for range f.rowsOf(phi) {
			v := f.vars.New(t)
			f.vars.Set(f.At, v, f.Undef(t))
			f.phiVars[at] = append(f.phiVars[at], v)
		}
	}
}

func (f *flow) finish(at int32) {
	b, waiting := f.src.order[at], f.src.waiting[at]
	succs := f.src.Blocks[b].Succs
	first := f.src.place[succs[0]]
	if len(succs) == 1 {
		f.follow(at, first)
		return
	}
	second := f.src.place[succs[1]]
	condition := f.src.Arg(f.src.Terminator(b), 0)
	if f.src.diverges(b) {
		if f.src.leavesLoop(b) {
			f.note(DivergentLoop)
		} else {
			f.note(DivergentBranch)
		}
		c := f.vector(condition, 0)
		f.arrive(at, first, f.Binary(ir.OpAnd, f.mask, c))
		f.arrive(at, second, f.Binary(ir.OpAnd, f.mask, f.Not(c)))
		next, _ := route(waiting, first, second)
		f.Jump(f.blocks[next])
		return
	}
	cold := f.src.Blocks[b].Cold
	then, otherwise := f.newBlock(cold || f.src.Blocks[succs[0]].Cold), f.newBlock(cold || f.src.Blocks[succs[1]].Cold)
	f.Branch(f.value(condition, 0), then, otherwise)
	f.resume(then)
	f.follow(at, first)
	f.resume(otherwise)
	f.follow(at, second)
}

// follow sends all active lanes along one edge.
func (f *flow) follow(from, to int32) {
	f.arrive(from, to, f.mask)
	if to <= from {
		f.Jump(f.blocks[to])
		f.vars.Seal(f.blocks[to])
		return
	}
	next, _ := route(f.src.waiting[from], to)
	f.Jump(f.blocks[next])
}

// arrive records that lanes take an edge.
func (f *flow) arrive(from, to int32, lanes ir.Value) {
	joins := slices.Contains(f.src.waiting[from], to)
	if f.source[to] == to {
		if joins {
			lanes = f.Binary(ir.OpOr, f.vars.Get(f.At, f.maskVars[to]), lanes)
		}
		f.vars.Set(f.At, f.maskVars[to], lanes)
	}
	target := f.src.order[to]
	edge := f.src.PredIndex(target, f.src.order[from])
	vars := f.phiVars[to]
	for _, phi := range f.src.Phis(target) {
		for row := range f.rowsOf(phi) {
			x := f.held(f.src.Arg(phi, edge), row, f.src.shapes[phi])
			if joins {
				// Lanes that take the other edge may be written too: they are
				// written again if they ever come here.
				x = f.Select(f.repeatLanes(f.mask, f.src.Type(phi).Lanes()), x, f.vars.Get(f.At, vars[0]))
			}
			f.vars.Set(f.At, vars[0], x)
			vars = vars[1:]
		}
	}
}
