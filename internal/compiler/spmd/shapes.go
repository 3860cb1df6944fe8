package spmd

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// form says how a value differs between the lanes of a gang.
type form uint8

const (
	unknown form = iota // not reached yet
	stepped             // lane i holds lane 0 plus i strides, wrapping like its type
	varied
)

// shape says how a value differs across a gang. It speaks of active lanes only.
type shape struct {
	form   form
	rows   bool // it may differ between rows too
	stride int64
}

var uniform = shape{form: stepped}

// scalar reports whether one scalar for each row describes the value.
func (s shape) scalar() bool { return s.form == stepped }

// level reports whether all lanes of a row agree.
func (s shape) level() bool { return s.form == stepped && s.stride == 0 }

func (s shape) join(t shape) shape {
	switch {
	case s.form == unknown:
		return t
	case t.form == unknown:
		return s
	case s.form == stepped && t.form == stepped && s.stride == t.stride:
		return shape{stepped, s.rows || t.rows, s.stride}
	}
	return shape{form: varied, rows: s.rows || t.rows}
}

// view says which work-items an analysis compares.
type view struct {
	laneDim, rowDim int  // -1 for none
	wholeGroup      bool // all items of a group: only "uniform" then means anything
	assume          bool // take the likely shapes that a gang can test before it starts
	params          []shape
}

// analysis holds the shapes and the divergence of a function. Each depends on
// the other, so both are found together, starting from the hope that all is uniform.
type analysis struct {
	*graph
	view
	divergence
	facts *facts

	shapes   []shape
	likely   []shape    // what a varied value is if its speculation holds
	early    []bool     // by value: computable before the function starts
	assumed  []ir.Value // early values that were given their likely shape
	edges    int        // how many of those fail where the lanes reach some bound
	periodic bool       // one is about a power of two that is not known
	widest   int        // beyond so many lanes the assumptions would seldom hold
	changed  bool
}

func analyse(g *graph, facts *facts, v view) *analysis {
	a := &analysis{graph: g, view: v, facts: facts, changed: true}
	a.shapes, a.early = make([]shape, len(g.Insts)), make([]bool, len(g.Insts))
	a.waiting, a.merges = make([][]int32, len(g.order)), make([]bool, len(g.order))
	a.leaky = make([]bool, len(g.loops.Loops))
	for i := range g.Insts {
		if g.Insts[i].Op.Is(ir.Floating) {
			a.shapes[i], a.early[i] = a.leafShape(&g.Insts[i]), true
		}
	}
	for a.changed {
		a.changed, a.assumed, a.edges, a.periodic, a.widest = false, a.assumed[:0], 0, false, maxLanes
		clear(a.waiting)
		for at, b := range g.order {
			a.enter(int32(at))
			for _, v := range g.Blocks[b].Code {
				a.shapes[v] = a.shapes[v].join(a.infer(v, int32(at)))
			}
			a.leave(int32(at))
		}
		for _, l := range g.loops.Loops {
			for _, phi := range g.Phis(l.Header) {
				a.changed = a.changed || a.infer(phi, g.place[l.Header]).join(a.shapes[phi]) != a.shapes[phi]
			}
		}
	}
	return a
}

func (a *analysis) shapeOf(v ir.Value) shape { return a.shapes[v] }

// own is the shape of a value that each item has for itself.
func (a *analysis) own() shape {
	if a.laneDim < 0 && !a.wholeGroup {
		return uniform
	}
	return shape{form: varied, rows: a.rowDim >= 0}
}

func (a *analysis) leafShape(in *ir.Inst) shape {
	switch in.Op {
	case ir.OpParam:
		if int(in.Aux) < len(a.params) {
			return a.params[in.Aux]
		}
	case ir.OpWorkItem:
		switch id := ir.WorkItem(in.Aux); {
		case id.Base() == ir.GroupID:
		case id == ir.SubGroupLane && a.wholeGroup:
			return a.own()
		case id == ir.SubGroupLane:
			return shape{form: stepped, stride: 1}
		case a.wholeGroup && a.facts.Local[id.Dim()] > 1:
			return a.own()
		case id.Dim() == a.laneDim:
			return shape{form: stepped, stride: 1}
		case id.Dim() == a.rowDim:
			return shape{form: stepped, rows: true}
		}
	}
	return uniform
}

