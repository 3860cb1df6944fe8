package parse

import (
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

func (p *parser) variable(sym *ast.Symbol, pos source.Pos) *ast.Node {
	n := p.node(ast.Var, sym.Type, pos)
	n.Sym, n.Quals, n.Flags = sym, sym.Quals, ast.Lvalue
	if sym.Quals&types.Constant == 0 {
		n.Flags |= ast.Runtime
	}
	if sym.Quals&(types.Volatile|types.Local|types.Global) != 0 {
		n.Cost = ast.Costly
	}
	return n
}

// part makes a node that names a piece of x.
func (p *parser) part(kind ast.Kind, t *types.Type, pos source.Pos, x, index *ast.Node) *ast.Node {
	n := p.node(kind, t, pos, x, index)
	n.Quals, n.Flags = x.Quals, n.Flags|x.Flags&ast.Lvalue
	return n
}

// pointee makes a node that names an object behind a pointer.
func (p *parser) pointee(kind ast.Kind, pos source.Pos, pointer, index *ast.Node) *ast.Node {
	n := p.node(kind, pointer.Type.Elem, pos, pointer, index)
	n.Quals, n.Flags, n.Cost = pointer.Type.Quals, n.Flags|ast.Lvalue, ast.Costly
	if n.Quals&types.Constant == 0 {
		n.Flags |= ast.Runtime
	}
	return n
}

func (p *parser) deref(x *ast.Node, pos source.Pos) *ast.Node {
	if x.Type.Kind == types.Array {
		return p.subscript(x, p.constant(longType, pos, 0), pos)
	}
	if x = p.value(x); x.Type.Kind != types.Pointer {
		p.fail(pos, "indirection requires a pointer operand ('%s' is invalid)", x.Type)
	}
	return p.pointee(ast.Deref, pos, x, nil)
}

func (p *parser) subscript(x, index *ast.Node, pos source.Pos) *ast.Node {
	if x.Type.IsScalarInteger() {
		x, index = index, x
	}
	t := x.Type
	if t.Kind != types.Array && t.Kind != types.Pointer && !t.IsVector() {
		p.fail(pos, "subscripted value is not an array, pointer or vector")
	}
	if index = p.value(index); !index.Type.IsScalarInteger() {
		p.fail(index.Pos, "array subscript is not an integer")
	}
	switch {
	case t.IsVector() && index.Kind == ast.Const && index.Bits < uint64(t.Lanes):
		return p.lanes(x, index.Bits, 1, pos)
	case t.IsVector():
		return p.part(ast.Lane, types.Of(t.Kind), pos, x, p.convert(index, intType))
	case t.Kind == types.Pointer:
		p.stride(t, pos)
		return p.pointee(ast.Element, pos, p.value(x), p.index(index))
	}
	n := p.part(ast.Element, t.Elem, pos, x, p.index(index))
	if index.Kind != ast.Const || uint64(index.Int()) >= uint64(max(t.Len, 0)) {
		n.Cost = ast.Costly
	}
	return n
}

func (p *parser) member(x *ast.Node, name cpp.Token) *ast.Node {
	text := p.text(name)
	switch t := x.Type; {
	case t.IsVector():
		return p.swizzle(x, text, name.Pos)
	case t.Kind == types.Pointer:
		p.fail(name.Pos, "member reference type '%s' is a pointer; did you mean to use '->'?", t)
	case t.Kind != types.Record:
		p.fail(name.Pos, "member reference base type '%s' is not a structure, union or vector", t)
	}
	for {
		f := &x.Type.Fields[p.field(x.Type, name)]
		x = p.part(ast.Member, f.Type, name.Pos, x, nil)
		x.Bits, x.Quals = uint64(f.Offset), x.Quals|f.Quals
		if f.Name != "" {
			return x
		}
	}
}

func (p *parser) field(t *types.Type, name cpp.Token) int {
	i, ok := t.Find(p.text(name))
	if !ok {
		p.fail(name.Pos, "no member named '%s' in '%s'", p.text(name), t)
	}
	return i
}

func (p *parser) swizzle(x *ast.Node, name string, pos source.Pos) *ast.Node {
	var picked uint64
	count, half := 0, (x.Type.Count()+1)/2
	add := func(lane int) {
		picked |= uint64(lane) << (4 * count)
		count++
	}
	run := func(first, step int) {
		for i := range half {
			add(first + i*step)
		}
	}
	switch name {
	case "lo":
		run(0, 1)
	case "hi":
		run(half, 1)
	case "even":
		run(0, 2)
	case "odd":
		run(1, 2)
	default:
		letters, alphabet := name, "xyzw"
		if name[0]|0x20 == 's' {
			letters, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
		} else if !strings.Contains(alphabet, name[:1]) {
			alphabet = "rgba"
		}
		for i := range len(letters) {
			lane := strings.IndexByte(alphabet, letters[i])
			if lane < 0 {
				p.fail(pos, "illegal vector component name '%s'", name)
			}
			if lane >= x.Type.Count() {
				p.fail(pos, "vector component access exceeds type '%s'", x.Type)
			}
			add(lane)
		}
	}
	if count != 1 && !types.ValidLanes(count) {
		p.fail(pos, "vector component access has invalid length %d", count)
	}
	return p.lanes(x, picked, count, pos)
}

// lanes picks the lanes of x that the nibbles number. In a vector of three, lane 3 is padding.
func (p *parser) lanes(x *ast.Node, nibbles uint64, count int, pos source.Pos) *ast.Node {
	n := p.part(ast.Swizzle, types.Vector(x.Type.Kind, count), pos, x, nil)
	n.Bits = nibbles
	return n
}

// rootVariable is the variable that x is a part of, or nil if a pointer leads to x.
func rootVariable(x *ast.Node) *ast.Symbol {
	for ; x.Kind > ast.Deref && x.Kind <= ast.Lane; x = x.X {
		if x.X.Type.Kind == types.Pointer {
			return nil
		}
	}
	if x.Kind > ast.Literal || x.Kind == ast.Deref || x.Sym.Class != ast.Automatic {
		return nil
	}
	return x.Sym
}

// addressOf is the address of x, as a pointer to elem.
func (p *parser) addressOf(x *ast.Node, elem *types.Type, pos source.Pos) *ast.Node {
	if x.Kind == ast.Swizzle || x.Kind == ast.Lane {
		p.fail(pos, "cannot take the address of a vector component")
	}
	t := p.pointerTo(elem, x.Quals)
	if address, ok := constantAddress(x); ok {
		return p.constant(t, pos, address)
	}
	if sym := rootVariable(x); sym != nil {
		sym.Addressed = true
	}
	n := p.node(ast.Address, t, pos, x)
	if hasStaticAddress(x) {
		n.Flags &^= ast.Runtime
	}
	return n
}

// hasStaticAddress reports whether the place of an object is known when the program is linked, whatever it holds.
func hasStaticAddress(x *ast.Node) bool {
	switch {
	case x.Kind == ast.Var:
		return x.Quals&(types.Global|types.Constant) != 0
	case x.Kind != ast.Member && x.Kind != ast.Element && x.Kind != ast.Deref, x.Y != nil && x.Y.Is(ast.Runtime):
		return false
	case x.X.Type.Kind == types.Pointer:
		return !x.X.Is(ast.Runtime)
	}
	return hasStaticAddress(x.X)
}

// constantAddress evaluates the traditional offsetof.
func constantAddress(x *ast.Node) (uint64, bool) {
	switch x.Kind {
	case ast.Const:
		return x.Bits, true
	case ast.Deref:
		return x.X.Bits, x.X.Kind == ast.Const
	case ast.Member:
		base, ok := constantAddress(x.X)
		return base + x.Bits, ok
	case ast.Element:
		if x.Y.Kind == ast.Const && (x.X.Kind == ast.Const || x.X.Type.Kind == types.Array) {
			base, ok := constantAddress(x.X)
			return base + x.Y.Bits*uint64(x.Type.Size()), ok
		}
	}
	return 0, false
}

// modify checks that x can be written.
func (p *parser) modify(x *ast.Node, pos source.Pos) {
	switch t := x.Type; {
	case !x.Is(ast.Lvalue):
		p.fail(pos, "expression is not assignable")
	case x.Quals&(types.Const|types.Constant) != 0:
		p.fail(pos, "cannot assign to a read-only object of type '%s%s'", x.Quals&^types.Private, t)
	case t.Kind == types.Array || t.Kind == types.Image || !t.IsComplete():
		p.fail(pos, "type '%s' is not assignable", t)
	case x.Kind == ast.Swizzle:
		seen := 0
		for i := range t.Count() {
			lane := 1 << (x.Bits >> (4 * i) & 15)
			if seen&lane != 0 {
				p.fail(pos, "vector is not assignable (contains duplicate components)")
			}
			seen |= lane
		}
	}
	p.value(p.node(ast.Old, x.Type, pos))
	if sym := rootVariable(x); sym != nil {
		sym.Assigned = true
	}
}

func (p *parser) assign(x, y *ast.Node, pos source.Pos) *ast.Node {
	p.modify(x, pos)
	return effect(p.node(ast.Assign, x.Type, pos, x, p.assigned(y, x.Type, "assigning")))
}

// update is a compound assignment, an increment or a decrement.
func (p *parser) update(operator cpp.Kind, x, y *ast.Node, pos source.Pos) *ast.Node {
	p.modify(x, pos)
	result := p.binary(operator, effect(p.node(ast.Old, x.Type, pos)), y, pos)
	// The old value is read last, as other compilers do, in case the right side changes it.
	if result.Z == nil {
		result.Flags |= ast.LastFirst
	} else {
		result.Flags &^= ast.LastFirst
	}
	return effect(p.node(ast.Update, x.Type, pos, x, p.assigned(result, x.Type, "assigning")))
}

func (p *parser) increment(t cpp.Token, x *ast.Node) *ast.Node {
	return p.update(pick(t.Kind == cpp.Inc, cpp.Plus, cpp.Minus), x, p.constant(intType, t.Pos, 1), t.Pos)
}
