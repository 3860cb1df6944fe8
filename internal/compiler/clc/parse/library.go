package parse

import (
	"slices"
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Each library function and table is parsed once in a process, by a parser of
// its own that no program can disturb, and only when a kernel reaches it.
var (
	libraryFunctions sync.Map // *builtin.Instance to the *ast.Symbol that declares it
	libraryTables    sync.Map // name to *ast.Symbol
)

var librarySpaces = [...]types.Quals{builtin.Private: 0, builtin.Global: types.Global, builtin.Local: types.Local, builtin.Constant: types.Constant, builtin.Generic: types.Generic}

func toLibrary(t *types.Type) (b builtin.Type) {
	if t.Kind == types.Pointer {
		b.Space = builtin.Private + builtin.Space(slices.Index(librarySpaces[builtin.Private:], t.Quals&types.Spaces))
		t = t.Elem
	}
	switch {
	case t.Kind <= types.Double:
		b.Base, b.Lanes = builtin.Base(t.Kind), t.Lanes
	case t.Kind == types.Image:
		b.Base, b.Access = builtin.Image1D+builtin.Base(t.Image-abi.Image1D), builtin.Access(t.Access)
	case t.Kind <= types.Event:
		b.Base = builtin.Sampler + builtin.Base(t.Kind-types.Sampler)
	default:
		b.Base = builtin.Other
	}
	return b
}

func fromLibrary(b builtin.Type) (t *types.Type) {
	switch {
	case b.Base <= builtin.Double:
		t = types.Vector(types.Kind(b.Base), int(b.Lanes))
	case b.Base < builtin.Sampler:
		t = types.ImageOf(abi.Image1D+abi.ImageType(b.Base-builtin.Image1D), abi.Access(b.Access))
	default:
		t = types.Of(types.Sampler + types.Kind(b.Base-builtin.Sampler))
	}
	if b.Space != builtin.NotPointer {
		return types.PointerTo(t, librarySpaces[b.Space])
	}
	return t
}

func resolveLibrary(name string, args []*ast.Node) (*ast.Symbol, error) {
	var few [6]builtin.Type
	argTypes := few[:0]
	for _, x := range args {
		argTypes = append(argTypes, toLibrary(x.Type))
	}
	instance, err := builtin.Resolve(name, argTypes)
	if err != nil {
		return nil, err
	}
	sym, ok := libraryFunctions.Load(instance)
	if !ok {
		t := &types.Type{Kind: types.Function, Elem: fromLibrary(instance.Result)}
		for _, param := range instance.Params {
			t.Params = append(t.Params, fromLibrary(param))
		}
		load := sync.OnceValue(func() *ast.Symbol { return parseLibrary(instance.Source) })
		sym, _ = libraryFunctions.LoadOrStore(instance, &ast.Symbol{Name: name, Class: ast.Func, Type: t, Function: &ast.Function{Load: load, Yields: instance.Yields}})
	}
	return sym.(*ast.Symbol), nil
}

func (p *parser) callLibrary(name string, mark int, pos source.Pos) *ast.Node {
	sym, err := resolveLibrary(name, p.pending[mark:])
	if err != nil {
		p.fail(pos, "%v", err)
	}
	return p.apply(sym, mark, pos)
}

func libraryTable(name string) *ast.Symbol {
	sym, ok := libraryTables.Load(name)
	if !ok {
		text, found := builtin.Table(name)
		if !found {
			return nil
		}
		sym, _ = libraryTables.LoadOrStore(name, parseLibrary(text))
	}
	return sym.(*ast.Symbol)
}

// parseLibrary parses one definition. A mistake in it is our own bug.
func parseLibrary(text string) (sym *ast.Symbol) {
	log := source.Log{Quiet: true}
	ok := log.Run(func() {
		p := newParser(cpp.Run("<library>", text, &cpp.Config{Expanded: true}, &log), Config{Version: 300}, &log)
		p.library, p.unit = true, new(ast.Unit)
		if p.attempt(p.external); !log.Failed() {
			sym = p.unit.Definitions[0]
			sym.Unit, sym.Exported = nil, false
		}
	})
	if !ok {
		signature, _, _ := strings.Cut(text, "{")
		panic("in " + signature + log.FirstError())
	}
	return sym
}

var lanewiseOps = sync.OnceValue(func() map[string]ir.Op {
	ops := make(map[string]ir.Op, ir.NumOps)
	for op := range ir.NumOps {
		if op.Is(ir.Lanewise) {
			ops[op.String()] = op
		}
	}
	return ops
})

// primitive reads the arguments of an operation that only the library has, or returns nil if name is none.
func (p *parser) primitive(name string, pos source.Pos) *ast.Node {
	if op, ok := lanewiseOps()[strings.TrimPrefix(name, "__op_")]; ok {
		return p.lanewise(op, p.operands(name, op.Arity(), pos), pos)
	}
	impure := func(op ir.Op, t *types.Type, aux uint64, operands ...*ast.Node) *ast.Node {
		n := p.node(ast.Op, t, pos, operands...)
		n.Op, n.Bits, n.Flags = op, aux, ast.Runtime
		if !op.Is(ir.Floating) {
			effect(n)
		}
		return n
	}
	one := func() *ast.Node { return p.operands(name, 1, pos)[0] }
	number := func(then cpp.Kind) uint64 {
		n := p.integerConstant("the primitive's operand")
		p.expect(then)
		return n.Bits
	}
	atomic := func(op ir.Op, kind ir.AtomicOp, count int) *ast.Node {
		args := p.operands(name, count, pos)
		t := args[0].Type.Elem
		if args[0].Type.Quals.Space() == ir.Private {
			args[0] = p.generic(args[0]) // which makes the access a plain one in the end
		}
		for i := 1; i < len(args); i++ {
			args[i] = p.convert(args[i], t)
		}
		m := ir.Mem{Space: args[0].Type.Quals.Space(), Atomic: kind, Align: t.Align()}
		return impure(op, pick(op == ir.OpStore, voidType, t), uint64(m.Aux()), args...)
	}
	switch name {
	case "__convert":
		t := p.typeOperand(cpp.Comma)
		return p.rvalue(p.convert(one(), t))
	case "__unlikely":
		return p.expectation(one(), false, pos)
	case "__global_id":
		return impure(ir.OpWorkItem, ulongType, uint64(ir.GlobalID)+number(cpp.RParen))
	case "__local_id":
		return impure(ir.OpWorkItem, ulongType, uint64(ir.LocalID)+number(cpp.RParen))
	case "__group_id":
		return impure(ir.OpWorkItem, ulongType, uint64(ir.GroupID)+number(cpp.RParen))
	case "__local_size":
		return impure(ir.OpWorkItem, ulongType, uint64(ir.LocalSize)+number(cpp.RParen))
	case "__sub_group_id":
		return impure(ir.OpWorkItem, ulongType, uint64(ir.SubGroupLane)+number(cpp.RParen))
	case "__env":
		return impure(ir.OpEnv, ulongType, number(cpp.RParen))
	case "__barrier", "__fence":
		p.expect(cpp.RParen)
		return impure(pick(name == "__fence", ir.OpFence, ir.OpBarrier), voidType, 0)
	case "__weak_fence":
		return impure(ir.OpFence, voidType, number(cpp.RParen))
	case "__atomic":
		kind := ir.AtomicOp(number(cpp.Comma))
		return atomic(ir.OpAtomic, kind, pick(kind == ir.AtomicCmpXchg, 3, 2))
	case "__atomic_load":
		return atomic(ir.OpLoad, 0, 1)
	case "__atomic_store":
		return atomic(ir.OpStore, 0, 2)
	case "__points_into":
		args := p.operands(name, 2, pos)
		return p.pointsInto(args[0], ir.Space(args[1].Bits))
	case "__load":
		t := p.typeOperand(cpp.Comma)
		return p.retype(p.unaligned(one(), t), t)
	case "__store":
		args := p.operands(name, 2, pos)
		return p.assign(p.unaligned(args[0], args[1].Type), args[1], pos)
	case "__image":
		return p.retype(one(), p.pointerTo(types.Of(types.UChar), types.Constant))
	case "__sampler":
		return p.retype(one(), uintType)
	}
	return p.collective(name, pos)
}

func (p *parser) typeOperand(then cpp.Kind) *types.Type {
	t, _ := p.typeName()
	p.expect(then)
	return t
}

// unaligned is the object of type t at a pointer, aligned only as the pointer's own elements are.
func (p *parser) unaligned(pointer *ast.Node, t *types.Type) *ast.Node {
	from := pointer.Type
	return p.deref(p.retype(pointer, p.pointerTo(t.Aligned(from.Elem.Align()), from.Quals)), pointer.Pos)
}

// lanewise applies an operation to operands of the first one's type.
func (p *parser) lanewise(op ir.Op, args []*ast.Node, pos source.Pos) *ast.Node {
	t := args[0].Type
	for i, x := range args {
		args[i] = p.convert(x, t)
	}
	if op.Is(ir.Compares) {
		return p.truthValue(p.op(op, t.WithKind(types.Bool), pos, args...), t)
	}
	return p.op(op, t, pos, args...)
}