func (a *analysis) infer(v ir.Value, at int32) shape {
	in, args := a.Inst(v), a.Args(v)
	switch {
	case in.Op == ir.OpPhi:
		if a.merges[at] {
			return a.own()
		}
		var s shape
		for _, x := range args {
			if a.Op(x) != ir.OpUndef {
				s = s.join(a.shapes[x])
			}
		}
		if s.form == unknown {
			return uniform
		}
		return s
	case in.Op == ir.OpLoad:
		if in.Mem().Space == ir.Private || a.wholeGroup && in.Flags&ir.Volatile != 0 {
			return a.own()
		}
		if s := a.shapes[args[0]]; !s.level() {
			return shape{form: varied, rows: s.rows}
		}
		return a.shapes[args[0]]
	case in.Op == ir.OpCollective:
		return a.collectiveShape(v)
	case !in.Op.Is(ir.Pure):
		return a.own()
	}
	early := true
	for _, x := range args {
		early = early && a.early[x]
	}
	a.early[v] = early
	s := a.derive(v, a.shapes)
	if a.assume && early && !a.Blocks[in.Block].Cold {
		return a.assumeShape(v, s)
	}
	return s
}

// derive gives the shape that a pure operation is sure to have, from those of its operands.
func (a *analysis) derive(v ir.Value, shapes []shape) shape {
	in, args := a.Inst(v), a.Args(v)
	level, scalar, rows := true, true, false
	for _, x := range args {
		s := shapes[x]
		level, scalar, rows = level && s.level(), scalar && s.scalar(), rows || s.rows
	}
	if level {
		return shape{form: stepped, rows: rows}
	}
	if a.comparesAlike(v, shapes) {
		x, y, signed := args[0], args[1], isSignedComparison(in.Op)
		if in.Op <= ir.OpNe || a.neverWraps(x, shapes[x].stride, signed) && a.neverWraps(y, shapes[y].stride, signed) {
			return shape{form: stepped, rows: rows}
		}
	} else if in.Op == ir.OpIndex {
		if base, index := shapes[args[0]], shapes[a.steppingIndex(args[1], shapes)]; base.scalar() && index.scalar() {
			return shape{stepped, rows, base.stride + index.stride*in.Aux}
		}
	} else if k := in.Type.Kind(); scalar && !in.Type.IsVector() && (k.IsInt() || k == ir.Ptr) {
		if stride, ok := a.stride(v, shapes); ok {
			return shape{stepped, rows, k.Signed(uint64(stride))}
		}
	}
	return shape{form: varied, rows: rows}
}

// comparesAlike reports whether v compares two integers that step alike. All lanes then agree, unless one wraps.
func (a *analysis) comparesAlike(v ir.Value, shapes []shape) bool {
	if !a.Op(v).Is(ir.Compares) || !a.Type(a.Arg(v, 0)).Kind().IsInt() {
		return false
	}
	x, y := shapes[a.Arg(v, 0)], shapes[a.Arg(v, 1)]
	return x.scalar() && y.scalar() && x.stride == y.stride && x.stride != 0
}

func isSignedComparison(op ir.Op) bool { return op == ir.OpLtS || op == ir.OpLeS }

// steppingIndex returns the 32-bit value inside an extended index, if it may stand
// for the index. In small buffers an index that is in bounds is far from wrapping,
// so the lanes of that value step evenly, be it signed or not.
func (a *analysis) steppingIndex(index ir.Value, shapes []shape) ir.Value {
	if op := a.Op(index); a.facts.SmallBuffers && !shapes[index].scalar() && (op == ir.OpSExt || op == ir.OpZExt) {
		x := a.Arg(index, 0)
		if s := shapes[x]; a.Type(x) == ir.TI32 && s.scalar() && magnitude(s.stride) <= 1<<20 {
			return x
		}
	}
	return index
}

func (a *analysis) stride(v ir.Value, shapes []shape) (int64, bool) {
	args := a.Args(v)
	x, last := shapes[args[0]].stride, args[len(args)-1]
	y := shapes[last].stride
	c, constant := a.ConstInt(last)
	switch op := a.Op(v); op {
	case ir.OpAdd:
		return x + y, true
	case ir.OpSub:
		return x - y, true
	case ir.OpMul:
		return x * c, constant
	case ir.OpShl:
		return x << uint64(c), constant
	case ir.OpXor:
		return -x, constant && c == -1
	case ir.OpOr:
		return x, constant && a.addsLowBits(args[0], c)
	case ir.OpTrunc:
		return x, true
	case ir.OpBitcast:
		return x, !a.Type(args[0]).IsVector()
	case ir.OpSExt, ir.OpZExt:
		return x, a.neverWraps(args[0], x, op == ir.OpSExt)
	case ir.OpSelect:
		return y, shapes[args[0]].level() && shapes[args[1]].stride == y
	}
	return 0, false
}
