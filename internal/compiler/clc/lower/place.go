package lower

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

type storage uint8

const (
	nowhere    storage = iota
	inMemory           // at is the address
	inVariable         // of ir.Vars
	inValue            // at is the value, which never changes
)

// place is where an object is, and perhaps which of its lanes are meant.
type place struct {
	t        *types.Type // of the whole object
	at       ir.Value
	variable ir.Var
	align    int32
	storage  storage
	space    ir.Space
	volatile bool

	count   uint8 // of the lanes picked, or 0 for the whole
	lanes   [16]uint8
	dynamic ir.Value // the number of the one lane picked, if it is computed
}

// padding is the lane that ".hi" and ".odd" reach beyond a vector of three.
const padding = 0xff

func memory(t *types.Type, address ir.Value, q types.Quals) place {
	return place{t: t, storage: inMemory, at: address, align: int32(t.Align()), space: q.Space(), volatile: q&types.Volatile != 0}
}

// moved narrows a place in memory to a part whose offset is a multiple of step.
func (p place) moved(t *types.Type, address ir.Value, step int64) place {
	if p.t, p.at, p.count = t, address, 0; step<<1 != 0 {
		p.align = int32(min(int64(p.align), step&-step))
	}
	return p
}

func (f *function) within(p place, t *types.Type, offset int64) place {
	if offset == 0 {
		return p.moved(t, p.at, 0)
	}
	return p.moved(t, f.Offset(p.at, offset), offset)
}

func (f *function) slot(name string, t *types.Type, align int) place {
	p := memory(t, f.NewSlot(ir.Slot{Name: name, Size: max(t.Size(), 1), Align: align}), 0)
	p.align = int32(align)
	return p
}

func alignOf(sym *ast.Symbol) int { return max(sym.Type.Align(), int(sym.Align)) }

// local returns a variable's place, making it on first use: a goto may pass the declaration.
func (f *function) local(sym *ast.Symbol) place {
	p := &f.locals[sym.Index]
	switch {
	case p.storage != nowhere:
	case sym.Addressed || sym.Type.IsAggregate():
		*p = f.slot(sym.Name, sym.Type, alignOf(sym))
	default:
		*p = place{t: sym.Type, storage: inVariable, variable: f.vars.New(sym.Type.IR())}
	}
	return *p
}

// define gives a variable its first value.
func (f *function) define(sym *ast.Symbol, v ir.Value) {
	if p := &f.locals[sym.Index]; p.storage == nowhere && !sym.Addressed && !sym.Assigned && (!f.jumps || f.sym.Ordered) {
		*p = place{t: sym.Type, storage: inValue, at: v}
	} else {
		f.store(f.local(sym), v)
	}
}

// place evaluates an expression as far as finding its object.
func (f *function) place(n *ast.Node) place {
	switch n.Kind {
	case ast.Literal:
		f.initialise(n.Sym)
		return f.local(n.Sym)
	case ast.Var:
		if n.Sym.Class == ast.Automatic {
			return f.local(n.Sym)
		}
		return f.global(f.m.global(n.Sym, n.Pos), n.Type, n.Quals)
	case ast.Deref:
		return memory(n.Type, f.value(n.X), n.Quals)
	case ast.Element:
		return f.element(n)
	case ast.Member:
		p := f.within(f.place(n.X), n.Type, int64(n.Bits))
		p.volatile = n.Quals&types.Volatile != 0
		return p
	case ast.Swizzle:
		return f.place(n.X).swizzled(n)
	case ast.Lane:
		return f.lane(f.place(n.X), f.value(n.Y))
	}
	if n.Type.IsAggregate() {
		return f.aggregate(n)
	}
	return place{t: n.Type, storage: inValue, at: f.value(n)}
}

func (f *function) global(number int, t *types.Type, q types.Quals) place {
	p := memory(t, f.Leaf(ir.OpGlobal, ir.TPtr, int64(number)), q)
	if p.align = int32(f.m.Globals[number].Align); q&^types.Restrict == types.Global|types.Const {
		p.space = ir.Constant // nothing can change it, so its reads can be folded and moved
	}
	return p
}

func (f *function) element(n *ast.Node) place {
	var base place
	if n.X.Type.Kind == types.Pointer {
		base = memory(n.Type, f.value(n.X), n.Quals)
	} else {
		base = f.place(n.X)
	}
	index, size := f.value(n.Y), n.Type.Size()
	f.locate(n.Pos)
	if i, known := f.ConstInt(index); known || size == 0 {
		return f.within(base, n.Type, i*size)
	}
	return base.moved(n.Type, f.Index(base.at, index, size), size)
}

