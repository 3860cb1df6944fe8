package spmd

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// Many operations keep a simple shape in all but a few gangs: clamp(x) steps as
// x does except at the edges, i/w is level except where a row ends, i < n is
// uniform except in one gang. A few scalar operations on lane 0 tell whether a
// gang is one of the few. Where the operands are known before the gang starts,
// the test is made there, and the body is compiled as if the shape were sure.
// Otherwise it is made at each access whose address depends on it.

// guess describes the likely shape of one operation.
type guess struct {
	x, bound ir.Value // the operand that steps, and any other, which is level unless the two are compared
	level    bool     // the result is level; otherwise it steps as x does
	lanes    int      // the widest gang for which that is likely
}

func (a *analysis) guessAt(v ir.Value, shapes []shape) (guess, bool) {
	in, args := a.Inst(v), a.Args(v)
	if len(args) == 0 || len(args) > 2 || in.Type.IsVector() {
		return guess{}, false
	}
	g := guess{x: args[0], lanes: maxLanes}
	if len(args) == 2 {
		g.bound = args[1]
		if shapes[g.x].level() && in.Op.Is(ir.Commutative|ir.Compares) {
			g.x, g.bound = g.bound, g.x
		}
		if !shapes[g.bound].level() && !a.comparesAlike(v, shapes) {
			return g, false
		}
	}
	s, k := shapes[g.x], a.Type(g.x).Kind()
	if !s.scalar() || s.level() || magnitude(s.stride) > k.Ones()/(4*maxLanes) {
		return g, false
	}
	c, constant := a.ConstBits(g.bound)
	var period uint64
	switch in.Op {
	case ir.OpSExt, ir.OpZExt, ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		return g, true
	case ir.OpEq, ir.OpNe, ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU:
		g.level = true
		return g, true
	case ir.OpAnd:
		g.level = constant && c&1 == 0 || a.clearsLowBits(g.bound)
		if g.level {
			c = ^c
		}
		period = c&^(c+1) + 1
	case ir.OpShrS, ir.OpShrU:
		g.level, period = true, 1<<(c&63)
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		g.level, period = in.Op == ir.OpDivS || in.Op == ir.OpDivU, max(c&-c, c/4)
	default:
		return g, false
	}
	if constant {
		g.lanes = int(min(period/magnitude(s.stride), maxLanes))
	}
	return g, g.lanes >= a.facts.baseLanes
}

// clearsLowBits reports whether a mask is written as ~x or -x.
func (a *analysis) clearsLowBits(mask ir.Value) bool {
	switch a.Op(mask) {
	case ir.OpXor:
		c, ok := a.ConstInt(a.Arg(mask, 1))
		return ok && c == -1
	case ir.OpSub:
		c, ok := a.ConstInt(a.Arg(mask, 0))
		return ok && c == 0
	}
	return false
}

func (g guess) shape(shapes []shape, sure shape) shape {
	s := shape{form: stepped, rows: sure.rows}
	if !g.level {
		s.stride = shapes[g.x].stride
	}
	return s
}

// assumeShape returns the likely shape of an early value, if that is worth testing for.
func (a *analysis) assumeShape(v ir.Value, sure shape) shape {
	compares := a.Op(v).Is(ir.Compares) && !a.Type(v).IsVector()
	if compares && sure.level() && sure.rows {
		a.assumed = append(a.assumed, v)
		return uniform
	}
	if !a.computed[v] && a.steppingIndex(v, a.shapes) != v {
		return sure
	}
	g, ok := a.guessAt(v, a.shapes)
	if sure.form != varied || !ok || !compares && !a.addresses[v] {
		return sure
	}
	periodic := a.hasUnknownPeriod(v, g)
	if span := a.intervals.Of(g.x, true).Span(); g.bound != ir.None && g.lanes == maxLanes {
		// Within a short range, such as that of a local id, the odd gang is not rare.
		g.lanes = int(min(span/magnitude(a.shapes[g.x].stride)/4, maxLanes))
		if periodic {
			g.lanes = min(g.lanes, a.facts.baseLanes) // a period that keeps halving is short about as often as long
		}
		if g.lanes < a.facts.baseLanes {
			return sure
		}
	}
	a.assumed, a.widest, a.periodic = append(a.assumed, v), min(a.widest, g.lanes), a.periodic || periodic
	if g.bound != ir.None && !a.comparesAlike(v, a.shapes) {
		a.edges++
	}
	if compares {
		return uniform
	}
	return g.shape(a.shapes, sure)
}

