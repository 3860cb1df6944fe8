package spirv

import (
	"cmp"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// traits pass from a pointer to those that access chains and bitcasts derive from it.
type traits struct {
	volatile, unaligned bool
	// misplaced marks a table that clang calls private, but declares outside functions
	// and only copies from. It is in constant memory, so nothing else may be done with it.
	misplaced bool
}

// allowsMisplaced reports whether the current instruction only reads from pointers, or derives others.
func (r *reader) allowsMisplaced() bool {
	return r.op == opLoad || r.op == opCopyMemory || r.op == opCopyMemorySized || r.op == opBitcast || r.isAccessChain()
}

// access is the memory operands of an instruction.
type access struct {
	volatile bool
	align    int // 0 if it is not given
}

func (r *reader) access() (a access) {
	if !r.more() {
		return a
	}
	mask := r.word()
	if mask&^(memoryVolatile|memoryAligned|memoryNontemporal) != 0 {
		r.fail("the memory operands %#x are not supported", mask)
	}
	if a.volatile = mask&memoryVolatile != 0; mask&memoryAligned != 0 {
		a.align = r.checkAlignment(min(uint64(r.word()), parse.MaxAlignment))
	}
	return a
}

func (r *reader) pointer() *value { return r.checkPointer(r.operand()) }

func (r *reader) checkPointer(p *value) *value {
	if p.Type.Kind != types.Pointer {
		r.fail("found %s where a pointer is needed", p.Type)
	}
	return p
}

func (r *reader) writable() *value { return r.checkWritable(r.operand()) }

func (r *reader) checkWritable(p *value) *value {
	if p.builtIn != "" || p.misplaced || r.checkPointer(p).Type.Quals == types.Constant {
		r.fail("it writes to constant memory")
	}
	return p
}

// object is what a pointer points to, in its stored type.
func object(p *value, t *types.Type, a access) *ast.Node {
	if t = stored(t); p.Kind == ast.Address && p.X.Sym.Class == ast.Automatic && p.X.Type == t {
		return p.X
	}
	if align := cmp.Or(a.align, pick(p.unaligned, 1, t.Align())); align < t.Align() || align > t.Align() && t.IsAggregate() {
		t = t.Aligned(align)
	}
	quals := pick(p.misplaced, types.Constant, p.Type.Quals) | pick(a.volatile || p.volatile, types.Volatile, 0)
	return &ast.Node{Kind: ast.Deref, Type: t, X: p.Node, Quals: quals, Flags: ast.Lvalue}
}

// store writes a value to an object.
func (r *reader) store(to *ast.Node, x *value) {
	if !x.Type.IsAggregate() || x.Kind != ast.Var || x.Sym.Class != ast.Static || !isZeros(x.Sym.Init) {
		r.emit(assign(to, toStored(x.Node)))
		return
	}
	// Zeros need no table.
	zeros := r.automatic(x.Type)
	zeros.Init, zeros.Assigned = x.Sym.Init, true
	r.emit(assign(to, &ast.Node{Kind: ast.Literal, Type: x.Type, Sym: zeros, Flags: ast.Lvalue}))
}

func (r *reader) memory() *ast.Node {
	switch r.op {
	case opLoad:
		p := r.visible(r.word())
		if p.builtIn != "" {
			return r.builtInValue(p)
		}
		t := r.pointee(r.checkPointer(p)).Type
		return fromStored(object(p, t, r.access()), t)
	case opStore:
		p, x := r.checkWritable(r.visible(r.word())), r.operand()
		t := r.pointee(p).Type
		r.expect(x.Node, t)
		r.store(object(p, t, r.access()), x)
	case opCopyMemory, opCopyMemorySized:
		r.copyMemory()
	case opPtrEqual, opPtrNotEqual:
		p := r.pointer()
		return combine(pick(r.op == opPtrEqual, ir.OpEq, ir.OpNe), p.Node, r.operandOf(p.Type))
	case opPtrDiff:
		p := r.pointer()
		bytes := combine(ir.OpSub, bitcast(p.Node, ulongType), bitcast(r.operandOf(p.Type), ulongType))
		return resize(combineInt(ir.OpDivS, bytes, r.pointee(p).Size()), r.check(r.result().Type, integers).Kind, true)
	case opGenericPtrMemSemantics:
		p := r.operandOf(genericType)
		return choose(inSpace(ir.OpInSpace, boolType, p, ir.Local), constant(uintType, semanticsWorkgroupMemory), constant(uintType, semanticsCrossWorkgroupMemory))
	default:
		if !r.isAccessChain() {
			r.unsupported()
		}
		return r.accessChain()
	}
	return nil
}

func (r *reader) isAccessChain() bool {
	return r.op == opAccessChain || r.op == opInBoundsAccessChain || r.op == opPtrAccessChain || r.op == opInBoundsPtrAccessChain
}

func (r *reader) accessChain() *ast.Node {
	p := *r.pointer()
	t := r.pointee(&p)
	if r.op == opPtrAccessChain || r.op == opInBoundsPtrAccessChain {
		p.Node = displaced(p.Node, r.index(ulongType), t.Size())
	}
	for r.more() {
		switch {
		case t.Kind == types.Record:
			var offset int64
			p.unaligned = p.unaligned || t.packed
			t, offset = r.member(t, r.constantOf(r.operandIn(integers)))
			p.Node = displaced(p.Node, constant(ulongType, uint64(offset)), 1)
		case t.Kind == types.Array || t.IsVector():
			t = t.elem
			p.Node = displaced(p.Node, r.index(ulongType), t.Size())
		default:
			r.fail("a %s has no parts", t)
		}
	}
	r.derived = p.traits
	return p.Node
}

func (r *reader) copyMemory() {
	to, from := r.writable(), r.pointer()
	var t *types.Type
	var size *ast.Node
	if r.op == opCopyMemory {
		if t = r.pointee(to).Type; !types.Same(t, r.pointee(from).Type) {
			r.fail("it copies a %s to a %s", from.t.elem, t)
		}
	} else if size = r.operandIn(integers); size.Kind == ast.Const && size.Bits <= parse.MaxObjectBytes {
		t = types.ArrayOf(ucharType, int64(size.Bits))
	}
	writing := r.access()
	reading := pick(r.more(), r.access(), writing)
	// The IR's copies are never volatile.
	if t != nil && (!t.IsAggregate() || !writing.volatile && !reading.volatile) {
		r.emit(assign(object(to, t, writing), object(from, t, reading)))
		return
	}
	if size == nil {
		size = constant(ulongType, uint64(t.Size()))
	}
	i := variable(r.automatic(ulongType))
	byteOf := func(p *value, a access) *ast.Node {
		return object(&value{Node: displaced(p.Node, i, 1), traits: p.traits}, ucharType, access{volatile: a.volatile})
	}
	i.Sym.Assigned = true
	r.emit(assign(i, constant(ulongType, 0)))
	r.emit(&ast.Node{Kind: ast.Loop, X: combine(ir.OpLtU, i, r.expect(resize(size, types.ULong, false), ulongType)),
		Y: assign(byteOf(to, writing), byteOf(from, reading)), Z: assign(i, combineInt(ir.OpAdd, i, 1))})
}
