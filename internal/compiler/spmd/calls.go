package spmd

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A function that was not inlined is widened like a kernel, under its caller's
// mask, once for each pattern of argument shapes up to a limit. Nothing is
// recursive, so the mask, arguments and result pass through fixed cells of the
// worker's scratch memory. Only large functions are called, and for them the
// cost of that does not show.

const maxCalleeVersions = 3

// callee is one widened version of a function.
type callee struct {
	params       []shape
	allOn, whole bool // the mask has every lane, or every item of the gang

	index int     // among the output's functions
	cells []int64 // the mask, each parameter, the result
}

// emitCall calls a function once for each of the narrowest gangs within this one.
func (w *widener) emitCall(v ir.Value) {
	w.note(Calls)
	for row := range w.rows {
		var results []ir.Value
		for first := 0; first < w.lanes; first += w.baseLanes {
			mask := w.slice(w.mask, first)
			call := func() ir.Value { return w.call(v, row, first, mask) }
			if w.lanes == w.baseLanes {
				results = append(results, call())
				continue
			}
			results = append(results, w.choose(w.anyOn(mask), call, func() ir.Value {
				if t := w.src.Type(v); t != ir.TVoid {
					return w.Undef(w.wide(t).Kind().Vector(w.baseLanes))
				}
				return ir.None
			}))
		}
		if results[0] != ir.None {
			w.set(v, row, w.Vector(results...))
		}
	}
}

// slice is the lanes of x that one of the narrowest gangs has.
func (w *widener) slice(x ir.Value, first int) ir.Value {
	if w.lanes == w.baseLanes {
		return x
	}
	return w.pick(x, x, w.baseLanes, func(i int) int { return first + i })
}

func (w *widener) call(v ir.Value, row, first int, mask ir.Value) ir.Value {
	args := w.src.Args(v)
	wanted := callee{params: make([]shape, len(args)), allOn: w.allOn(mask), whole: w.mask == w.whole}
	for i, x := range args {
		wanted.params[i] = w.src.shapes[x]
		wanted.params[i].rows = false
	}
	c := w.calleeFor(int(w.src.Inst(v).Aux), wanted, w.Blocks[w.At].Cold)
	cell := func(i int) ir.Value { return w.Offset(w.scratch, c.cells[i]) }
	if !c.allOn {
		keep(&w.Builder, cell(0), mask, ir.Local)
	}
	for i, x := range args {
		held := w.held(x, row, c.params[i])
		if s := c.params[i]; !s.scalar() {
			held = w.slice(held, first)
		} else if offset := s.stride * int64(first); offset != 0 && w.Type(held) == ir.TPtr {
			held = w.Offset(held, offset)
		} else if offset != 0 {
			held = w.BinaryInt(ir.OpAdd, held, offset)
		}
		keep(&w.Builder, cell(1+i), held, ir.Local)
	}
	at := w.position
	x, y, _ := w.axes()
	at.item = w.BinaryInt(ir.OpAdd, at.item, int64(row)*w.privateRowItems(w.tile)+int64(first))
	for kind := 0; kind < 2 && w.calleesUseIDs; kind++ {
		at.ids[kind][x] = w.BinaryInt(ir.OpAdd, at.ids[kind][x], int64(first))
		at.ids[kind][y] = w.BinaryInt(ir.OpAdd, at.ids[kind][y], int64(row))
	}
	w.eachPositionCell(&at, func(x *ir.Value, address ir.Value) { keep(&w.Builder, address, *x, ir.Local) })
	w.Raw(ir.OpCall, ir.TVoid, int64(c.index), 0, w.launch, w.scratch)
	w.checkCallee(row, first)
	t := w.src.Type(v)
	if t == ir.TVoid {
		return ir.None
	}
	if w.lanes > 1 {
		t = w.wide(t).Kind().Vector(w.baseLanes)
	}
	return fetch(&w.Builder, t, cell(1+len(args)), ir.Local)
}

func (o *output) eachPositionCell(p *position, visit func(x *ir.Value, address ir.Value)) {
	visit(&p.item, o.Offset(o.scratch, o.positionCells))
	if o.calleesUseIDs {
		for i := range 9 {
			visit(&p.ids[i/3][i%3], o.Offset(o.scratch, o.positionCells+8+8*int64(i)))
		}
	}
}

// calleeFor finds or makes a version. A rare call takes the most general, so that one serves all.
func (w *widener) calleeFor(fn int, wanted callee, rare bool) *callee {
	versions := w.callees[fn]
	find := func() int {
		return slices.IndexFunc(versions, func(c *callee) bool {
			return c.allOn == wanted.allOn && c.whole == wanted.whole && slices.Equal(c.params, wanted.params)
		})
	}
	if find() < 0 && (rare || len(versions) >= maxCalleeVersions) && w.lanes > 1 {
		wanted.allOn, wanted.whole = false, false
		for i := range wanted.params {
			wanted.params[i] = shape{form: varied}
		}
	}
	if i := find(); i >= 0 {
		return versions[i]
	}
	w.callees[fn] = append(versions, &wanted)
	w.widenCallee(w.module.Funcs[fn], &wanted, tile{w.baseLanes, 1})
	return &wanted
}

func (k *kernel) widenCallee(f *ir.Func, c *callee, t tile) {
	c.index = len(k.out.Funcs)
	o := k.newOutput(f.Name, ir.TVoid)
	src := analyse(k.graphOf(f), &k.facts, view{laneDim: k.laneDim, rowDim: -1, params: c.params})
	w := o.newWidener(src, t, position{}, nil, o.Int(ir.Bool.Vector(t.lanes), 1))
	cell := func(t ir.Type) ir.Value {
		c.cells = append(c.cells, k.reserveCell(storedSize(t)))
		return o.Offset(o.scratch, c.cells[len(c.cells)-1])
	}
	if address := cell(o.Type(w.mask)); !c.allOn {
		w.mask = fetch(&o.Builder, o.Type(w.mask), address, ir.Local)
	}
	if w.whole = w.mask; !c.whole {
		w.whole = ir.None
	}
	for i, p := range f.Params {
		held := w.heldType(f.Type(p), c.params[i])
		w.params = append(w.params, fetch(&o.Builder, held, cell(held), ir.Local))
	}
	o.eachPositionCell(&w.position, func(x *ir.Value, address ir.Value) { *x = fetch(&o.Builder, ir.TI64, address, ir.Local) })
	exit := w.emitBody()
	if f.Result != ir.TVoid {
		result := cell(w.heldType(f.Result, src.own()))
		if exit != ir.None {
			keep(&o.Builder, result, w.held(f.Arg(exit, 0), 0, src.own()), ir.Local)
		}
	}
	o.Return()
	o.finish()
}