// hasUnknownPeriod reports whether a guess about v holds within runs whose length is some power of two.
func (a *analysis) hasUnknownPeriod(v ir.Value, g guess) bool {
	op := a.Op(v)
	return (op == ir.OpAnd || op == ir.OpShrS || op == ir.OpShrU) && a.Op(g.bound) != ir.OpConst
}

// shortRange is above the span of the ids within any work-group.
const shortRange = 1 << 13

// splitsLocalIDs reports whether a local id is cut at a period that only the access can test. Wide gangs would mostly fail there.
func (a *analysis) splitsLocalIDs() bool {
	for _, b := range a.order {
		for _, v := range a.Blocks[b].Code {
			if !a.addresses[v] || a.early[v] {
				continue
			}
			if g, ok := a.guessAt(v, a.shapes); ok && a.hasUnknownPeriod(v, g) && a.intervals.Of(g.x, true).Span() <= shortRange {
				return true
			}
		}
	}
	return false
}

// hasRowEdges reports whether the assumptions are likely to fail at both ends of every row.
func (a *analysis) hasRowEdges() bool { return a.facts.Dims > 1 && a.edges > 1 }

// likelyShape is the shape that a value has if all guesses about its operands hold.
func (a *analysis) likelyShape(v ir.Value) shape {
	if a.likely == nil {
		a.likely = append(a.likely, a.shapes...)
		for _, b := range a.order {
			for _, v := range a.Blocks[b].Code {
				if a.shapes[v].form != varied || !a.Op(v).Is(ir.Pure) || a.Type(v).IsVector() {
					continue
				}
				a.likely[v] = a.derive(v, a.likely)
				if g, ok := a.guessAt(v, a.likely); ok && a.likely[v].form == varied {
					a.likely[v] = g.shape(a.likely, a.likely[v])
				}
			}
		}
	}
	return a.likely[v]
}

// assumptionsHold computes the assumed values and tests that this gang bears them out.
func (w *widener) assumptionsHold() ir.Value {
	all := w.Int(ir.TBool, 1)
	for _, v := range w.src.assumed {
		w.emitEarly(v)
		g, guessed := w.src.guessAt(v, w.src.shapes)
		args := w.src.Args(v)
		for row := range w.rows {
			if row > 0 && !w.src.shapes[args[0]].rows && !w.src.shapes[args[len(args)-1]].rows {
				break
			}
			operand := func(x ir.Value) ir.Value { return w.value(x, row) }
			if guessed {
				all = w.Binary(ir.OpAnd, all, w.guessHolds(v, g, w.src.shapes, operand))
			}
			if row > 0 && !w.src.shapes[v].rows {
				all = w.Binary(ir.OpAnd, all, w.Binary(ir.OpEq, w.firstLane(v, w.src.shapes, operand), w.value(v, 0)))
			}
		}
	}
	return all
}

func (w *widener) emitEarly(v ir.Value) {
	if w.src.Op(v).Is(ir.Floating) || w.values[int(v)*w.rows] != ir.None {
		return
	}
	for _, x := range w.src.Args(v) {
		w.emitEarly(x)
	}
	w.emit(v)
}

// speculate returns lane 0 of a value, and the condition under which it has its likely shape.
func (w *widener) speculate(v ir.Value, row int) (first, holds ir.Value) {
	holds = w.Int(ir.TBool, 1)
	done := map[ir.Value]ir.Value{}
	var operand func(ir.Value) ir.Value
	operand = func(x ir.Value) ir.Value {
		if w.src.shapes[x].scalar() {
			return w.value(x, row)
		}
		if done[x] == ir.None {
			done[x] = w.firstLane(x, w.src.likely, operand)
			if !w.src.derive(x, w.src.likely).scalar() {
				g, _ := w.src.guessAt(x, w.src.likely)
				holds = w.Binary(ir.OpAnd, holds, w.guessHolds(x, g, w.src.likely, operand))
			}
		}
		return done[x]
	}
	first = operand(v)
	return first, holds
}