func (p place) swizzled(n *ast.Node) place {
	outer := p
	p.count = uint8(n.Type.Count())
	for i := range p.count {
		switch lane := uint8(n.Bits >> (4 * i) & 15); {
		case lane >= n.X.Type.Lanes:
			p.lanes[i] = padding
		case outer.count > 0:
			p.lanes[i] = outer.lanes[lane]
		default:
			p.lanes[i] = lane
		}
	}
	return p
}

// pattern lists the lanes picked, for reading.
func (p *place) pattern(into []uint64) []uint64 {
	for _, lane := range p.lanes[:p.count] {
		into = append(into, uint64(min(lane, p.t.Lanes-1)))
	}
	return into
}

// lane picks a computed lane. In memory, one that is out of range stays within the vector.
func (f *function) lane(p place, number ir.Value) place {
	if p.count > 0 {
		number = f.Emit(ir.OpExtract, ir.TI32, 0, 0, f.ConstVector(ir.I32, p.pattern(nil)), number)
	}
	if p.storage != inMemory {
		p.count, p.dynamic = 0, number
		return p
	}
	size := int64(p.t.Kind.Size())
	index := f.Convert(ir.OpZExt, ir.I64, f.BinaryInt(ir.OpAnd, number, p.t.Size()/size-1))
	return p.moved(types.Of(p.t.Kind), f.Index(p.at, index, size), size)
}

func (f *function) component(p place, lane uint8) place {
	return f.within(p, types.Of(p.t.Kind), int64(min(lane, p.t.Lanes-1))*int64(p.t.Kind.Size()))
}

// access describes a load or store. Nobody else sees private or constant memory change, so there volatile means nothing.
func (p *place) access() (aux int64, flags ir.Flags) {
	if p.volatile && p.space != ir.Private && p.space != ir.Constant {
		flags = ir.Volatile
	}
	return ir.Mem{Space: p.space, Align: int(p.align)}.Aux(), flags
}

func (f *function) load(p place) (v ir.Value) {
	switch {
	case p.storage == inValue:
		v = f.Find(p.at)
	case p.storage == inVariable:
		v = f.vars.Get(f.At, p.variable)
	case p.count == 1:
		return f.load(f.component(p, p.lanes[0]))
	default:
		if f.static {
			v = f.readData(p)
		}
		if aux, flags := p.access(); v == ir.None {
			v = f.Raw(ir.OpLoad, p.t.Stored(), aux, flags, p.at)
		}
		if p.t.Kind == types.Bool {
			v = f.BinaryInt(ir.OpNe, v, 0)
		}
	}
	switch {
	case p.dynamic != ir.None:
		return f.Emit(ir.OpExtract, f.Type(v).Elem(), 0, 0, v, p.dynamic)
	case p.count > 0:
		var few [16]uint64
		if pattern := p.pattern(few[:0]); p.count > 1 {
			return f.Shuffle(v, v, pattern)
		}
		return f.Extract(v, int(few[0]))
	}
	return v
}

func (f *function) store(p place, v ir.Value) {
	switch {
	case p.storage == inVariable:
		f.vars.Set(f.At, p.variable, f.merged(p, v))
	case p.count > 0:
		// Other work-items may be writing the other lanes.
		for i, lane := range p.lanes[:p.count] {
			if lane != padding {
				f.store(f.component(p, lane), f.Extract(v, i))
			}
		}
	default:
		aux, flags := p.access()
		f.Raw(ir.OpStore, ir.TVoid, aux, flags, p.at, f.stored(v))
	}
}

// stored is a value as memory holds it.
func (f *function) stored(v ir.Value) ir.Value {
	if f.Type(v) == ir.TBool {
		return f.Convert(ir.OpZExt, ir.I8, v)
	}
	return v
}

// merged is a variable's value after v is written to the lanes picked.
func (f *function) merged(p place, v ir.Value) ir.Value {
	if p.count == 0 && p.dynamic == ir.None {
		return v
	}
	whole := f.vars.Get(f.At, p.variable)
	if p.dynamic != ir.None {
		return f.Emit(ir.OpInsert, f.Type(whole), 0, 0, whole, v, p.dynamic)
	}
	for i, lane := range p.lanes[:p.count] {
		if lane != padding {
			whole = f.Insert(whole, f.Extract(v, i), int(lane))
		}
	}
	return whole
}

func (f *function) copy(to, from place) {
	if size := to.t.Size(); size > 0 {
		f.Raw(ir.OpCopy, ir.TVoid, ir.Mem{Space: to.space, From: from.space, Align: int(min(to.align, from.align)), Size: size}.Aux(), 0, to.at, from.at)
	}
}

func (f *function) zero(p place) {
	if size := p.t.Size(); size > 0 {
		f.Raw(ir.OpZero, ir.TVoid, ir.Mem{Space: p.space, Align: int(p.align), Size: size}.Aux(), 0, p.at)
	}
}
