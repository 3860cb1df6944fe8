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

func (w *widener) emitCall(v ir.Value) {
	args := w.src.Args(v)
	wanted := callee{params: make([]shape, len(args)), allOn: w.allOn(w.mask), whole: w.mask == w.whole}
	for i, x := range args {
		wanted.params[i] = w.src.shapes[x]
	}
	c := w.calleeFor(int(w.src.Inst(v).Aux), wanted)
	cell := func(i int) ir.Value { return w.Offset(w.scratch, c.cells[i]) }
	if !c.allOn {
		keep(&w.Builder, cell(0), w.mask, ir.Local)
	}
	for i, x := range args {
		keep(&w.Builder, cell(1+i), w.held(x, 0, c.params[i]), ir.Local)
	}
	w.eachPositionCell(&w.position, func(x *ir.Value, address ir.Value) { keep(&w.Builder, address, *x, ir.Local) })
	w.Raw(ir.OpCall, ir.TVoid, int64(c.index), 0, w.launch, w.scratch)
	w.checkCallee()
	if t := w.src.Type(v); t != ir.TVoid {
		w.set(v, 0, fetch(&w.Builder, w.heldType(t, w.src.own()), cell(1+len(args)), ir.Local))
	}
}

func (o *output) eachPositionCell(p *position, visit func(x *ir.Value, address ir.Value)) {
	visit(&p.item, o.Offset(o.scratch, o.positionCells))
	if o.calleesUseIDs {
		for i := range 9 {
			visit(&p.ids[i/3][i%3], o.Offset(o.scratch, o.positionCells+8+8*int64(i)))
		}
	}
}

func (w *widener) calleeFor(fn int, wanted callee) *callee {
	versions := w.callees[fn]
	find := func() int {
		return slices.IndexFunc(versions, func(c *callee) bool {
			return c.allOn == wanted.allOn && c.whole == wanted.whole && slices.Equal(c.params, wanted.params)
		})
	}
	if find() < 0 && len(versions) >= maxCalleeVersions && w.lanes > 1 {
		wanted.allOn, wanted.whole = false, false
		for i := range wanted.params {
			wanted.params[i] = w.src.own()
		}
	}
	if i := find(); i >= 0 {
		return versions[i]
	}
	w.callees[fn] = append(versions, &wanted)
	w.widenCallee(w.module.Funcs[fn], &wanted, w.tile)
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
