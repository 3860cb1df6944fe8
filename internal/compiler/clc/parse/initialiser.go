package parse

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// initialise reads a variable's initialiser. That of an aggregate is flattened
// into values at byte offsets, and completes an array of unknown length.
func (p *parser) initialise(sym *ast.Symbol) {
	pos, t, static := p.tok.Pos, sym.Type, p.static
	p.static = sym.Class == ast.Static
	if t.IsAggregate() {
		mark := len(p.pending)
		var length int64
		if p.tok.Kind == cpp.LBrace {
			length = p.braced(t, 0, false)
		} else {
			length = p.leaf(t, 0, p.assignment())
		}
		if t.Kind == types.Array && t.Len == types.Unsized {
			sym.Type = types.ArrayOf(t.Elem, length)
			p.limitType(sym.Type, pos)
		}
		sym.Init = p.list(ast.Init, sym.Type, pos, mark)
	} else {
		sym.Init = p.plainInitialiser(t)
	}
	if p.static && sym.Init.Is(ast.Runtime) {
		p.fail(pos, "initializer is not a compile-time constant")
	}
	p.static = static
}

func (p *parser) compoundLiteral(t *types.Type, quals types.Quals, pos source.Pos) *ast.Node {
	if !t.IsComplete() && t.Kind != types.Array || t.Kind == types.Image {
		p.fail(pos, "a compound literal cannot have type '%s'", t)
	}
	static := p.static || p.body == nil
	if t.IsVector() || static && !t.IsAggregate() {
		return p.rvalue(p.plainInitialiser(t))
	}
	sym := &ast.Symbol{Class: ast.Static, Defined: true, Pos: pos, Type: t, Quals: quals &^ types.Spaces, Unit: p.unit}
	if static {
		sym.Quals |= pick(quals&types.Global != 0 && p.Version >= 200, types.Global, types.Constant)
		p.initialise(sym)
		return p.variable(sym, pos)
	}
	p.initialise(p.automatic(sym))
	n := effect(p.variable(sym, pos))
	n.Kind = ast.Literal
	p.inherit(n, sym.Init)
	return n
}

// plainInitialiser reads the value of anything but an aggregate, which may be in braces.
func (p *parser) plainInitialiser(t *types.Type) *ast.Node {
	pos := p.tok.Pos
	if !p.accept(cpp.LBrace) {
		return p.assigned(p.assignment(), t, "using")
	}
	p.nest()
	mark, lanes := len(p.pending), 0
	for more := true; more && p.tok.Kind != cpp.RBrace; more = p.accept(cpp.Comma) {
		var x *ast.Node
		if p.tok.Kind == cpp.LBrace {
			x = p.plainInitialiser(t)
		} else {
			x = p.value(p.assignment())
		}
		p.push(x)
		lanes += x.Type.Count()
	}
	p.expect(cpp.RBrace)
	p.nesting--
	for ; lanes < t.Count(); lanes++ {
		p.push(p.constant(intType, pos, 0))
	}
	if t.IsVector() {
		return p.vector(t, mark, pos)
	}
	values := p.pending[mark:]
	if p.pending = p.pending[:mark]; len(values) > 1 {
		p.Warnf(values[1].Pos, "excess elements in scalar initializer")
	}
	return p.assigned(values[0], t, "using")
}

func isString(x *ast.Node) bool {
	return x.Kind == ast.Var && x.Sym.Init != nil && x.Sym.Init.Kind == ast.Text
}

func isCharArray(t *types.Type) bool {
	return t.Kind == types.Array && t.Elem.IsScalarInteger() && t.Elem.Size() == 1 && t.Elem.Kind != types.Bool
}

func (p *parser) entry(t *types.Type, offset int64, x *ast.Node, pos source.Pos) {
	n := p.node(ast.Entry, t, pos, x)
	n.Bits = uint64(offset)
	p.push(n)
}

// leaf initialises a whole object with one expression, and returns the length of a string.
func (p *parser) leaf(t *types.Type, offset int64, x *ast.Node) int64 {
	if t.Kind != types.Array {
		p.entry(t, offset, p.assigned(x, t, "using"), x.Pos)
		return 0
	}
	if !isString(x) || !isCharArray(t) {
		p.fail(x.Pos, "an array's initializer must be a list or a string literal")
	}
	if t.Len == types.Unsized {
		t = x.Type
	} else if x.Type.Len-1 > t.Len {
		p.Warnf(x.Pos, "initializer string is too long for '%s'", t)
	}
	p.entry(t, offset, x.Sym.Init, x.Pos)
	return x.Type.Len
}

// cursor is a position in an aggregate that is being initialised.
type cursor struct {
	t             *types.Type
	offset, index int64
	before        int64 // how many elements before this one a range designator names too
}

func (c *cursor) done() bool {
	if c.t.Kind == types.Record {
		return c.index >= int64(len(c.t.Fields))
	}
	return c.t.Len != types.Unsized && c.index >= c.t.Len
}

func (c *cursor) advance() {
	if c.index++; c.t.Kind == types.Record && c.t.Union {
		c.index = int64(len(c.t.Fields))
	}
}

// child is the start of the member or element at the cursor.
func (p *parser) child(c cursor) cursor {
	if c.t.Kind == types.Array {
		return cursor{t: c.t.Elem, offset: c.offset + c.index*c.t.Elem.Size()}
	}
	f := &c.t.Fields[c.index]
	if !f.Type.IsComplete() {
		p.fail(p.tok.Pos, "a flexible array member cannot be initialized")
	}
	return cursor{t: f.Type, offset: c.offset + f.Offset}
}

