package ir

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

// Parse reads a module in text form. It neither folds nor verifies.
//
//	file "sum.cl"
//	global @table space=constant size=8 align=4 init=0100000002
//	kernel @sum               // with no arg lines, pointers are global and the rest values
//	func @sum(%out ptr, %n i32) {
//	  slot $tmp size=16 align=4
//	entry:                    // the first label is optional
//	  %id = trunc i32 globalid.0
//	  jump loop
//	loop: unroll=4
//	  %i = phi i32 [entry 0], [loop %next]
//	  %next = add i32 %i, 1 nsw line=7
//	  %more = lts bool %next, %n
//	  branch %more, loop, done
//	done: cold
//	  %p = index ptr %out, globalid.0 scale=4
//	  %v = shuffle i32x2 i32x4 <1 2 3 4>, i32x4 undef, <3 _>
//	  %r = call f32 @other, %id, 1.5
//	  %old = atomic i32 %p, 1 op=maxs space=local
//	  store $tmp, f32 0.5 space=private align=4
//	  return
//	}
//
// The type after an operation is that of its result. A constant, or undef, takes
// a type before it where the instruction implies none. A hexadecimal integer is a
// bit pattern, also for a float. The launch is read with env.8, or ptr env.104.
// A kernel may be followed by a line for each argument, such as "arg local".
func Parse(text string) (m *Module, err error) {
	defer func() {
		if r := recover(); r != nil {
			syntax, ok := r.(syntaxError)
			if !ok {
				panic(r)
			}
			m, err = nil, syntax.error
		}
	}()
	p := &parser{m: &Module{}, globals: scope{}, funcs: scope{}}
	for i, s := range strings.Split(text, "\n") {
		if l := (&line{s, i + 1}); l.peek() != "" {
			p.declaration(l)
			l.end()
		}
	}
	if p.body != nil {
		p.body.start.fail("the function has no closing brace")
	}
	for _, finish := range p.later {
		finish()
	}
	for i := range p.m.Kernels {
		p.completeSignature(&p.m.Kernels[i])
	}
	return p.m, nil
}

type parser struct {
	m              *Module
	globals, funcs scope
	body           *bodyParser
	later          []func() // what must wait until every name is declared
}

// scope maps labels to indexes.
type scope map[string]int

// declare reads a label, and returns the name that it implies.
func (s scope) declare(l *line, index int) string {
	label := l.next()
	if _, ok := s[label]; ok {
		l.fail("%s is declared twice", label)
	}
	s[label] = index
	if isDigit(label[0]) {
		return ""
	}
	return unquote(label)
}

func (s scope) find(l *line, label string) int {
	index, ok := s[label]
	if !ok {
		l.fail("%s is not declared", label)
	}
	return index
}

func named(name *string, list []attribute) []attribute { return append(list, attribute{"name", name}) }

func (p *parser) declaration(l *line) {
	m := p.m
	switch {
	case p.body != nil && l.accept("}"):
		p.later, p.body = append(p.later, p.body.finish), nil
	case p.body != nil:
		p.body.statement(l)
	case l.accept("file"):
		m.Files = append(m.Files, unquote(l.next()))
	case l.accept("global"):
		l.expect("@")
		g := Variable{Name: p.globals.declare(l, len(m.Globals))}
		l.attributes(named(&g.Name, g.attributes()))
		m.Globals = append(m.Globals, g)
	case len(m.Globals) > 0 && l.accept("pointer"):
		at := l.integer()
		l.expect(",")
		l.expect("@")
		target := l.next()
		l.expect(",")
		addend, i := l.integer(), len(m.Globals)-1
		p.later = append(p.later, func() {
			m.Globals[i].Pointers = append(m.Globals[i].Pointers, Pointer{at, p.globals.find(l, target), addend})
		})
	case l.accept("kernel"):
		l.expect("@")
		target, i, k := l.next(), len(m.Kernels), Kernel{}
		l.attributes(named(&k.Name, k.attributes()))
		m.Kernels = append(m.Kernels, k)
		p.later = append(p.later, func() { m.Kernels[i].Func = p.funcs.find(l, target) })
	case len(m.Kernels) > 0 && l.accept("arg"):
		k, a := &m.Kernels[len(m.Kernels)-1], abi.Arg{Kind: abi.ArgKind(l.oneOf(argKindNames))}
		l.attributes(argAttributes(&a))
		k.Args = append(k.Args, a)
	default:
		l.expect("func")
		p.function(l)
	}
}

