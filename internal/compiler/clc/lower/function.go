package lower

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// limbo is the block that takes code which nothing can reach. It has no edges.
const limbo ir.BlockID = 1

// function is the state of lowering one function.
type function struct {
	ir.Builder
	frame
	m    *module
	vars *ir.Vars
	warm []bool // by block: some likely path leads to it

	labels              []label
	awaiting            []*label   // placed before their last goto, in order; some may have had it since
	placed              int        // how many of those there have been
	starts              []start    // of the statements that a stretch may begin with
	oldestLabel         ir.BlockID // that the current statement has placed or completed
	breakTo, continueTo ir.BlockID
	header              ir.BlockID // of the innermost loop, or Entry
	updates             []update   // in progress, innermost last
	values              []ir.Value // the operand lists under construction, innermost last

	line    source.Line
	linePos ir.Pos
	static  bool // the expressions are initialisers, evaluated now
}

// frame is what changes while a library function is expanded in place.
type frame struct {
	locals []place
	files  *source.Set // nil in the library, whose code keeps its caller's line
	sym    *ast.Symbol
	jumps  bool // a goto or label has been met, so a later definition may not reach all its uses
}

func (m *module) newFunction(code *ir.Func) *function {
	f := &function{Builder: ir.Builder{Func: code}, m: m, vars: ir.NewVars(code)}
	f.At = f.newBlock()
	f.warm[f.At] = true
	f.vars.Seal(f.newBlock())
	return f
}

func newFrame(sym *ast.Symbol) frame {
	fr := frame{locals: make([]place, sym.Locals), sym: sym}
	if sym.Unit != nil {
		fr.files = sym.Unit.Files
	}
	return fr
}

func (m *module) lowerFunction(code *ir.Func, v version) {
	code.Reserve(v.sym.Nodes)
	f := m.newFunction(code)
	f.frame, f.labels = newFrame(v.sym), make([]label, len(v.sym.Labels))
	for i, gotos := range v.sym.Labels {
		f.labels[i].gotos = gotos
	}
	f.locate(v.sym.Pos)
	code.Pos = f.Pos
	f.bind(v.sym.Parameters, code.Params[len(code.Params)-len(v.sym.Parameters):], v.launched)
	f.statement(v.sym.Body)
	if code.Result == ir.TVoid {
		f.leave()
	} else {
		f.leave(f.Undef(code.Result))
	}
	f.vars.Finish()
	f.RemoveUnreachable()
	code.Blocks[limbo].Code = nil
	m.converges = m.converges || slices.ContainsFunc(code.Insts, func(in ir.Inst) bool { return in.Op == ir.OpCollective })
}

// bind gives parameters their values. A launch's structs are shared, so they are copied if they may change.
func (f *function) bind(params []*ast.Symbol, args []ir.Value, launched bool) {
	for i, sym := range params {
		if !sym.Type.IsAggregate() {
			f.define(sym, args[i])
			continue
		}
		given := memory(sym.Type, args[i], sym.Quals)
		if launched {
			given.space = ir.Constant
		}
		if launched && (sym.Addressed || sym.Assigned) {
			f.copy(f.local(sym), given)
		} else {
			f.locals[sym.Index] = given
		}
	}
}

// locate gives the next instructions the line of pos.
func (f *function) locate(pos source.Pos) {
	if f.files == nil || pos == 0 {
		return
	}
	if !f.line.Holds(pos) {
		f.line = f.files.Line(pos)
		f.linePos = f.m.position(f.line)
	}
	f.Pos = f.linePos
}

func (f *function) newBlock() ir.BlockID {
	f.warm = append(f.warm, false)
	return f.NewBlock()
}

func (f *function) leave(result ...ir.Value) {
	if f.depart(); f.At != limbo {
		f.Return(result...)
		f.At = limbo
	}
}

// heat notes a likely edge from the current block.
func (f *function) heat(to ir.BlockID) { f.warm[to] = f.warm[to] || f.warm[f.At] }

func (f *function) jump(to ir.BlockID) {
	if f.At != limbo {
		f.heat(to)
		f.Jump(to)
		f.At = limbo
	}
}

// open starts a block that may get more predecessors.
func (f *function) open(b ir.BlockID) { f.At, f.Blocks[b].Cold = b, !f.warm[b] }

// enter starts a block whose predecessors are all known.
func (f *function) enter(b ir.BlockID) {
	if f.At = limbo; len(f.Blocks[b].Preds) > 0 {
		f.vars.Seal(b)
		f.open(b)
	}
}

// join falls through into a block whose other predecessors are all known.
func (f *function) join(b ir.BlockID) {
	if len(f.Blocks[b].Preds) > 0 {
		f.jump(b)
		f.enter(b)
	}
}

// fork ends the block with a branch on a value. The edge to unlikely, if that is one of the two, is rarely taken.
func (f *function) fork(c ir.Value, then, otherwise, unlikely ir.BlockID) {
	if bits, known := f.ConstBits(c); known || f.At == limbo {
		if bits == 0 {
			then = otherwise
		}
		f.jump(then)
		return
	}
	for _, to := range [...]ir.BlockID{then, otherwise} {
		if to != unlikely {
			f.heat(to)
		}
	}
	f.Branch(c, then, otherwise)
	f.At = limbo
}

// branch ends the block according to a bool expression.
func (f *function) branch(n *ast.Node, then, otherwise ir.BlockID) {
	switch {
	case f.At == limbo:
	case n.Kind == ast.Op && n.Op == ir.OpXor && n.Y.Kind == ast.Const && n.Y.Bits == 1:
		f.branch(n.X, otherwise, then)
	case n.Kind == ast.Expect:
		f.fork(f.value(n.X), then, otherwise, [...]ir.BlockID{then, otherwise}[n.Bits])
	case n.Kind == ast.Cond && !flattens(n):
		arms, targets := [...]*ast.Node{n.Y, n.Z}, [2]ir.BlockID{}
		for i, arm := range arms {
			if arm.Kind == ast.Const {
				targets[i] = [...]ir.BlockID{otherwise, then}[arm.Bits]
			} else {
				targets[i] = f.newBlock()
			}
		}
		f.branch(n.X, targets[0], targets[1])
		for i, arm := range arms {
			if arm.Kind != ast.Const {
				f.enter(targets[i])
				f.branch(arm, then, otherwise)
			}
		}
	default:
		c := f.value(n)
		f.locate(n.Pos)
		f.fork(c, then, otherwise, ir.NoBlock)
	}
}

// maxSpeculation is the most work that is done, perhaps for nothing, to save a branch.
const maxSpeculation = 16

// flattens reports whether a Cond is better as a selection than as branches.
func flattens(n *ast.Node) bool {
	return int(n.Y.Cost)+int(n.Z.Cost) <= maxSpeculation && n.Type.Kind != types.Void && !n.Type.IsAggregate() &&
		(n.X.Kind != ast.Cond || n.X.Cost < ast.Costly) && n.X.Kind != ast.Expect
}

// either runs one of two pieces of code, according to a bool expression.
func (f *function) either(c, x, y *ast.Node, run func(*ast.Node)) {
	then, done := f.newBlock(), f.newBlock()
	otherwise := done
	if y != nil {
		otherwise = f.newBlock()
	}
	f.branch(c, then, otherwise)
	f.enter(then)
	run(x)
	if y != nil && (len(f.Blocks[otherwise].Preds) > 0 || y.Is(ast.Labelled)) {
		f.jump(done)
		f.enter(otherwise)
		run(y)
	}
	f.join(done)
}
