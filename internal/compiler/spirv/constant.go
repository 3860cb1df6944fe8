package spirv

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/lower"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/types"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A scalar or vector constant is folded to its bits, unless it holds an address.
// An aggregate is a variable in constant memory, which exists only if code reads it.

// cost is the work that a constant makes for later stages. Constants share
// their parts, so it can be exponential in the size of the module.
type cost struct {
	weight int  // the parts, each counted as often as it is used
	depth  int  // of the chain of variables that it points to; 0 if it holds no address
	local  bool // it holds an address in local memory, which has none until a launch
}

func (c cost) plus(d cost) cost {
	return cost{min(c.weight+d.weight, maxExpanded+1), max(c.depth, d.depth), c.local || d.local}
}

const (
	maxExpanded      = 1 << 24 // the weight of all constants together
	maxAddressWeight = 64      // of one that stays an expression
	copiedWeight     = 64      // of a part that is made anew, which takes far more memory than one that is shared
	maxDepth         = 10_000
)

var (
	samplerAddressing = []uint64{addressNone: abi.SamplerAddressNone, addressClampToEdge: abi.SamplerClampToEdge,
		addressClamp: abi.SamplerClamp, addressRepeat: abi.SamplerRepeat, addressRepeatMirrored: abi.SamplerMirroredRepeat}
	samplerCoordinates = []uint64{0, abi.SamplerNormalized}
	samplerFilters     = []uint64{filterNearest: abi.SamplerNearest, filterLinear: abi.SamplerLinear}
)

func (r *reader) declareConstant() {
	t := r.sized(r.result())
	var v *value
	switch r.op {
	case opConstantTrue, opSpecConstantTrue:
		v = scalar(t, constant(boolType, 1))
	case opConstantFalse, opSpecConstantFalse:
		v = scalar(t, constant(boolType, 0))
	case opConstant, opSpecConstant:
		kind := r.check(t.Type, numbers).Kind
		v = scalar(t, constant(types.Of(kind), r.literal(kind.Size())))
	case opConstantSampler:
		in := &r.instruction
		bits := choice(in, samplerAddressing, "an addressing mode") | choice(in, samplerCoordinates, "0 or 1") | choice(in, samplerFilters, "a filter")
		v = scalar(t, constant(types.Of(types.Sampler), bits))
	case opConstantNull:
		v = r.zero(t)
	case opUndef:
		if v = r.zero(t); !t.IsAggregate() {
			v.Node = undefined(t.Type)
		}
	case opConstantComposite, opSpecConstantComposite:
		var parts []*value
		for r.more() {
			parts = append(parts, r.operand())
		}
		v = r.compose(t, parts)
	case opSpecConstantOp:
		v = r.constantOperation(t)
	default:
		r.unsupported()
	}
	r.expect(v.Node, t.Type)
	r.entities[r.number] = &value{Node: v.Node, t: t, cost: v.cost, parts: v.parts, traits: r.derived}
}

func scalar(t *typ, n *ast.Node) *value { return &value{Node: n, t: t, cost: cost{weight: 1}} }

func (r *reader) zero(t *typ) *value {
	if t.IsAggregate() {
		return scalar(t, r.table(t, nil))
	}
	return scalar(t, constant(t.Type, 0))
}

func (r *reader) table(t *typ, entries []*ast.Node) *ast.Node {
	return variable(&ast.Symbol{Class: ast.Static, Type: t.Type, Quals: types.Constant, Defined: true, Unit: r.unit, Pos: r.position(),
		Init: &ast.Node{Kind: ast.Init, Type: t.Type, List: entries}})
}

// isZeros reports whether an initialiser is that of an aggregate that is null or undefined.
func isZeros(n *ast.Node) bool { return n.Kind == ast.Init && len(n.List) == 0 }

// initialiser is a constant as the initial value of memory, where nil stands for zeros.
func initialiser(v *value) *ast.Node {
	switch {
	case v.Type.IsAggregate():
		return v.Sym.Init
	case v.Op == ir.OpUndef:
		return nil
	}
	return toStored(v.Node)
}

// charge adds to the work that the module's constants make.
func (r *reader) charge(c cost) cost {
	if r.expanded += c.weight; r.expanded > maxExpanded || c.depth > maxDepth {
		r.fail("the constants have more than %d parts in all, or refer to each other more than %d deep", maxExpanded, maxDepth)
	}
	return c
}

