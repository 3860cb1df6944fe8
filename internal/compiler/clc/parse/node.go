package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

var (
	voidType  = types.Of(types.Void)
	boolType  = types.Of(types.Bool)
	intType   = types.Of(types.Int)
	uintType  = types.Of(types.UInt)
	longType  = types.Of(types.Long)
	ulongType = types.Of(types.ULong)
)

// chunk is how many nodes or list entries to allocate at once: enough for the tokens left, within reason.
func (p *parser) chunk() int { return min((len(p.in.Tokens)-p.at)/2+4, 512) }

// node makes a node whose X, Y and Z are the parts, of which any may be nil.
func (p *parser) node(kind ast.Kind, t *types.Type, pos source.Pos, parts ...*ast.Node) *ast.Node {
	if len(p.nodes) == 0 {
		p.nodes = make([]ast.Node, p.chunk())
	}
	n := &p.nodes[0]
	p.nodes = p.nodes[1:]
	p.made++
	n.Kind, n.Type, n.Pos = kind, t, pos
	for i, part := range parts {
		if part == nil {
			continue
		}
		switch p.inherit(n, part); i {
		case 0:
			n.X = part
		case 1:
			n.Y = part
		default:
			n.Z = part
		}
	}
	return n
}

func (p *parser) inherit(n, part *ast.Node) {
	n.Flags |= part.Flags & (ast.Runtime | ast.Labelled)
	charge(n, int(part.Cost))
	if n.Height = max(n.Height, part.Height+1); n.Height > MaxHeight {
		p.Fatalf(n.Pos, "expression has a chain of more than %d operators", MaxHeight)
	}
}

func charge(n *ast.Node, cost int) { n.Cost = uint8(min(int(n.Cost)+cost, ast.Costly)) }

// effect marks a node that does more than compute a value.
func effect(n *ast.Node) *ast.Node {
	n.Flags |= ast.Runtime
	n.Cost = ast.Costly
	return n
}

// push adds to the list under construction.
func (p *parser) push(n *ast.Node) {
	if n != nil {
		p.pending = append(p.pending, n)
	}
}

// list makes a node of everything pushed since len(p.pending) was mark.
func (p *parser) list(kind ast.Kind, t *types.Type, pos source.Pos, mark int) *ast.Node {
	n, parts := p.node(kind, t, pos), p.pending[mark:]
	if len(parts) > len(p.lists) {
		p.lists = make([]*ast.Node, max(len(parts), p.chunk()))
	}
	n.List, p.lists = p.lists[:len(parts):len(parts)], p.lists[len(parts):]
	copy(n.List, parts)
	for _, part := range parts {
		p.inherit(n, part)
	}
	p.pending = p.pending[:mark]
	return n
}

// constant is the pattern in every lane of t.
func (p *parser) constant(t *types.Type, pos source.Pos, bits uint64) *ast.Node {
	n := p.node(ast.Const, t, pos)
	n.Bits = bits & t.IR().Kind().Ones()
	if t.IsVector() {
		n.Type = types.Of(t.Kind)
		return p.op(ir.OpSplat, t, pos, n)
	}
	return n
}

// op applies an IR operation, at once if its operands are constants.
func (p *parser) op(op ir.Op, t *types.Type, pos source.Pos, operands ...*ast.Node) *ast.Node {
	var bits [3]uint64
	known := !t.IsVector() && (op.Is(ir.Lanewise) || op == ir.OpBitcast)
	for i, x := range operands {
		known, bits[i] = known && x.Kind == ast.Const, x.Bits
	}
	if known && op == ir.OpBitcast {
		return p.constant(t, pos, bits[0])
	} else if known {
		return p.constant(t, pos, ir.Eval(op, t.IR().Kind(), operands[0].Type.IR().Kind(), bits[0], bits[1], bits[2]))
	}
	n := p.node(ast.Op, t, pos, operands...)
	switch n.Op = op; op {
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU, ir.OpFDiv, ir.OpSqrt:
		charge(n, 12)
	case ir.OpSplat, ir.OpBitcast:
	default:
		charge(n, 1)
	}
	return n
}

// retype gives x another type that has the same form in the IR.
func (p *parser) retype(x *ast.Node, t *types.Type) *ast.Node {
	if x.Kind == ast.Const && t.Kind != types.Void {
		return p.constant(t, x.Pos, x.Bits)
	}
	return p.node(ast.Retype, t, x.Pos, x)
}

type pointee struct {
	t     *types.Type
	quals types.Quals
}

func (p *parser) pointerTo(t *types.Type, q types.Quals) *types.Type {
	pointer := p.pointers[pointee{t, q}]
	if pointer == nil {
		if p.pointers == nil {
			p.pointers = map[pointee]*types.Type{}
		}
		pointer = types.PointerTo(t, q)
		p.pointers[pointee{t, q}] = pointer
	}
	return pointer
}
