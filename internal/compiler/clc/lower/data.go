package lower

import (
	"cmp"
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxDataBytes bounds a program's variables in each address space.
var maxDataBytes = [...]int64{ir.Global: 1 << 30, ir.Constant: 256 << 20, ir.Local: math.MaxInt64}

// global returns the number of a Static symbol that is used at pos.
func (m *module) global(sym *ast.Symbol, pos source.Pos) int {
	sym = m.definition(sym, pos)
	number, ok := m.globals[sym]
	if !ok {
		if number, ok = m.addGlobal(sym, sym.Quals.Space()); !ok {
			m.in(sym.Unit).Fatalf(sym.Pos, "the initializer of '%s' is not a compile-time constant", sym.Name)
		}
	}
	return number
}

// addGlobal makes a variable, and reports whether its initialiser could be evaluated.
func (m *module) addGlobal(sym *ast.Symbol, space ir.Space) (int, bool) {
	number := len(m.Globals)
	m.globals[sym] = number
	m.Globals = append(m.Globals, ir.Variable{Name: m.uniqueName(cmp.Or(sym.Name, "literal")), Space: space, Size: max(sym.Type.Size(), 1), Align: alignOf(sym)})
	if m.dataBytes[space] += sym.Type.Size(); m.dataBytes[space] > maxDataBytes[space] {
		m.in(sym.Unit).Fatalf(sym.Pos, "%s data is larger than %d MiB", space, maxDataBytes[space]>>20)
	}
	if sym.Init == nil {
		return number, true
	}
	d := data{m: m, bytes: make([]byte, sym.Type.Size())}
	ok := d.write(0, sym.Type, sym.Init)
	m.Globals[number].Init, m.Globals[number].Pointers = d.bytes, d.pointers
	return number, ok
}

// data is the initial value of a variable. Its expressions are lowered into a
// scratch function, where the builder folds them exactly as it would anywhere.
type data struct {
	m        *module
	scratch  *function
	bytes    []byte
	pointers []ir.Pointer
	end      int64 // of what has been written
}

func (d *data) function() *function {
	if d.scratch == nil {
		d.scratch = d.m.newFunction(ir.NewFunc("", ir.TVoid))
		d.scratch.static = true
	}
	return d.scratch
}

func (d *data) write(at int64, t *types.Type, n *ast.Node) bool {
	if n != nil && n.Kind == ast.Init {
		return !slices.ContainsFunc(n.List, func(e *ast.Node) bool { return !d.write(at+int64(e.Bits), e.Type, e.X) })
	}
	size := t.Size()
	target := d.bytes[at : at+size]
	if at < d.end {
		clear(target)
		d.pointers = slices.DeleteFunc(d.pointers, func(p ir.Pointer) bool { return p.At+8 > at && p.At < at+size })
	}
	d.end = max(d.end, at+size)
	switch {
	case n == nil:
	case n.Kind == ast.Text:
		copy(target, n.Sym.Text)
	case n.Kind == ast.Const:
		putBits(target, n.Bits)
	case t.IsAggregate():
		f := d.function()
		from, ok := f.target(f.place(n).at)
		return ok && d.duplicate(at, size, from)
	default:
		f := d.function()
		v, width := f.stored(f.value(n)), t.Kind.Size()
		if p, ok := f.target(v); ok && size == 8 {
			p.At = at
			d.pointers = append(d.pointers, p)
			return true
		}
		for lane := range t.Count() {
			bits, ok := f.ConstLane(v, lane)
			if !ok {
				return false
			}
			putBits(target[lane*width:][:width], bits)
		}
	}
	return true
}

func putBits(target []byte, bits uint64) {
	for i := range target {
		target[i] = byte(bits >> (8 * i))
	}
}

// duplicate copies a part of another variable.
func (d *data) duplicate(at, size int64, from ir.Pointer) bool {
	g := &d.m.Globals[from.Global]
	if from.Addend < 0 || from.Addend > int64(len(g.Init))-size {
		return false
	}
	copy(d.bytes[at:at+size], g.Init[from.Addend:])
	for _, p := range g.Pointers {
		if p.At -= from.Addend; p.At >= 0 && p.At+8 <= size {
			p.At += at
			d.pointers = append(d.pointers, p)
		}
	}
	return true
}

// target reads a value as a variable's address plus a constant.
func (f *function) target(v ir.Value) (p ir.Pointer, ok bool) {
	for ; ; v = f.Arg(v, 0) {
		switch in := f.Inst(v); in.Op {
		case ir.OpGlobal:
			p.Global = int(in.Aux)
			return p, true
		case ir.OpIndex, ir.OpAdd:
			n, known := f.ConstInt(f.Arg(v, 1))
			if !known {
				return p, false
			}
			p.Addend += n * max(in.Aux, 1)
		case ir.OpBitcast, ir.OpToGeneric, ir.OpFromGeneric:
		default:
			return p, false
		}
	}
}

// readData is the value that a load from constant data gives, or None if that is not known.
func (f *function) readData(p place) ir.Value {
	t := p.t.Stored()
	part := data{m: f.m, bytes: make([]byte, t.Size())}
	if from, ok := f.target(p.at); !ok || !part.duplicate(0, int64(t.Size()), from) {
		return ir.None
	}
	if len(part.pointers) > 0 {
		if t != ir.TPtr {
			return ir.None
		}
		return f.Offset(f.Leaf(ir.OpGlobal, ir.TPtr, int64(part.pointers[0].Global)), part.pointers[0].Addend)
	}
	lanes, width := make([]uint64, t.Lanes()), t.Kind().Size()
	for i, b := range part.bytes {
		lanes[i/width] |= uint64(b) << (8 * (i % width))
	}
	return f.ConstVector(t.Kind(), lanes)
}