// chargeData is charge for what becomes the initial value of memory.
func (r *reader) chargeData(c cost) cost {
	if c.local {
		r.fail("an address in local memory cannot be a part of a constant or an initialiser")
	}
	return r.charge(c)
}

// compose makes a constant from its parts.
func (r *reader) compose(t *typ, parts []*value) *value {
	if len(parts) == 0 && !t.IsAggregate() || int64(len(parts)) != t.parts() {
		r.fail("a %s is not made of %d parts", t, len(parts))
	}
	entries, total := make([]*ast.Node, len(parts)), cost{weight: 1}
	for i, p := range parts {
		member, offset := r.member(t, uint64(i))
		r.expect(p.Node, member.Type)
		entries[i] = &ast.Node{Kind: ast.Entry, Type: stored(member.Type), Bits: uint64(offset), X: initialiser(p)}
		total = total.plus(p.cost)
	}
	if !t.IsAggregate() {
		return r.folded(t, tabulate(t.Type, func(i int) *ast.Node { return parts[i].Node }))
	}
	return &value{Node: r.table(t, entries), t: t, cost: r.chargeData(total), parts: parts}
}

// folded makes a constant of an expression of the operands that have been read.
func (r *reader) folded(t *typ, n *ast.Node) *value {
	v := scalar(t, r.fold(n))
	if r.depth > 0 {
		v.cost = r.charge(r.plus(cost{weight: 1}))
	}
	return v
}

// fold evaluates an expression of constants, unless a variable's address went into it.
func (r *reader) fold(n *ast.Node) *ast.Node {
	if r.depth > 0 {
		if r.weight > maxAddressWeight {
			r.fail("a constant address is made of more than %d parts", maxAddressWeight)
		}
		return n
	}
	lanes, ok := lower.Evaluate(n)
	if !ok {
		r.fail("the result is not a constant")
	}
	if !n.Type.IsVector() {
		return constant(n.Type, lanes[0])
	}
	return tabulate(n.Type, func(i int) *ast.Node { return constant(types.Of(n.Type.Kind), lanes[i]) })
}

// constantOf returns the value of a scalar that must be a constant.
func (r *reader) constantOf(n *ast.Node) uint64 {
	if n.Kind != ast.Const || n.Type.IsVector() {
		r.fail("an operand must be a scalar constant, and is not")
	}
	return n.Bits
}

func (r *reader) constantOperation(t *typ) *value {
	inner := formOf(opcode(r.word()))
	r.op, r.class = inner.op, inner.class
	switch first := r.instruction; {
	case r.op == opCompositeExtract && r.value(first.word()).Type.IsAggregate():
		v := r.operand()
		for r.more() && v.Type.IsAggregate() {
			v = r.partOf(v, r.word())
		}
		if r.cost = v.cost; r.more() {
			return r.folded(t, r.extractLane(v.Node))
		}
		return v
	case r.op == opCompositeInsert && t.IsAggregate():
		object, whole := r.operand(), r.operand()
		return r.replaced(whole, object)
	case r.op == opSelect && t.IsAggregate():
		return pick(r.constantOf(r.operandOf(boolType)) != 0, r.operand(), r.operand())
	case t.IsAggregate() || !r.isConstantOperation():
		r.fail("%s is not allowed on constants", inner.name)
	}
	return r.folded(t, r.expect(r.compute(), t.Type))
}

func (r *reader) isConstantOperation() bool {
	return slices.Contains([]class{classArithmetic, classBit, classRelationalAndLogical, classConversion, classComposite}, r.class) ||
		r.isAccessChain()
}

func (r *reader) partOf(whole *value, i uint32) *value {
	member, _ := r.member(whole.t, uint64(i))
	if whole.parts == nil {
		return r.zero(member)
	}
	return whole.parts[i]
}

// replaced is a constant with another in the place that the remaining operands lead to.
func (r *reader) replaced(whole, object *value) *value {
	switch {
	case !r.more():
		return object
	case !whole.Type.IsAggregate():
		return r.folded(whole.t, r.insertLane(whole.Node, object.Node))
	}
	r.charge(cost{weight: int(min(whole.t.parts(), maxExpanded)) * copiedWeight})
	i, parts := r.word(), make([]*value, whole.t.parts())
	changed := r.replaced(r.partOf(whole, i), object)
	for k := range parts {
		parts[k] = r.partOf(whole, uint32(k))
	}
	parts[i] = changed
	return r.compose(whole.t, parts)
}
