package parse

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/builtin"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

func (p *parser) expression() *ast.Node {
	x := p.assignment()
	for p.tok.Kind == cpp.Comma {
		pos := p.advance().Pos
		y := p.value(p.assignment())
		x = p.node(ast.Comma, y.Type, pos, p.value(x), y)
	}
	return x
}

func (p *parser) assignment() *ast.Node {
	x := p.ternary()
	t := p.tok
	if t.Kind < cpp.Assign {
		return x
	}
	p.nest()
	p.advance()
	y := p.assignment()
	p.nesting--
	if t.Kind == cpp.Assign {
		return p.assign(x, y, t.Pos)
	}
	return p.update(t.Kind.Operator(), x, y, t.Pos)
}

func (p *parser) ternary() *ast.Node {
	c := p.operators(1)
	if p.tok.Kind != cpp.Question {
		return c
	}
	p.nest()
	pos := p.advance().Pos
	var n *ast.Node
	if p.accept(cpp.Colon) {
		// GNU's "c ?: y"
		n = p.evaluatedOnce(p.value(c), pos, func(use func() *ast.Node) *ast.Node { return p.conditional(use(), use(), p.ternary(), pos) })
	} else {
		x := p.expression()
		p.expect(cpp.Colon)
		n = p.conditional(c, x, p.ternary(), pos)
	}
	p.nesting--
	return n
}

// evaluatedOnce makes an expression that uses the value of x several times.
func (p *parser) evaluatedOnce(x *ast.Node, pos source.Pos, build func(use func() *ast.Node) *ast.Node) *ast.Node {
	if x.Kind == ast.Const || p.body == nil || !x.Type.IsComplete() {
		return build(func() *ast.Node { return x })
	}
	sym := p.automatic(&ast.Symbol{Type: x.Type, Pos: pos, Init: x})
	n := build(func() *ast.Node { return p.variable(sym, pos) })
	return p.node(ast.Comma, n.Type, pos, p.initialisation(sym), n)
}

// operators reads binary operators of at least the given precedence.
func (p *parser) operators(precedence int) *ast.Node {
	x := p.operand()
	for p.tok.Kind.Precedence() >= precedence {
		t := p.advance()
		x = p.binary(t.Kind, x, p.operators(t.Kind.Precedence()+1), t.Pos)
	}
	return x
}

// integerConstant reads a constant expression. What names its purpose.
func (p *parser) integerConstant(what string) *ast.Node {
	pos := p.tok.Pos
	x := p.value(p.ternary())
	if x.Kind != ast.Const || !x.Type.Kind.IsInteger() {
		p.fail(pos, "%s is not an integer constant expression", what)
	}
	return x
}

// operand reads a cast or a unary expression.
func (p *parser) operand() *ast.Node {
	p.nest()
	x := p.prefixed()
	p.nesting--
	return x
}

func (p *parser) prefixed() *ast.Node {
	switch t := p.tok; t.Kind {
	case cpp.Inc, cpp.Dec:
		p.advance()
		return p.increment(t, p.operand())
	case cpp.Plus, cpp.Minus, cpp.Tilde, cpp.Not:
		p.advance()
		return p.unary(t.Kind, p.operand(), t.Pos)
	case cpp.Star:
		p.advance()
		return p.deref(p.operand(), t.Pos)
	case cpp.Amp:
		p.advance()
		x := p.operand()
		if !x.Is(ast.Lvalue) || x.Type.Kind == types.Image {
			p.fail(t.Pos, "cannot take the address of an rvalue of type '%s'", x.Type)
		}
		return p.addressOf(x, x.Type, t.Pos)
	case cpp.LParen:
		if p.startsType(p.peek(1)) {
			to, quals := p.parenthesisedType()
			return p.afterType(to, quals, t.Pos)
		}
	case cpp.Ident:
		switch k := p.keyword(); k {
		case kwSizeof, kwAlignof, kwVecStep:
			p.advance()
			return p.measure(k, t)
		case kwExtension:
			p.advance()
			return p.operand()
		}
	}
	return p.postfix(p.primary())
}

func (p *parser) parenthesisedType() (*types.Type, types.Quals) {
	p.expect(cpp.LParen)
	t, quals := p.typeName()
	p.expect(cpp.RParen)
	return t, quals
}

