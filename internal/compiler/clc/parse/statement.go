package parse

import (
	"cmp"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
)

// body is the state of the function being read.
type body struct {
	*ast.Function
	jumpTargets
	sym    *ast.Symbol
	labels map[cpp.Name]*label
	gotos  []jump
}

// jumpTargets says what the jumps at the current place may lead to.
type jumpTargets struct {
	canBreak, canContinue bool
	cases                 *cases
	enclosure             *span // the innermost statement expression, which no jump may enter
}

// span is a range of token numbers.
type span struct{ start, end int }

type label struct {
	number    uint64
	defined   bool
	enclosure *span
}

type jump struct {
	name cpp.Token
	at   int
}

// cases is the state of a switch.
type cases struct {
	t        *types.Type
	ranges   []*ast.Node
	fallback *ast.Node
	last     uint64 // the newest label,
	lastEnd  int    // and the token after it
}

// sequence makes one statement, or none, of those pushed since mark.
func (p *parser) sequence(pos source.Pos, mark int) *ast.Node {
	switch parts := p.pending[mark:]; len(parts) {
	case 0:
		return nil
	case 1:
		if parts[0].Type == nil {
			p.pending = p.pending[:mark]
			return parts[0]
		}
	}
	return p.list(ast.Block, nil, pos, mark)
}

// statements pushes the statements between braces, and returns their mark.
func (p *parser) statements() int {
	mark, contract := len(p.pending), p.contract
	p.expect(cpp.LBrace)
	for !p.accept(cpp.RBrace) {
		if p.tok.Kind == cpp.EOF {
			p.failExpected("'}'")
		}
		p.push(p.attempt(p.statement))
	}
	p.contract = contract
	return mark
}

func (p *parser) statementExpression() *ast.Node {
	pos := p.tok.Pos
	if p.body == nil {
		p.fail(pos, "a statement expression is not allowed at program scope")
	}
	outer, enclosure := p.body.jumpTargets, &span{start: p.at}
	p.body.cases, p.body.enclosure = nil, enclosure
	p.openScope()
	mark := p.statements()
	p.closeScope()
	p.body.jumpTargets, enclosure.end = outer, p.at
	if last := len(p.pending) - 1; last >= mark && p.pending[last].Type == nil && p.pending[last].Kind == ast.Block {
		if parts := p.pending[last].List; parts[0].Kind == ast.Label {
			p.pending = append(p.pending[:last], parts...)
		}
	}
	var result *ast.Node
	if last := len(p.pending) - 1; last >= mark && p.pending[last].Type != nil {
		result, p.pending = p.value(p.pending[last]), p.pending[:last]
	}
	n := p.list(ast.Block, voidType, pos, mark)
	if result != nil {
		n.X, n.Type = result, result.Type
		p.inherit(n, result)
	}
	n.Flags &^= ast.Labelled
	return effect(n)
}

// statement reads a statement or a declaration. It returns nil if there is nothing to run.
func (p *parser) statement() *ast.Node {
	p.nest()
	pos, mark := p.tok.Pos, len(p.pending)
	var attrs attributes
	for p.prefix(&attrs) {
	}
	var n *ast.Node
	if p.tok.Kind != cpp.RBrace {
		n = p.unlabelled(&attrs)
	}
	if len(p.pending) > mark {
		p.push(n)
		n = p.sequence(pos, mark)
	}
	p.nesting--
	return n
}

// prefix reads one thing that can come before a statement. It pushes a label.
func (p *parser) prefix(attrs *attributes) bool {
	switch k := p.keyword(); {
	case p.tok.Kind == cpp.Pragma:
		if unroll := p.pragma(); unroll != 0 {
			attrs.unroll = unroll
		}
	case k == kwAttribute:
		p.attributes(attrs)
	case k == kwExtension:
		p.advance()
	case k == kwCase || k == kwDefault:
		p.caseLabel()
	case p.atIdentifier() && p.peek(1).Kind == cpp.Colon:
		name := p.advance()
		p.advance()
		l := p.label(name)
		if l.defined {
			p.fail(name.Pos, "redefinition of label '%s'", p.text(name))
		}
		l.defined, l.enclosure = true, p.body.enclosure
		p.pushLabel(ast.Label, l.number, name.Pos)
	default:
		return false
	}
	return true
}

