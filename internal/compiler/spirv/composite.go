package spirv

import (
	"math"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A struct or array that is a value lives in a private variable of its own, which
// is written only where the value is defined. The optimiser takes most of these apart.

func (r *reader) composite() *ast.Node {
	switch r.op {
	case opCopyObject:
		return r.operand().Node
	case opCopyLogical:
		x, t := r.operand(), r.result()
		if !x.Type.IsAggregate() || !t.IsAggregate() || !sameLayout(x.t, r.sized(t), r.alike) {
			r.fail("a %s is not laid out as a %s is", x.Type, t)
		}
		return part(x.Node, t.Type, 0)
	case opVectorExtractDynamic:
		x := r.vector()
		return operation(ir.OpExtract, types.Of(x.Type.Kind), x, r.index(uintType))
	case opVectorInsertDynamic:
		x := r.vector()
		return operation(ir.OpInsert, x.Type, x, r.operandOf(types.Of(x.Type.Kind)), r.index(uintType))
	case opVectorShuffle:
		return r.shuffle()
	case opCompositeConstruct:
		var parts []*ast.Node
		for r.more() {
			parts = append(parts, r.operand().Node)
		}
		return r.construct(r.result(), parts)
	case opCompositeExtract:
		x := r.operand()
		place, t := r.descend(x.Node, x.t)
		if place = fromStored(place, t.Type); r.more() {
			return r.extractLane(place)
		}
		return place
	case opCompositeInsert:
		return r.insert(r.operand().Node, r.operand())
	}
	r.unsupported()
	return nil
}

// sameLayout notes the pairs that it has seen, which are alike unless reading ends.
func sameLayout(a, b *typ, seen map[[2]*typ]bool) bool {
	if !a.IsAggregate() || seen[[2]*typ{a, b}] {
		return a.IsAggregate() || types.Same(a.Type, b.Type)
	}
	if seen[[2]*typ{a, b}] = true; a.Kind != b.Kind || a.parts() != b.parts() || a.packed != b.packed {
		return false
	}
	for i, member := range a.members {
		if !sameLayout(member, b.members[i], seen) {
			return false
		}
	}
	return a.Kind == types.Record || sameLayout(a.elem, b.elem, seen)
}

func (r *reader) vector() *ast.Node {
	x := r.operand().Node
	if !x.Type.IsVector() {
		r.fail("found %s where a vector is needed", x.Type)
	}
	return x
}

func (r *reader) shuffle() *ast.Node {
	x, y, t := r.vector(), r.vector(), r.result()
	if !t.IsVector() || x.Type.Kind != t.Kind || y.Type.Kind != t.Kind || len(r.rest) != t.Count() {
		r.fail("a %s cannot be made of %d lanes of a %s and a %s", t, len(r.rest), x.Type, y.Type)
	}
	return tabulate(t.Type, func(int) *ast.Node {
		switch i := r.word(); {
		case i < uint32(x.Type.Count()):
			return lane(x, int(i))
		case i < uint32(x.Type.Count()+y.Type.Count()):
			return lane(y, int(i)-x.Type.Count())
		case i != math.MaxUint32:
			r.fail("there is no lane %d", i)
		}
		return pick(r.body == nil, constant(t.elem.Type, 0), undefined(t.elem.Type))
	})
}

func (r *reader) construct(t *typ, parts []*ast.Node) *ast.Node {
	if t.IsVector() {
		lanes := 0
		for _, p := range parts {
			lanes += pick(p.Type.Kind == t.Kind, p.Type.Count(), t.Count()+1)
		}
		if lanes == t.Count() {
			return &ast.Node{Kind: ast.Vector, Type: t.Type, List: parts}
		}
	}
	if !t.IsAggregate() || int64(len(parts)) != r.sized(t).parts() {
		r.fail("a %s is not made of these %d parts", t, len(parts))
	}
	whole := variable(r.automatic(t.Type))
	for i, p := range parts {
		member, offset := r.member(t, uint64(i))
		r.emit(assign(part(whole, member.Type, offset), toStored(r.expect(p, member.Type))))
	}
	return whole
}

// descend follows the remaining indexes through an aggregate, as far as a vector. It gives a value that is no aggregate as stored.
func (r *reader) descend(whole *ast.Node, t *typ) (*ast.Node, *typ) {
	if !t.IsAggregate() {
		return toStored(whole), t
	}
	var total, offset int64
	for ; r.more() && t.IsAggregate(); total += offset {
		t, offset = r.member(t, uint64(r.word()))
	}
	return part(whole, t.Type, total), t
}

// laneNumber reads the last index, which must be that of a lane of x.
func (r *reader) laneNumber(x *ast.Node) int {
	i := r.word()
	if i >= uint32(x.Type.Lanes) || r.more() {
		r.fail("the indexes lead outside a %s", x.Type)
	}
	return int(i)
}

func (r *reader) extractLane(x *ast.Node) *ast.Node { return lane(x, r.laneNumber(x)) }

func (r *reader) insertLane(x, object *ast.Node) *ast.Node {
	i := constant(uintType, uint64(r.laneNumber(x)))
	return operation(ir.OpInsert, x.Type, x, r.expect(object, types.Of(x.Type.Kind)), i)
}

func (r *reader) insert(object *ast.Node, into *value) *ast.Node {
	if !r.expect(into.Node, r.result().Type).Type.IsAggregate() {
		return r.insertLane(into.Node, object)
	}
	whole := variable(r.automatic(into.Type))
	r.store(whole, into)
	place, t := r.descend(whole, into.t)
	if r.more() {
		object = r.insertLane(fromStored(place, t.Type), object)
	}
	r.emit(assign(place, toStored(r.expect(object, t.Type))))
	return whole
}
