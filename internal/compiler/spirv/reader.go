package spirv

import (
	"cmp"
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// reader turns a module into a unit: first all that is outside functions, and then their bodies.
type reader struct {
	instruction // the current one
	m           *Module
	unit        *ast.Unit
	start       source.Pos // of the listing
	lines       []int32    // where each instruction is in the listing

	capabilities []uint32
	extensions   []string
	hasModel     bool
	generic      bool  // the module may have generic pointers
	entities     []any // what each instruction defines
	names        map[uint32]string
	decorations  map[uint32]*decorations
	forward      map[uint32]*typ
	alike        map[[2]*typ]bool
	argumentText map[string]string // by "kernel_arg_type.NAME" and the like
	entryPoints  []entryPoint
	modes        map[uint32][]int // the instructions that give each function execution modes
	functions    []*function

	cost            // of the operands that the current instruction has read
	derived  traits // of its result
	expanded int
	body     *body // nil outside functions
}

// Unit translates a module. The name is for diagnostics and for the errors of kernels.
func (m *Module) Unit(name string) (_ *ast.Unit, err error) {
	defer catch(&err)
	r := &reader{m: m, unit: &ast.Unit{Files: new(source.Set)}, entities: make([]any, len(m.starts)),
		names: map[uint32]string{}, decorations: map[uint32]*decorations{}, forward: map[uint32]*typ{},
		alike: map[[2]*typ]bool{}, argumentText: map[string]string{}, modes: map[uint32][]int{}}
	r.capabilities, r.extensions = Capabilities(), Extensions()
	r.list(name)
	for r.number = -1; r.next(); {
		r.declaration()
	}
	if !r.hasModel {
		return nil, &Error{Message: "the module has no OpMemoryModel"}
	}
	for _, f := range r.functions {
		r.defineFunction(f)
	}
	r.defineKernels()
	return r.unit, nil
}

func (r *reader) seek(number int) {
	r.instruction, r.cost, r.derived = r.m.decode(number), cost{}, traits{}
}

func (r *reader) next() bool {
	if r.number+1 == len(r.m.starts) {
		return false
	}
	r.seek(r.number + 1)
	return true
}

// declaration reads an instruction that is outside any function, or a whole function's heading.
func (r *reader) declaration() {
	switch {
	case r.class == classTypeDeclaration:
		r.declareType()
	case r.class == classConstantCreation || r.op == opUndef:
		r.declareConstant()
	case r.class == classAnnotation:
		r.annotate()
	case r.class == classDebug:
		r.debug()
	case r.op == opCapability:
		r.capability()
	case r.op == opExtension:
		r.extension()
	case r.op == opExtInstImport:
		r.importSet()
	case r.op == opMemoryModel:
		r.memoryModel()
	case r.op == opEntryPoint:
		r.declareEntryPoint()
	case r.op == opExecutionMode || r.op == opExecutionModeId:
		target := r.word()
		r.modes[target] = append(r.modes[target], r.number)
	case r.op == opVariable:
		r.globalVariable()
	case r.op == opFunction:
		r.declareFunction()
	case !r.hasNoEffect():
		r.unsupported()
	}
}

// hasNoEffect reports whether the instruction is only a hint, or for debuggers.
func (r *reader) hasNoEffect() bool {
	switch r.op {
	case opNop, opLine, opNoLine, opSelectionMerge, opLifetimeStart, opLifetimeStop, opAssumeTrueKHR:
		return true
	case opExtInst:
		first := r.instruction
		return !find[instructionSet](r, first.word(), "an instruction set").standard
	}
	return false
}

// compute translates an instruction that does not end a block. It gives nil if there is no result.
func (r *reader) compute() *ast.Node {
	switch r.class {
	case classArithmetic, classBit:
		return r.arithmetic()
	case classRelationalAndLogical:
		return r.relation()
	case classConversion:
		return r.conversion()
	case classComposite:
		return r.composite()
	case classMemory:
		return r.memory()
	case classAtomic:
		return r.atomic()
	case classBarrier:
		return r.barrier()
	case classImage:
		return r.image()
	case classGroup, classNonUniform:
		return r.group()
	}
	switch r.op {
	case opExtInst:
		return r.extended()
	case opFunctionCall:
		return r.call()
	case opExpectKHR:
		return r.operand().Node
	case opSizeOf:
		return constant(uintType, uint64(r.pointee(r.pointer()).Size()))
	}
	r.unsupported()
	return nil
}

// find returns what an id stands for, which must be a T and have been read already.
func find[T any](r *reader, id uint32, what string) T {
	number, defined := r.m.definitions[id]
	if !defined {
		r.fail("%%%d is never defined", id)
	}
	entity, ok := r.entities[number].(T)
	if !ok {
		r.fail("%%%d is not %s that is defined before this", id, what)
	}
	return entity
}

// nameOf is the name that messages give an id.
func (r *reader) nameOf(id uint32) string {
	return cmp.Or(r.decorationsOf(id).linkName, r.names[id], fmt.Sprint("%", id))
}

// value is what an id of a constant, a variable or a computation stands for. Its node may be evaluated any number of times.
type value struct {
	*ast.Node
	t     *typ
	block *block // nil outside functions
	cost
	parts   []*value // of an aggregate constant, unless it is all zeros
	builtIn string   // the function that gives a built-in variable's contents
	traits           // of a pointer
}

// operand reads the id of a value.
func (r *reader) operand() *value { return r.value(r.word()) }

func (r *reader) value(id uint32) *value {
	v := r.visible(id)
	if v.builtIn != "" {
		return r.copyOfBuiltIn(v)
	}
	if v.Op == ir.OpUndef && r.body == nil && r.op != opVariable {
		return r.zero(v.t) // so that constants fold
	}
	if v.Kind == ast.Address {
		v.X.Sym.Addressed = true
	}
	return v
}

func (r *reader) visible(id uint32) *value {
	v := find[*value](r, id, "a value")
	if v.block != nil && (r.body == nil || !r.body.sees(v.block)) {
		r.fail("the definition of %%%d does not dominate this use", id)
	}
	if v.misplaced && !r.allowsMisplaced() {
		r.fail("%%%d leads to a private variable outside functions, which can only be read", id)
	}
	r.weight, r.depth = min(r.weight+v.weight, maxExpanded), max(r.depth, v.depth)
	return v
}

// operandOf reads a value that must have a certain type.
func (r *reader) operandOf(t *types.Type) *ast.Node { return r.expect(r.operand().Node, t) }

func (r *reader) expect(n *ast.Node, t *types.Type) *ast.Node {
	if !types.Same(n.Type, t) {
		r.fail("found %s where %s is needed", n.Type, t)
	}
	return n
}

// kindOf is a test of a scalar's kind, or that of a vector's lanes.
type kindOf struct {
	name string
	has  func(types.Kind) bool
}

var (
	integers = kindOf{"an integer", func(k types.Kind) bool { return k.IsInteger() && k != types.Bool }}
	floats   = kindOf{"a floating-point", types.Kind.IsFloat}
	truths   = kindOf{"a Boolean", func(k types.Kind) bool { return k == types.Bool }}
	numbers  = kindOf{"a numerical", types.Kind.IsNumber}
)

func (r *reader) check(t *types.Type, kind kindOf) *types.Type {
	if !kind.has(t.Kind) {
		r.fail("found %s where %s type is needed", t, kind.name)
	}
	return t
}

// operandIn reads a scalar or vector of some kind.
func (r *reader) operandIn(kind kindOf) *ast.Node {
	n := r.operand().Node
	r.check(n.Type, kind)
	return n
}

// index reads a scalar integer of any width, and gives it that of t. Indexes are signed.
func (r *reader) index(t *types.Type) *ast.Node {
	n := r.operandIn(integers)
	return resize(r.expect(n, types.Of(n.Type.Kind)), t.Kind, true)
}

// result is the type of the current instruction's result.
func (r *reader) result() *typ { return find[*typ](r, r.typeID, "a type") }

// define gives the current instruction its result.
func (r *reader) define(n *ast.Node) *value {
	v := &value{t: r.result(), traits: r.derived}
	if r.body != nil {
		v.block = r.body.at
	}
	v.Node = r.let(r.expect(n, v.t.Type))
	r.entities[r.number] = v
	return v
}

// let evaluates an expression once, and returns a node that stands for its value.
func (r *reader) let(n *ast.Node) *ast.Node {
	switch {
	case n.Kind == ast.Const || n.Kind == ast.Var && !n.Sym.Assigned || n.Kind == ast.Address:
		return n
	case r.body == nil:
		return r.fold(n)
	}
	sym := r.automatic(n.Type)
	if n.Type.IsAggregate() {
		r.emit(assign(variable(sym), n))
	} else {
		sym.Init = n
		r.emit(&ast.Node{Kind: ast.Declare, Sym: sym})
	}
	return variable(sym)
}