// guessHolds tests a guess, given lane 0 of each operand.
func (w *widener) guessHolds(v ir.Value, g guess, shapes []shape, operand func(ir.Value) ir.Value) ir.Value {
	op, stride := w.src.Op(v), shapes[g.x].stride
	t := w.src.Type(g.x)
	if t == ir.TPtr {
		t = ir.TI64
	}
	lowest := func(x ir.Value) ir.Value {
		return w.BinaryInt(ir.OpAdd, w.Bitcast(t, operand(x)), min(stride, 0)*int64(w.lanes-1))
	}
	low, span := lowest(g.x), magnitude(stride)*uint64(w.lanes-1)
	high := w.BinaryInt(ir.OpAdd, low, int64(span))
	var bound ir.Value
	if g.bound != ir.None {
		bound = w.Bitcast(t, operand(g.bound))
	}
	top, atMost := t.Kind().Ones(), ir.OpLeU
	switch op {
	case ir.OpSExt, ir.OpMinS, ir.OpMaxS, ir.OpLtS, ir.OpLeS, ir.OpDivS, ir.OpRemS:
		top, atMost = top>>1, ir.OpLeS
	}
	rising := w.Int(ir.TBool, 1)
	if !w.risesSurely(v, g.x, shapes, atMost == ir.OpLeS) {
		rising = w.Binary(atMost, low, w.Const(t, top-span))
	}
	and := func(x, y ir.Value) ir.Value { return w.Binary(ir.OpAnd, x, y) }
	if w.src.comparesAlike(v, shapes) {
		return and(rising, w.Binary(atMost, lowest(g.bound), w.Const(t, top-span)))
	}
	exceedsSpan := func(room ir.Value) ir.Value { return w.Binary(ir.OpLtU, w.Const(t, span), room) }
	staysWithin := func(lowBits ir.Value) ir.Value {
		return w.Binary(ir.OpLeU, w.Const(t, span), and(w.Not(low), lowBits))
	}
	switch op {
	case ir.OpSExt, ir.OpZExt:
		return rising
	case ir.OpMinS, ir.OpMinU:
		return and(rising, w.Binary(atMost, high, bound))
	case ir.OpMaxS, ir.OpMaxU:
		return and(rising, w.Binary(atMost, bound, low))
	case ir.OpEq, ir.OpNe:
		return exceedsSpan(w.Binary(ir.OpSub, bound, low))
	case ir.OpAnd:
		if g.level {
			bound = w.Not(bound)
		}
		return staysWithin(and(bound, w.Not(w.BinaryInt(ir.OpAdd, bound, 1))))
	case ir.OpShrS, ir.OpShrU:
		return staysWithin(w.Not(w.Binary(ir.OpShl, w.Int(t, -1), bound)))
	case ir.OpDivU, ir.OpRemU:
		return and(rising, exceedsSpan(w.Binary(ir.OpSub, bound, w.Binary(ir.OpRemU, low, bound))))
	case ir.OpDivS, ir.OpRemS:
		positive := and(w.Binary(ir.OpLeU, low, w.Const(t, top-span)), w.Binary(ir.OpLtS, w.Int(t, 0), bound))
		return and(positive, exceedsSpan(w.Binary(ir.OpSub, bound, w.Binary(ir.OpRemS, low, bound))))
	}
	compare := func(x ir.Value) ir.Value {
		if g.x == w.src.Arg(v, 0) {
			return w.Binary(op, x, bound)
		}
		return w.Binary(op, bound, x)
	}
	return and(rising, w.Binary(ir.OpEq, compare(low), compare(high)))
}

// risesSurely reports whether x cannot wrap within the gang, for the guess about v.
func (w *widener) risesSurely(v, x ir.Value, shapes []shape, signed bool) bool {
	if w.src.neverWraps(x, shapes[x].stride, signed) {
		return true
	}
	in := w.src.Inst(x)
	switch {
	case !signed:
	case in.Op == ir.OpMinS || in.Op == ir.OpMaxS:
		return true // its own guess has been tested
	case in.Op == ir.OpAdd && in.Flags&ir.NoSignedWrap != 0:
		// The promise binds only lanes that run the addition and use it in an address.
		if w.src.shapes[v].scalar() || !w.allOn(w.mask) {
			return false
		}
		left, right := w.src.Arg(x, 0), w.src.Arg(x, 1)
		return shapes[right].level() && w.risesSurely(v, left, shapes, true) ||
			shapes[left].level() && w.risesSurely(v, right, shapes, true)
	}
	return false
}
