package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// This file holds the rules of the generic address space.

// declaredPointer is a pointer type as a declaration writes it.
func (p *parser) declaredPointer(t *types.Type, q types.Quals) *types.Type {
	if p.Generic && q&types.Spaces == 0 {
		q |= types.Generic
	}
	return p.pointerTo(t, q)
}

// encloses reports whether pointers of type outer can point wherever those of type inner can.
func encloses(outer, inner *types.Type) bool {
	a, b := outer.Quals.Space(), inner.Quals.Space()
	return a == b || a == ir.Generic && b != ir.Constant
}

// storedAlike reports whether the pointers that two pointers lead to, if any, have the same form in memory.
func storedAlike(a, b *types.Type) bool {
	for a, b = a.Elem, b.Elem; a.Kind == types.Pointer && b.Kind == types.Pointer; a, b = a.Elem, b.Elem {
		spaces := a.Quals.Space().Set() | b.Quals.Space().Set()
		if spaces.Has(ir.Generic) && (spaces.Has(ir.Local) || spaces.Has(ir.Private)) {
			return false
		}
	}
	return true
}

// convertPointer converts between pointer types of which one encloses the other.
func (p *parser) convertPointer(x *ast.Node, to *types.Type) *ast.Node {
	op, named := ir.OpToGeneric, x.Type.Quals.Space()
	if named == ir.Generic {
		op, named = ir.OpFromGeneric, to.Quals.Space()
	}
	if x.Type.Quals.Space() == to.Quals.Space() || x.Kind == ast.Const && (x.Bits == 0 || named == ir.Global) {
		return p.retype(x, to)
	}
	n := p.op(op, to, x.Pos, x)
	n.Bits = uint64(named)
	return n
}

// inSpace is a pointer type like t that points into another space.
func (p *parser) inSpace(t *types.Type, space types.Quals) *types.Type {
	return p.pointerTo(t.Elem, t.Quals&^types.Spaces|space)
}

func (p *parser) generic(x *ast.Node) *ast.Node {
	return p.convertPointer(x, p.inSpace(x.Type, types.Generic))
}

// sameSpace converts one of two pointers to the generic space if the other is there.
func (p *parser) sameSpace(x, y *ast.Node, pos source.Pos) (_, _ *ast.Node) {
	switch a, b := x.Type, y.Type; {
	case a.Quals.Space() == b.Quals.Space():
		return x, y
	case !encloses(a, b) && !encloses(b, a):
		p.fail(pos, "operands '%s' and '%s' point to different address spaces", a, b)
	}
	return p.generic(x), p.generic(y)
}

// pointsInto tests the space of a pointer.
func (p *parser) pointsInto(x *ast.Node, space ir.Space) *ast.Node {
	if own := x.Type.Quals.Space(); own != ir.Generic {
		return p.constant(boolType, x.Pos, pick[uint64](own == space, 1, 0))
	}
	n := p.op(ir.OpInSpace, boolType, x.Pos, x)
	n.Bits = uint64(space)
	return n
}

var spaceFunctions = map[string]types.Quals{"to_global": types.Global, "to_local": types.Local, "to_private": types.Private}

// toSpace reads the argument of one of spaceFunctions, whose result keeps the type that it points to.
func (p *parser) toSpace(name string, pos source.Pos) *ast.Node {
	x, space := p.operands(name, 1, pos)[0], spaceFunctions[name]
	if x.Type.Kind != types.Pointer || x.Type.Quals&types.Constant != 0 {
		p.fail(x.Pos, "'%s' takes a pointer to generic, global, local or private memory, not '%s'", name, x.Type)
	}
	t := p.inSpace(x.Type, space)
	return p.evaluatedOnce(p.generic(x), pos, func(use func() *ast.Node) *ast.Node {
		return p.choose(p.pointsInto(use(), space.Space()), p.convertPointer(use(), t), p.constant(t, pos, 0), pos)
	})
}