func (p *parser) unlabelled(attrs *attributes) *ast.Node {
	t := p.tok
	switch k := p.keyword(); {
	case t.Kind == cpp.LBrace:
		p.openScope()
		mark := p.statements()
		p.closeScope()
		return p.sequence(t.Pos, mark)
	case p.accept(cpp.Semicolon) || p.staticAssertion():
		return nil
	case p.startsDeclaration():
		return p.declaration(*attrs)
	case k == kwAsm:
		p.fail(t.Pos, "inline assembly is not supported")
	case k == kwIf:
		return p.ifStatement()
	case k == kwWhile || k == kwDo || k == kwFor:
		return p.loop(k, attrs.unroll)
	case k == kwSwitch:
		return p.switchStatement()
	case k >= kwBreak && k <= kwReturn:
		p.advance()
		n := p.jumpStatement(k, t)
		p.expect(cpp.Semicolon)
		return n
	}
	x := p.value(p.expression())
	p.expect(cpp.Semicolon)
	return x
}

// substatement reads the body of another statement.
func (p *parser) substatement() *ast.Node {
	if p.tok.Kind == cpp.RBrace {
		p.failExpected("statement")
	}
	p.openScope()
	n := p.statement()
	p.closeScope()
	return n
}

func (p *parser) parenthesisedExpression() *ast.Node {
	p.expect(cpp.LParen)
	x := p.expression()
	p.expect(cpp.RParen)
	return x
}

func (p *parser) ifStatement() *ast.Node {
	pos := p.advance().Pos
	c := p.condition(p.parenthesisedExpression())
	then := p.substatement()
	var otherwise *ast.Node
	if p.keyword() == kwElse {
		p.advance()
		otherwise = p.substatement()
	}
	return p.node(ast.If, nil, pos, c, then, otherwise)
}

func (p *parser) loop(k keyword, unroll int16) *ast.Node {
	pos, mark, outer := p.advance().Pos, len(p.pending), p.body.jumpTargets
	p.openScope()
	var c, step *ast.Node
	switch k {
	case kwWhile:
		c = p.condition(p.parenthesisedExpression())
	case kwFor:
		p.expect(cpp.LParen)
		if p.startsDeclaration() {
			p.push(p.declaration(attributes{}))
		} else {
			p.push(p.optionalExpression(cpp.Semicolon))
		}
		if c = p.optionalExpression(cpp.Semicolon); c != nil {
			c = p.condition(c)
		}
		step = p.optionalExpression(cpp.RParen)
	}
	p.body.canBreak, p.body.canContinue = true, true
	code := p.substatement()
	p.body.jumpTargets = outer
	if k == kwDo {
		if p.keyword() != kwWhile {
			p.failExpected("'while'")
		}
		p.advance()
		c = p.condition(p.parenthesisedExpression())
		p.expect(cpp.Semicolon)
	}
	p.closeScope()
	n := p.node(ast.Loop, nil, pos, c, code, step)
	if n.Bits = uint64(unroll); k == kwDo {
		n.Flags |= ast.Postfix
	}
	p.push(n)
	return p.sequence(pos, mark)
}

func (p *parser) optionalExpression(end cpp.Kind) (x *ast.Node) {
	if p.tok.Kind != end {
		x = p.value(p.expression())
	}
	p.expect(end)
	return x
}

func (p *parser) jumpStatement(k keyword, t cpp.Token) *ast.Node {
	switch result := p.body.sym.Type.Elem; {
	case k == kwBreak && p.body.canBreak:
		return p.node(ast.Break, nil, t.Pos)
	case k == kwContinue && p.body.canContinue:
		return p.node(ast.Continue, nil, t.Pos)
	case k == kwGoto:
		name := p.identifier()
		p.body.gotos = append(p.body.gotos, jump{name, p.at})
		number := p.label(name).number
		p.body.Labels[number]++
		return p.jumpTo(number, t.Pos)
	case k != kwReturn:
		p.fail(t.Pos, "'%s' statement is not in a loop%s", p.text(t), pick(k == kwBreak, " or switch", ""))
	case p.tok.Kind == cpp.Semicolon:
		if result.Kind != types.Void {
			p.fail(t.Pos, "non-void function '%s' should return a value", p.body.sym.Name)
		}
	case result.Kind != types.Void:
		return p.node(ast.Return, nil, t.Pos, p.assigned(p.expression(), result, "returning"))
	default:
		x := p.expression()
		if x.Type.Kind != types.Void {
			p.fail(t.Pos, "void function '%s' should not return a value", p.body.sym.Name)
		}
		return p.node(ast.Return, nil, t.Pos, x)
	}
	return p.node(ast.Return, nil, t.Pos)
}

