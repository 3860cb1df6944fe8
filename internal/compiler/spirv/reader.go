package spirv

import (
	"cmp"
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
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
	expanded int    // the weight of the constants so far
	body     *body  // nil outside functions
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
