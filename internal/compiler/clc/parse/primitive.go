package parse

import (
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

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
	case "__look_up":
		return p.lanewise(ir.OpLookUp, p.operands(name, 2, pos), pos)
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
