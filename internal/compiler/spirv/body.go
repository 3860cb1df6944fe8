package spirv

import (
	"cmp"
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A body is a flat list of statements, with a label for each block that can be
// reached, dominators first. Each result is a variable that is declared once. A
// phi has a second variable, which each predecessor assigns before it jumps.

// body is the state of translating one function.
type body struct {
	*function
	blocks     []*block
	dominators *ir.DomTree
	at         *block
	statements []*ast.Node
}

type block struct {
	of          *body
	label       ir.BlockID
	first, last int       // its OpLabel and its terminator
	heading     *ast.Node // its Label
	parents     int
	inputs      []phiInput // that it gives to its successors
}

type phiInput struct {
	phi int
	to  *ast.Symbol
	id  uint32
}

// sees reports whether the current block may use what another has defined.
func (b *body) sees(other *block) bool {
	return other.of == b && b.dominators.Dominates(other.label, b.at.label)
}

func (r *reader) emit(n *ast.Node) {
	n.Pos = r.position()
	r.body.statements = append(r.body.statements, n)
}

// enrol makes a symbol one of the function's variables.
func (r *reader) enrol(sym *ast.Symbol) *ast.Symbol {
	sym.Index = int32(r.body.Locals)
	r.body.Locals++
	return sym
}

func (r *reader) automatic(t *types.Type) *ast.Symbol {
	return r.enrol(&ast.Symbol{Class: ast.Automatic, Type: t})
}

func (r *reader) defineFunction(f *function) {
	if !f.Defined {
		return
	}
	b := &body{function: f}
	r.body = b
	r.findBlocks()
	r.findEdges()
	b.at, f.Labels = b.blocks[0], make([]int, len(b.blocks))
	r.bindParameters(f)
	for _, label := range b.dominators.Order {
		r.translateBlock(b.blocks[label])
	}
	f.Body, f.Nodes = &ast.Node{Kind: ast.Block, Flags: ast.Labelled, List: b.statements}, 2*len(b.statements)
	r.body, r.unit.Definitions = nil, append(r.unit.Definitions, f.Symbol)
}

func (r *reader) findBlocks() {
	b := r.body
	var open *block
	for number := b.first; number <= b.end; number++ {
		switch r.seek(number); r.op {
		case opLabel, opFunctionEnd:
			if open != nil {
				r.fail("the block before this has no terminator")
			}
			if r.op == opLabel {
				open = &block{of: b, label: ir.BlockID(len(b.blocks)), first: number}
				r.entities[number], b.blocks = open, append(b.blocks, open)
			}
		default:
			if open == nil && !r.hasNoEffect() {
				r.fail("it is in no block")
			}
			if slices.Contains([]opcode{opBranch, opBranchConditional, opSwitch, opReturn, opReturnValue, opUnreachable}, r.op) {
				open.last, open = number, nil
			}
		}
	}
}

func (r *reader) blockOperand() *block {
	id := r.word()
	b := find[*block](r, id, "a block")
	if b.of != r.body {
		r.fail("%%%d is a block of another function", id)
	}
	return b
}

// exit is one way out of a block.
type exit struct {
	to       *block
	selector uint64
}

// exits reads the rest of a terminator, from its first label on. The default of a switch comes first.
func (r *reader) exits(selector uint32) (list []exit) {
	if r.op == opBranch || r.op == opBranchConditional || r.op == opSwitch {
		list = append(list, exit{to: r.blockOperand()})
	}
	if r.op == opBranchConditional {
		list = append(list, exit{to: r.blockOperand()})
	}
	if r.op == opSwitch {
		definition := r.m.decode(int(r.m.definitions[selector]))
		t := r.check(find[*typ](r, definition.typeID, "a type").Type, integers)
		for r.more() {
			bits := r.literal(t.Kind.Size())
			list = append(list, exit{r.blockOperand(), bits})
		}
	}
	return list
}

// condition reads the id that a terminator tests, if it has one.
func (r *reader) condition() uint32 {
	if r.op == opBranchConditional || r.op == opSwitch {
		return r.word()
	}
	return 0
}

// findEdges finds the dominators, and gives the operands of each phi to the blocks that they come from.
func (r *reader) findEdges() {
	b := r.body
	graph, edges := &ir.Func{Blocks: make([]ir.Block, len(b.blocks))}, map[[2]*block]int{}
	for _, from := range b.blocks {
		r.seek(from.last)
		for _, e := range r.exits(r.condition()) {
			if e.to.label == ir.Entry {
				r.fail("it leads to the function's first block")
			}
			if _, known := edges[[2]*block{from, e.to}]; !known {
				edges[[2]*block{from, e.to}] = 0
				e.to.parents++
				graph.AddEdge(from.label, e.to.label)
			}
		}
	}
	b.dominators = ir.Dominators(graph)
	for _, to := range b.blocks {
		for number := to.first; number < to.last; number++ {
			if opcode(r.m.words[r.m.starts[number]]) == opPhi {
				r.seek(number)
				r.declarePhi(to, edges)
			}
		}
	}
}

// declarePhi takes the edges of the function, each with the last phi that named it.
func (r *reader) declarePhi(to *block, edges map[[2]*block]int) {
	sym, parents := r.automatic(stored(r.sized(r.result()).Type)), 0
	sym.Assigned, r.entities[r.number] = true, sym
	for r.more() {
		id, from := r.word(), r.blockOperand()
		last, known := edges[[2]*block{from, to}]
		if !known {
			r.fail("it names a block that does not lead here")
		}
		// LLVM repeats a parent for each case of a switch.
		if last != r.number {
			edges[[2]*block{from, to}], from.inputs = r.number, append(from.inputs, phiInput{r.number, sym, id})
			parents++
		}
	}
	if parents != to.parents {
		r.fail("it has values for %d of the block's %d parents", parents, to.parents)
	}
}

func (r *reader) translateBlock(b *block) {
	r.seek(b.first)
	r.body.at, b.heading = b, &ast.Node{Kind: ast.Label, Flags: ast.Labelled, Bits: uint64(b.label)}
	for r.emit(b.heading); r.next() && r.number < b.last; {
		r.statement()
	}
	for _, input := range b.inputs {
		r.seek(input.phi)
		x := r.expect(r.value(input.id).Node, r.result().Type)
		r.emit(assign(variable(input.to), toStored(x)))
	}
	r.seek(b.last)
	r.terminate()
}

func (r *reader) statement() {
	switch {
	case r.hasNoEffect():
	case r.op == opLoopMerge:
		r.loopHint()
	case r.op == opPhi:
		r.define(fromStored(variable(r.entities[r.number].(*ast.Symbol)), r.result().Type))
	case r.op == opVariable:
		r.localVariable()
	case r.op == opUndef:
		r.declareConstant()
	default:
		switch n := r.compute(); {
		case r.hasType && r.result().Kind != types.Void:
			r.define(cmp.Or(n, &ast.Node{Type: voidType}))
		case n != nil:
			r.emit(n)
		}
	}
}

func (r *reader) loopHint() {
	r.word()
	r.word()
	control, hint := r.word(), 0
	switch {
	case control&loopDontUnroll != 0:
		hint = 1
	case control&loopPartialCount != 0:
		for bit := uint32(loopDependencyLength); bit < loopPartialCount; bit <<= 1 {
			if control&bit != 0 {
				r.word()
			}
		}
		hint = int(min(r.word(), math.MaxInt16))
	case control&loopUnroll != 0:
		hint = ir.UnrollFully
	}
	r.body.at.heading.X = constant(intType, uint64(hint))
}

func (r *reader) jump(to *block) *ast.Node {
	r.body.Labels[to.label]++
	return &ast.Node{Kind: ast.Goto, Bits: uint64(to.label)}
}

func (r *reader) terminate() {
	condition, result := r.condition(), r.body.t.elem
	switch exits := r.exits(condition); r.op {
	case opBranch:
		r.emit(r.jump(exits[0].to))
	case opBranchConditional:
		c := r.expect(r.value(condition).Node, boolType)
		r.emit(&ast.Node{Kind: ast.If, X: c, Y: r.jump(exits[0].to), Z: r.jump(exits[1].to)})
	case opSwitch:
		r.emitSwitch(r.value(condition).Node, exits)
	case opReturnValue:
		r.emit(&ast.Node{Kind: ast.Return, X: toStored(r.operandOf(result.Type))})
	default:
		var x *ast.Node
		if result.Kind != types.Void && r.op == opReturn {
			r.fail("the function must return a %s", result)
		} else if result.Kind != types.Void && !result.IsAggregate() {
			x = undefined(stored(result.Type))
		}
		r.emit(&ast.Node{Kind: ast.Return, X: x})
	}
}

func (r *reader) emitSwitch(x *ast.Node, exits []exit) {
	r.expect(x, types.Of(x.Type.Kind))
	cases := &ast.Node{Kind: ast.Block, Flags: ast.Labelled}
	labels := map[*block]uint64{}
	caseOf := func(to *block) uint64 {
		if labels[to] == 0 {
			labels[to], r.body.Labels = uint64(len(r.body.Labels)), append(r.body.Labels, 0)
			cases.List = append(cases.List, &ast.Node{Kind: ast.Case, Flags: ast.Labelled, Bits: labels[to]}, r.jump(to))
		}
		return labels[to]
	}
	n := &ast.Node{Kind: ast.Switch, X: x, Y: cases, Z: &ast.Node{Kind: ast.Goto, Bits: caseOf(exits[0].to)}}
	exits = exits[1:]
	slices.SortFunc(exits, func(a, b exit) int { return cmp.Compare(a.selector, b.selector) })
	for i, e := range exits {
		switch bound := constant(x.Type, e.selector); {
		case i > 0 && e.selector == exits[i-1].selector:
			r.fail("it has two cases for %d", e.selector)
		case i > 0 && e.selector == exits[i-1].selector+1 && e.to == exits[i-1].to:
			n.List[len(n.List)-1].Y = bound
		default:
			n.List = append(n.List, &ast.Node{Kind: ast.Range, X: bound, Y: bound, Bits: caseOf(e.to)})
		}
	}
	r.emit(n)
}