// afterType reads the rest of a cast, a compound literal or a vector literal.
func (p *parser) afterType(to *types.Type, quals types.Quals, pos source.Pos) *ast.Node {
	switch {
	case p.tok.Kind == cpp.LBrace:
		return p.postfix(p.compoundLiteral(to, quals, pos))
	case to.IsVector() && p.tok.Kind == cpp.LParen && !p.startsType(p.peek(1)) && p.peek(1).Kind != cpp.LBrace:
		p.advance()
		mark := p.arguments()
		if parts := p.pending[mark:]; len(parts) == 1 && !parts[0].Type.IsVector() {
			p.pending = p.pending[:mark]
			return p.postfix(p.cast(parts[0], to, pos))
		}
		return p.postfix(p.vector(to, mark, pos))
	}
	return p.cast(p.operand(), to, pos)
}

// arguments pushes a list of values, up to and including its closing parenthesis, and returns its mark.
func (p *parser) arguments() int {
	mark := len(p.pending)
	for more := p.tok.Kind != cpp.RParen; more; more = p.accept(cpp.Comma) {
		p.push(p.value(p.assignment()))
	}
	p.expect(cpp.RParen)
	return mark
}

// vector joins the scalars and vectors pushed since mark.
func (p *parser) vector(t *types.Type, mark int, pos source.Pos) *ast.Node {
	lanes := 0
	for i, x := range p.pending[mark:] {
		lanes += x.Type.Count()
		p.pending[mark+i] = p.assigned(x, x.Type.WithKind(t.Kind), "using")
	}
	if lanes != t.Count() {
		p.fail(pos, "a '%s' needs %d elements, but has %d", t, t.Lanes, lanes)
	}
	return p.list(ast.Vector, t, pos, mark)
}

// measure reads the operand of sizeof, _Alignof or vec_step.
func (p *parser) measure(k keyword, operator cpp.Token) *ast.Node {
	var t *types.Type
	align, pos := 0, operator.Pos
	if p.tok.Kind == cpp.LParen && p.startsType(p.peek(1)) {
		var quals types.Quals
		if t, quals = p.parenthesisedType(); p.tok.Kind == cpp.LBrace {
			t = p.afterType(t, quals, pos).Type
		}
	} else {
		x := p.unevaluated(p.operand)
		if t = x.Type; x.Kind == ast.Var {
			align = int(x.Sym.Align)
		}
	}
	switch {
	case !t.IsComplete() && t.Kind != types.Void, k == kwVecStep && !t.Kind.IsNumber():
		p.fail(pos, "invalid application of '%s' to type '%s'", p.text(operator), t)
	case k == kwVecStep:
		return p.constant(intType, pos, uint64(t.Size())/uint64(t.Kind.Size()))
	case k == kwAlignof:
		return p.constant(ulongType, pos, uint64(max(t.Align(), align)))
	}
	return p.constant(ulongType, pos, uint64(t.Size()))
}

// unevaluated reads an expression whose calls do not count as calls.
func (p *parser) unevaluated(read func() *ast.Node) *ast.Node {
	x, _ := p.withoutCalls(read)
	return x
}

// withoutCalls reads an expression, and returns its calls instead of noting them.
func (p *parser) withoutCalls(read func() *ast.Node) (x *ast.Node, calls []*ast.Node) {
	if p.body == nil {
		return read(), nil
	}
	mark := len(p.body.Calls)
	x = read()
	p.body.Calls, calls = p.body.Calls[:mark], slices.Clone(p.body.Calls[mark:])
	return x, calls
}

func (p *parser) postfix(x *ast.Node) *ast.Node {
	for {
		switch t := p.tok; t.Kind {
		case cpp.LBracket:
			p.advance()
			x = p.subscript(x, p.expression(), t.Pos)
			p.expect(cpp.RBracket)
		case cpp.Dot:
			p.advance()
			x = p.member(x, p.identifier())
		case cpp.Arrow:
			p.advance()
			if k := x.Type.Kind; k != types.Pointer && k != types.Array {
				p.fail(t.Pos, "member reference type '%s' is not a pointer; did you mean to use '.'?", x.Type)
			}
			x = p.member(p.deref(x, t.Pos), p.identifier())
		case cpp.Inc, cpp.Dec:
			p.advance()
			x = p.increment(t, x)
			x.Flags |= ast.Postfix
		case cpp.LParen:
			p.fail(t.Pos, "called object of type '%s' is not a function", x.Type)
		default:
			return x
		}
	}
}