// completeSignature takes what a kernel's text leaves out from its function.
func (p *parser) completeSignature(k *Kernel) {
	f := p.m.Funcs[k.Func]
	if k.Name == "" {
		k.Name = f.Name
	}
	for i := range max(len(f.Params), len(k.Args)) {
		t := TI64
		if i < len(f.Params) {
			t = f.Type(f.Params[i])
		}
		if i == len(k.Args) {
			k.Args = append(k.Args, abi.Arg{})
			if t == TPtr {
				k.Args[i].Kind = abi.ArgGlobal
			}
		}
		a := &k.Args[i]
		if a.Kind != abi.ArgValue {
			continue
		}
		if a.Layout == nil {
			a.Layout = &abi.Layout{Size: t.Size(), Align: t.Kind().Size()}
		}
		a.Layout.Align = max(a.Layout.Align, 1)
	}
	k.Place()
}

func (p *parser) function(l *line) {
	l.expect("@")
	f := NewFunc(p.funcs.declare(l, len(p.m.Funcs)), TVoid)
	p.m.Funcs = append(p.m.Funcs, f)
	b := &bodyParser{parser: p, f: f, start: l, values: scope{}, blocks: scope{}, slots: scope{}}
	for l.expect("("); !l.accept(")"); l.accept(",") {
		l.expect("%")
		b.values.declare(l, len(f.Insts))
		f.AddParam(l.requiredType())
	}
	f.Result = l.optionalType()
	l.attributes(named(&f.Name, f.attributes()))
	if l.accept("{") {
		p.body = b
	}
}

// bodyParser makes a function's blocks and instructions as it meets them, and
// reads their operands at the end, when every name and type is known.
type bodyParser struct {
	*parser
	f                     *Func
	start                 *line
	values, blocks, slots scope
	pending               []pendingInst
}

type pendingInst struct {
	rest line
	v    Value
}

func (b *bodyParser) statement(l *line) {
	f, ahead := b.f, *l
	ahead.next()
	switch {
	case ahead.accept(":"):
		block := f.NewBlock()
		b.blocks.declare(l, int(block))
		l.expect(":")
		l.attributes(f.Blocks[block].attributes())
		return
	case l.accept("slot"):
		l.expect("$")
		s := Slot{Name: b.slots.declare(l, len(f.Slots))}
		l.attributes(named(&s.Name, s.attributes()))
		f.NewSlot(s)
		return
	case len(f.Blocks) == 0:
		b.blocks["entry"] = int(f.NewBlock())
	}
	result := l.accept("%")
	if result {
		b.values.declare(l, len(f.Insts))
		l.expect("=")
	}
	name, op, t := l.next(), OpPhi, TVoid
	for op < NumOps && op.String() != name {
		op++
	}
	if op == NumOps {
		l.fail("%q is not an operation", name)
	}
	if result {
		t = l.requiredType()
	}
	v := f.New(op, t, 0)
	f.Append(BlockID(len(f.Blocks)-1), v)
	b.pending = append(b.pending, pendingInst{*l, v})
	l.text = ""
}

func (b *bodyParser) finish() {
	// Phis come last, because the order of their operands is that of the edges.
	for _, phis := range []bool{false, true} {
		for _, in := range b.pending {
			if (b.f.Op(in.v) == OpPhi) == phis {
				b.instruction(&in.rest, in.v)
			}
		}
	}
}