func (p *parser) jumpTo(label uint64, pos source.Pos) *ast.Node {
	n := p.node(ast.Goto, nil, pos)
	n.Bits = label
	return n
}

func (p *parser) newLabel() uint64 {
	p.body.Labels = append(p.body.Labels, 0)
	return uint64(len(p.body.Labels) - 1)
}

func (p *parser) pushLabel(kind ast.Kind, number uint64, pos source.Pos) {
	n := p.node(kind, nil, pos)
	n.Bits, n.Flags = number, ast.Labelled
	p.push(n)
}

func (p *parser) label(name cpp.Token) *label {
	l := p.body.labels[name.Name]
	if l == nil {
		if p.body.labels == nil {
			p.body.labels = map[cpp.Name]*label{}
		}
		l = &label{number: p.newLabel()}
		p.body.labels[name.Name] = l
	}
	return l
}

func (p *parser) checkLabels() {
	for _, j := range p.body.gotos {
		switch l := p.body.labels[j.name.Name]; {
		case !l.defined:
			p.Errorf(j.name.Pos, "use of undeclared label '%s'", p.text(j.name))
		case l.enclosure != nil && (j.at < l.enclosure.start || j.at > l.enclosure.end):
			p.Errorf(j.name.Pos, "cannot jump into a statement expression")
		}
	}
}

func (p *parser) switchStatement() *ast.Node {
	pos, outer := p.advance().Pos, p.body.jumpTargets
	x := p.promote(p.value(p.parenthesisedExpression()))
	if !x.Type.IsScalarInteger() {
		p.fail(x.Pos, "a switch needs an integer, not '%s'", x.Type)
	}
	c := &cases{t: x.Type}
	p.body.canBreak, p.body.cases = true, c
	code := p.substatement()
	p.body.jumpTargets = outer
	order := func(a, b *ast.Node) int {
		if c.t.Kind.IsSigned() {
			return cmp.Compare(a.Int(), b.Int())
		}
		return cmp.Compare(a.Bits, b.Bits)
	}
	c.ranges = slices.DeleteFunc(c.ranges, func(r *ast.Node) bool { return order(r.X, r.Y) > 0 })
	slices.SortStableFunc(c.ranges, func(a, b *ast.Node) int { return order(a.X, b.X) })
	n := p.node(ast.Switch, nil, pos, x, code, c.fallback)
	for _, r := range c.ranges {
		if count := len(n.List); count > 0 {
			last := n.List[count-1]
			if order(r.X, last.Y) <= 0 {
				p.Errorf(r.Pos, "duplicate case value '%d'", r.X.Int())
			} else if last.Bits == r.Bits && last.Y.Int()+1 == r.X.Int() {
				last.Y = r.Y
				continue
			}
		}
		n.List = append(n.List, r)
	}
	return n
}

// caseLabel reads a case or default label. Adjacent ones share a number.
func (p *parser) caseLabel() {
	c, isCase, adjacent := p.body.cases, p.keyword() == kwCase, p.body.cases != nil && p.body.cases.lastEnd == p.at
	t := p.advance()
	if c == nil {
		p.fail(t.Pos, "'%s' statement is not in a switch", p.text(t))
	}
	if !adjacent {
		c.last = p.newLabel()
		p.pushLabel(ast.Case, c.last, t.Pos)
	}
	switch {
	case isCase:
		low := p.convert(p.integerConstant("the case value"), c.t)
		high := low
		if p.accept(cpp.Ellipsis) {
			high = p.convert(p.integerConstant("the case value"), c.t)
		}
		r := p.node(ast.Range, nil, t.Pos, low, high)
		r.Bits, c.ranges = c.last, append(c.ranges, r)
	case c.fallback != nil:
		p.fail(t.Pos, "multiple default labels in one switch")
	default:
		c.fallback = p.jumpTo(c.last, t.Pos)
	}
	p.expect(cpp.Colon)
	c.lastEnd = p.at
}