// braced reads the list for an aggregate, and returns how many elements it spans.
// With again set, the object may have been initialised earlier in an enclosing list.
func (p *parser) braced(t *types.Type, offset int64, again bool) (length int64) {
	p.nest()
	pos := p.advance().Pos
	if again {
		p.entry(t, offset, nil, pos)
		again = false
	}
	if isCharArray(t) && p.tok.Kind == cpp.String && p.peek(1).Kind != cpp.LBracket {
		length = p.leaf(t, offset, p.primary())
		p.accept(cpp.Comma)
	} else {
		// The path holds a cursor for t, and one for each aggregate within it whose braces were left out.
		path := append(make([]cursor, 0, 4), cursor{t: t, offset: offset})
		for more, warned := true, false; more && p.tok.Kind != cpp.RBrace; more = p.accept(cpp.Comma) {
			if p.tok.Kind == cpp.Dot || p.tok.Kind == cpp.LBracket {
				path, again = p.designation(path[:1]), true
			}
			for n := len(path); n > 1 && path[n-1].done(); n-- {
				path = path[:n-1]
				path[n-2].advance()
			}
			if path[0].done() {
				if !warned {
					p.Warnf(p.tok.Pos, "excess elements in the initializer of '%s'", t)
				}
				warned = true
				p.skipInitialiser()
				continue
			}
			length = max(length, path[0].index+1)
			mark := len(p.pending)
			path = p.element(path, again)
			for i := range path {
				p.repeat(&path[i], mark)
			}
			path[len(path)-1].advance()
		}
	}
	p.expect(cpp.RBrace)
	p.nesting--
	return length
}

// element reads one item of a list into the object at the end of the path, or into its first part.
func (p *parser) element(path []cursor, again bool) []cursor {
	c := p.child(path[len(path)-1])
	if pos := p.tok.Pos; p.tok.Kind == cpp.LBrace {
		if c.t.IsAggregate() {
			p.braced(c.t, c.offset, again)
		} else {
			p.entry(c.t, c.offset, p.plainInitialiser(c.t), pos)
		}
		return path
	}
	x := p.assignment()
	for c.t.Kind == types.Record && !types.Same(c.t, x.Type) || c.t.Kind == types.Array && (!isCharArray(c.t) || !isString(x)) {
		if c.done() {
			p.fail(x.Pos, "the initializer of an aggregate with no elements needs braces")
		}
		path, c = append(path, c), p.child(c)
	}
	p.leaf(c.t, c.offset, x)
	return path
}

// repeat gives the entries made since mark to the rest of a cursor's range. Each value is still evaluated once.
func (p *parser) repeat(c *cursor, mark int) {
	count, entries := c.before, p.pending[mark:]
	if c.before = 0; count == 0 {
		return
	}
	if p.repeats += min(count, MaxRepeats+1) * int64(len(entries)); p.repeats > MaxRepeats {
		p.Fatalf(p.tok.Pos, "range designators repeat more than %d values", MaxRepeats)
	}
	values := make([]*ast.Node, len(entries))
	for i, e := range entries {
		if values[i] = e.X; e.Is(ast.Runtime) && !p.static {
			values[i] = p.variable(p.automatic(&ast.Symbol{Defined: true, Assigned: true, Pos: e.Pos, Type: e.Type, Unit: p.unit}), e.Pos)
			e.X = effect(p.node(ast.Assign, e.Type, e.Pos, values[i], e.X))
		}
	}
	for back := int64(1); back <= count; back++ {
		for i, e := range entries {
			p.entry(e.Type, int64(e.Bits)-back*c.t.Elem.Size(), values[i], e.Pos)
		}
	}
}

// designation reads designators up to their "=", and returns the path to the object that they name.
func (p *parser) designation(path []cursor) []cursor {
	for {
		c, t := &path[len(path)-1], p.advance()
		if c.t.Kind != pick(t.Kind == cpp.Dot, types.Record, types.Array) {
			p.fail(t.Pos, "this designator cannot initialize type '%s'", c.t)
		}
		if t.Kind == cpp.Dot {
			name := p.identifier()
			for c.index = int64(p.field(c.t, name)); c.t.Fields[c.index].Name == ""; c.index = int64(p.field(c.t, name)) {
				path = append(path, p.child(*c))
				c = &path[len(path)-1]
			}
		} else {
			first := p.integerConstant("the designator").Int()
			if c.index = first; p.accept(cpp.Ellipsis) {
				c.index = p.integerConstant("the designator").Int()
			}
			if c.before = c.index - first; c.index < first {
				p.fail(t.Pos, "array designator range is empty")
			}
			if first < 0 || c.done() || c.index > MaxObjectBytes/max(c.t.Elem.Size(), 1) {
				p.fail(t.Pos, "array designator is outside the bounds of '%s'", c.t)
			}
			p.expect(cpp.RBracket)
		}
		if p.tok.Kind != cpp.Dot && p.tok.Kind != cpp.LBracket {
			p.expect(cpp.Assign)
			return path
		}
		path = append(path, p.child(*c))
	}
}

func (p *parser) skipInitialiser() {
	if !p.accept(cpp.LBrace) {
		p.assignment()
		return
	}
	p.nest()
	for more := true; more && p.tok.Kind != cpp.RBrace; more = p.accept(cpp.Comma) {
		p.skipInitialiser()
	}
	p.expect(cpp.RBrace)
	p.nesting--
}