func (b *bodyParser) instruction(l *line, v Value) {
	f, in := b.f, *b.f.Inst(v)
	var d instFields
	attributes := d.attributes(in.Op)
	switch in.Op {
	case OpPhi:
		b.phi(l, v)
	case OpCall:
		l.expect("@")
		d.aux = int64(b.funcs.find(l, l.next()))
		f.Inst(v).Aux = d.aux
		l.accept(",")
		fallthrough
	default:
		b.operands(l, v, attributes)
	}
	switch in.Op {
	case OpShuffle:
		d.aux = f.InternWords(l.lanes(in.Type, I64))
	case OpBranch:
		f.AddEdge(in.Block, BlockID(b.blocks.find(l, l.next())))
		l.expect(",")
		fallthrough
	case OpJump:
		f.AddEdge(in.Block, BlockID(b.blocks.find(l, l.next())))
	}
	l.attributes(attributes)
	l.end()
	if hasMem(in.Op) {
		d.aux = d.mem.Aux()
	} else if in.Op == OpBarrier || in.Op == OpCollective {
		d.aux = d.how.Aux()
	}
	out := f.Inst(v)
	out.Aux, out.Pos = d.aux, d.pos
	for i, set := range []bool{d.nsw, d.nuw, d.volatile, d.streaming, d.indivisible} {
		if set {
			out.Flags |= NoSignedWrap << i
		}
	}
}

func (b *bodyParser) phi(l *line, v Value) {
	block := b.f.Inst(v).Block
	args := make([]Value, len(b.f.Blocks[block].Preds))
	for ; l.accept("["); l.accept(",") {
		label := l.next()
		i := b.f.PredIndex(block, BlockID(b.blocks.find(l, label)))
		if i < 0 {
			l.fail("%s is not a predecessor", label)
		}
		l.accept(":")
		args[i] = b.operand(l, b.f.Type(v))
		l.expect("]")
	}
	if slices.Contains(args, None) {
		l.fail("the phi needs a [block value] for each predecessor")
	}
	b.f.SetArgs(v, args...)
}

func (b *bodyParser) operands(l *line, v Value, attributes []attribute) {
	var args []Value
	var starts []line
	for op := b.f.Op(v); len(args) != op.Arity(); l.accept(",") {
		token := l.peek()
		if token == "" || slices.ContainsFunc(attributes, func(a attribute) bool { return a.name == token }) {
			break
		}
		starts = append(starts, *l)
		args = append(args, b.operand(l, TVoid))
	}
	b.f.SetArgs(v, args...)
	for i, a := range args {
		if a == None {
			if a = b.operand(&starts[i], b.f.impliedType(b.m, v, i)); a == None {
				l.fail("operand %d needs a type", i+1)
			}
			b.f.Args(v)[i] = a
		}
	}
}

// operand reads one operand. It returns None for a constant whose type is neither written nor implied.
func (b *bodyParser) operand(l *line, implied Type) Value {
	f, written := b.f, l.optionalType()
	t := implied
	if written != TVoid {
		t = written
	}
	word, suffix, _ := strings.Cut(l.peek(), ".")
	number, err := strconv.ParseInt(suffix, 10, 64)
	switch id := slices.Index(workItemNames, word); {
	case l.accept("%"):
		return Value(b.values.find(l, l.next()))
	case l.accept("$"):
		return f.Leaf(OpSlot, TPtr, int64(b.slots.find(l, l.next())))
	case l.accept("@"):
		return f.Leaf(OpGlobal, TPtr, int64(b.globals.find(l, l.next())))
	case err == nil && id >= 0:
		l.next()
		return f.Leaf(OpWorkItem, TI64, int64(id)<<2+number)
	case err == nil && word == "env":
		l.next()
		return f.Leaf(OpEnv, max(written, TI64), number)
	case t == TVoid:
		for inList := l.next() == "<"; inList; {
			inList = l.next() != ">"
		}
		return None
	case l.accept("undef"):
		return f.Undef(t)
	case word == "<":
		return f.ConstVector(t.Kind(), l.lanes(t, t.Kind()))
	}
	return f.Const(t, l.constant(t.Kind()))
}