func (p *parser) primary() *ast.Node {
	switch t := p.tok; t.Kind {
	case cpp.Ident:
		switch k := p.keyword(); k {
		case kwTrue, kwFalse:
			p.advance()
			return p.constant(boolType, t.Pos, pick[uint64](k == kwTrue, 1, 0))
		case kwSelection:
			return p.genericSelection()
		case notKeyword:
			if !p.isTypedef(t) {
				return p.named(p.advance())
			}
		}
	case cpp.Number:
		return p.number(p.advance())
	case cpp.Char:
		n, err := cpp.ParseChar(p.text(p.advance()))
		if err != nil {
			p.fail(t.Pos, "%v", err)
		}
		return p.constant(intType, t.Pos, uint64(n))
	case cpp.String:
		return p.stringLiteral(p.quotation(), t.Pos)
	case cpp.LParen:
		return p.parenthesised()
	}
	p.failExpected("expression")
	return nil
}

// genericSelection reads a _Generic. Only the calls of the chosen expression count as calls.
func (p *parser) genericSelection() *ast.Node {
	p.nest()
	pos := p.advance().Pos
	p.expect(cpp.LParen)
	control := p.unevaluated(func() *ast.Node { return p.value(p.assignment()) }).Type
	var chosen, fallback *ast.Node
	var fallbackCalls []*ast.Node
	for p.accept(cpp.Comma) {
		at := p.tok.Pos
		if p.keyword() == kwDefault {
			if p.advance(); fallback != nil {
				p.fail(at, "a generic selection has more than one default")
			}
			p.expect(cpp.Colon)
			fallback, fallbackCalls = p.withoutCalls(p.assignment)
			continue
		}
		t, quals := p.typeName()
		p.expect(cpp.Colon)
		switch {
		case quals&^types.Private != 0 || !types.Same(t, control):
			p.unevaluated(p.assignment)
		case chosen != nil:
			p.fail(at, "a generic selection has more than one association for '%s'", t)
		default:
			chosen = p.assignment()
		}
	}
	p.expect(cpp.RParen)
	p.nesting--
	switch {
	case chosen != nil:
		return chosen
	case fallback == nil:
		p.fail(pos, "a generic selection has no association for '%s'", control)
	case p.body != nil:
		p.body.Calls = append(p.body.Calls, fallbackCalls...)
	}
	return fallback
}

func (p *parser) parenthesised() (x *ast.Node) {
	p.advance()
	switch name := p.tok; {
	case name.Kind == cpp.LBrace:
		x = p.statementExpression()
	case p.atIdentifier() && p.peek(1).Kind == cpp.RParen && p.peek(2).Kind == cpp.LParen:
		// "(f)(x)" is how a program calls a function that a macro hides.
		p.seek(p.at + 2)
		return p.named(name)
	default:
		x = p.expression()
	}
	p.expect(cpp.RParen)
	return x
}

// named is what an identifier, which has been passed, stands for.
func (p *parser) named(t cpp.Token) *ast.Node {
	sym, text := p.names[t.Name].sym, p.text(t)
	if p.tok.Kind == cpp.LParen && (sym == nil || sym.Class == ast.Func) {
		return p.call(t, sym)
	}
	if sym == nil && p.library {
		sym = libraryTable(text)
	}
	switch {
	case sym == nil && p.body != nil && (text == "__func__" || text == "__FUNCTION__" || text == "__PRETTY_FUNCTION__"):
		return p.stringLiteral(p.body.sym.Name, t.Pos)
	case sym == nil:
		p.failUndeclared(t, pick(p.atIdentifier(), "unknown type name", "use of undeclared identifier"))
	case sym.Class == ast.Func:
		p.fail(t.Pos, "taking the address of function '%s' is not allowed", text)
	case sym.Class == ast.Enumerator:
		return p.constant(sym.Type, t.Pos, sym.Init.Bits)
	case sym.Class == ast.Automatic && p.body == nil:
		// A parameter, named in its own prototype.
		return effect(p.node(ast.Old, sym.Type, t.Pos))
	}
	return p.variable(sym, t.Pos)
}

func (p *parser) failUndeclared(t cpp.Token, problem string) {
	if n := &p.names[t.Name]; !n.reported {
		n.reported = true
		p.Errorf(t.Pos, "%s '%s'%s", problem, p.text(t), p.whyUndeclared(p.text(t)))
	}
	p.abandon()
}

// whyUndeclared explains the absence of a name that some OpenCL C has.
func (p *parser) whyUndeclared(name string) string {
	switch name {
	case "pipe", "reserve_id_t", "read_pipe", "write_pipe":
		return "; pipes are not supported"
	case "queue_t", "ndrange_t", "clk_event_t", "enqueue_kernel", "enqueue_marker", "get_default_queue":
		return "; device-side enqueue is not supported"
	}
	if p.Version < 200 && (types.NamedSince20(name) != nil || spaceFunctions[name] != 0 || builtin.Has(name, 300)) {
		return "; it needs -cl-std=CL2.0 or later"
	}
	return ""
}
