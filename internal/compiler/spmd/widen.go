package spmd

import (
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// tile is the size of a gang: rows of lanes.
type tile struct{ lanes, rows int }

// position locates the first item of a gang.
type position struct {
	ids  [3][3]ir.Value // global, local and group, by dimension
	item ir.Value       // its column in private memory
}

// widener emits a function for one gang. A value becomes one output value, or
// one for each row if the rows differ: lane 0 as a scalar if it steps, else a
// vector. An OpenCL vector that varies is held item after item, as in memory.
type widener struct {
	*output
	tile
	position
	src    *analysis
	params []ir.Value

	mask  ir.Value // the active lanes
	whole ir.Value // the mask that leaves out no item of the gang, if there is one

	fallback  bool       // it serves only the gangs that another version cannot
	abandoned ir.BlockID // where a failed bounds check goes; Entry until one is needed

	values  []ir.Value        // by source value and row
	checked map[ir.Value]bool // loads that a neighbour's bounds check has covered
	parts   map[ir.Value][]ir.Value
	buffer  []ir.Value

	lookaheads map[ir.Value]*lookahead // by access
}

func (o *output) newWidener(src *analysis, t tile, at position, params []ir.Value, mask ir.Value) *widener {
	return &widener{
		output: o, tile: t, position: at, src: src, params: params, mask: mask, whole: mask,
		values: make([]ir.Value, len(src.Insts)*t.rows), checked: map[ir.Value]bool{}, parts: map[ir.Value][]ir.Value{},
	}
}

func (w *widener) rowsOf(v ir.Value) int {
	if w.src.shapes[v].rows {
		return w.rows
	}
	return 1
}

func (w *widener) set(v ir.Value, row int, x ir.Value) {
	w.values[int(v)*w.rows+row] = x
	if n := w.src.Type(v).Lanes(); w.src.extracted[v] && !w.src.shapes[v].scalar() {
		w.parts[x] = w.deinterleave(x, n)
	}
}

// value returns v as it is held: a scalar for lane 0 if it steps, else a vector.
func (w *widener) value(v ir.Value, row int) ir.Value {
	if !w.src.shapes[v].rows {
		row = 0
	}
	if x := w.values[int(v)*w.rows+row]; x != ir.None {
		return w.Find(x)
	}
	switch in := w.src.Inst(v); in.Op {
	case ir.OpParam:
		return w.params[in.Aux]
	case ir.OpEnv:
		return w.constant(in.Type, w.launch, in.Aux)
	case ir.OpWorkItem:
		id := ir.WorkItem(in.Aux)
		if id == ir.SubGroupLane {
			return w.Int(ir.TI64, 0)
		}
		return w.BinaryInt(ir.OpAdd, w.ids[id.Base()/ir.LocalID][id.Dim()], int64(row))
	case ir.OpGlobal:
		return w.variableAddress(int(in.Aux))
	case ir.OpConst, ir.OpConstVector, ir.OpUndef:
		return copyConstant(w.Func, w.src.Func, v)
	}
	panic(fmt.Sprintf("spmd: %s v%d is used before it is defined", w.src.Op(v), v))
}

// vector returns all lanes of v.
func (w *widener) vector(v ir.Value, row int) ir.Value {
	s, x := w.src.shapes[v], w.value(v, row)
	if !s.scalar() {
		return x
	}
	return w.spread(x, s.stride)
}

// held returns v as a value of shape s is held.
func (w *widener) held(v ir.Value, row int, s shape) ir.Value {
	if s.scalar() {
		return w.value(v, row)
	}
	return w.vector(v, row)
}

func (w *widener) heldType(t ir.Type, s shape) ir.Type {
	if s.scalar() {
		return t
	}
	return w.wide(t)
}

// wide is the type of a whole row of values of type t.
func (w *widener) wide(t ir.Type) ir.Type {
	k := t.Kind()
	if k == ir.Ptr {
		k = ir.I64
	}
	return k.Vector(t.Lanes() * w.lanes)
}

// spread makes the vector of a value that steps.
func (w *widener) spread(first ir.Value, stride int64) ir.Value {
	t := w.Type(first)
	switch {
	case w.Op(first) == ir.OpUndef:
		return w.Undef(w.wide(t))
	case t.IsVector():
		return w.pick(first, first, w.wide(t).Lanes(), func(i int) int { return i % t.Lanes() })
	}
	x := w.Splat(w.Bitcast(w.wide(t).Elem(), first), w.lanes)
	if stride == 0 {
		return x
	}
	return w.Binary(ir.OpAdd, x, w.Steps(w.Type(x).Kind(), w.lanes, stride))
}

func (w *widener) emit(v ir.Value) {
	in := w.src.Inst(v)
	if in.Op.Is(ir.Pure|ir.Reads) && in.Type != ir.TVoid && w.values[int(v)*w.rows] != ir.None {
		return // tested before the gang began, or loaded with a neighbour
	}
	if w.Pos = in.Pos; isAccess(in.Op) {
		w.lookAhead(v)
	}
	switch in.Op {
	case ir.OpLoad:
		w.emitLoad(v)
	case ir.OpStore:
		w.emitStore(v)
	case ir.OpAtomic:
		for row := range w.rows {
			w.set(v, row, w.atomic(v, row))
		}
	case ir.OpFence:
		w.Raw(ir.OpFence, ir.TVoid, in.Aux, in.Flags)
	case ir.OpCollective:
		w.emitCollective(v)
	case ir.OpCall:
		w.emitCall(v)
	default:
		for row := range w.rowsOf(v) {
			if w.src.shapes[v].scalar() {
				w.set(v, row, w.firstLane(v, w.src.shapes, func(x ir.Value) ir.Value { return w.value(x, row) }))
			} else {
				w.set(v, row, w.allLanes(v, row))
			}
		}
	}
}

// firstLane computes lane 0 of a pure operation from lane 0 of its operands.
func (w *widener) firstLane(v ir.Value, shapes []shape, operand func(ir.Value) ir.Value) ir.Value {
	in, args := w.src.Inst(v), w.src.Args(v)
	switch in.Op {
	case ir.OpIndex:
		return w.Index(operand(args[0]), w.Convert(ir.OpSExt, ir.I64, operand(w.src.steppingIndex(args[1], shapes))), in.Aux)
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		// Such a value steps only where the bound is known to have no effect.
		for _, x := range args {
			if !shapes[x].level() {
				return operand(x)
			}
		}
	}
	start := len(w.buffer)
	for _, x := range args {
		y := operand(x)
		w.buffer = append(w.buffer, y)
	}
	x := w.Emit(in.Op, in.Type, copyAux(w.Func, w.src.Func, v), in.Flags, w.buffer[start:]...)
	w.buffer = w.buffer[:start]
	return x
}

// allLanes computes a pure operation whose result varies.
func (w *widener) allLanes(v ir.Value, row int) ir.Value {
	in, args := w.src.Inst(v), w.src.Args(v)
	switch in.Op {
	case ir.OpIndex:
		return w.Binary(ir.OpAdd, w.vector(args[0], row), w.BinaryInt(ir.OpMul, w.vector(args[1], row), in.Aux))
	case ir.OpBitcast:
		return w.Bitcast(w.wide(in.Type), w.vector(args[0], row))
	case ir.OpSplat:
		return w.repeatLanes(w.vector(args[0], row), in.Type.Lanes())
	case ir.OpExtract:
		lane, _ := w.src.ConstInt(args[1])
		parts := w.components(args[0], row)
		return parts[int(lane)&(len(parts)-1)]
	case ir.OpShuffle:
		pattern, n := w.src.Words(v), w.src.Type(args[0]).Lanes()
		return w.pick(w.vector(args[0], row), w.vector(args[1], row), w.lanes*len(pattern), func(i int) int {
			from := pattern[i%len(pattern)]
			if from == ir.AnyLane {
				return -1
			}
			return (int(from)/n*w.lanes+i/len(pattern))*n + int(from)%n
		})
	case ir.OpVector:
		var parts []ir.Value
		for _, x := range args {
			parts = append(parts, w.components(x, row)...)
		}
		return w.interleave(parts)
	case ir.OpSelect:
		c := w.value(args[0], row)
		if !w.src.shapes[args[0]].level() || w.Type(c).IsVector() {
			c = w.repeatLanes(w.vector(args[0], row), in.Type.Lanes()/w.src.Type(args[0]).Lanes())
		}
		return w.Select(c, w.vector(args[1], row), w.vector(args[2], row))
	}
	if !in.Op.Is(ir.Lanewise) && in.Op != ir.OpLookUp {
		panic(fmt.Sprintf("spmd: a %s that varies has not been scalarised", in.Op))
	}
	if in.Op >= ir.OpDivS && in.Op <= ir.OpRemU && w.src.Op(args[1]) != ir.OpConst {
		w.note(Divides)
	}
	var operands [3]ir.Value
	for i, x := range args {
		operands[i] = w.vector(x, row)
	}
	return w.Emit(in.Op, w.wide(in.Type), in.Aux, 0, operands[:len(args)]...)
}

// components returns a vector for each lane of v's own type.
func (w *widener) components(v ir.Value, row int) []ir.Value {
	x := w.vector(v, row)
	if parts := w.parts[x]; parts != nil && w.src.extracted[v] && len(parts) == w.src.Type(v).Lanes() {
		return parts
	}
	return w.deinterleave(x, w.src.Type(v).Lanes())
}
