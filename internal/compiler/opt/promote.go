package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// promoter turns slots that are only accessed at constant offsets into values.
// Accesses that overlap form a group. If they all cover the same bytes the group
// is one variable; otherwise it is cut into equal cells, so that each access is
// a whole number of them, or a byte or short that shifts find within one.
type promoter struct {
	rebuilder
	vars  *ir.Vars
	spans []cellSpan // for each load and store
	parts []ir.Value
}

type cellSpan struct {
	first ir.Var
	count int32
	shift int32 // the bits below an access that is a part of its cell
}

// maxPromoteRounds bounds how deep pointers to slots may be nested in slots.
const maxPromoteRounds = 8

func promote(u *unit) bool {
	f, changed := u.Func, false
	if !contains(f, func(in *ir.Inst) bool {
		return isBulk(in) || (in.Op == ir.OpLoad || in.Op == ir.OpStore) && in.Mem().Space == ir.Private
	}) {
		return false
	}
	dom, loops := shapeLoops(f)
	for range maxPromoteRounds {
		uses := findSlotUses(f, dom.Order)
		for i := 0; i < maxPromoteRounds && uses.removeNeedless(); i++ {
			uses, changed = findSlotUses(f, dom.Order), true
		}
		if uses.splitCopies(dom.Order) {
			uses = findSlotUses(f, dom.Order)
		}
		accesses := slices.DeleteFunc(uses.accesses, func(a slotAccess) bool { return !uses.isPromotable(a.slot) })
		if len(accesses) == 0 {
			break
		}
		p := promoter{rebuilder: rebuilder{Builder: ir.Builder{Func: f}}, vars: ir.NewVars(f), spans: make([]cellSpan, len(f.Insts))}
		p.declare(accesses, dom, loops)
		p.rename(dom)
		changed = true
		if !slices.ContainsFunc(accesses, func(a slotAccess) bool { return a.t == ir.TPtr }) {
			break
		}
	}
	return changed
}

func (p *promoter) declare(accesses []slotAccess, dom *ir.DomTree, loops *ir.LoopTree) {
	slices.SortFunc(accesses, func(a, b slotAccess) int {
		if a.slot != b.slot {
			return int(a.slot - b.slot)
		}
		return cmp.Or(int(a.offset-b.offset), int(a.inst-b.inst))
	})
	for len(accesses) > 0 {
		first := accesses[0]
		n, end, home := 0, first.offset+first.size, p.Inst(first.inst).Block
		for ; n < len(accesses) && accesses[n].slot == first.slot && accesses[n].offset < end; n++ {
			end, home = max(end, accesses[n].offset+accesses[n].size), dom.Common(home, p.Inst(accesses[n].inst).Block)
		}
		// Starting the cells just before their first use spares reads a walk back to the entry.
		for loops.Of(home) != nil {
			home = dom.Idom(loops.Of(home).Header)
		}
		p.declareGroup(accesses[:n], end, home)
		accesses = accesses[n:]
	}
}

func (p *promoter) declareGroup(group []slotAccess, end int64, home ir.BlockID) {
	t, start := cellType(group, end), group[0].offset
	size := int64(t.Size())
	var last ir.Var
	for range (end - start) / size {
		last = p.vars.New(t)
		p.vars.Set(home, last, p.Undef(t))
	}
	first := last + 1 - ir.Var((end-start)/size)
	for _, a := range group {
		at := a.offset - start
		p.spans[a.inst] = cellSpan{first + ir.Var(at/size), int32(max(a.size/size, 1)), int32(at % size * 8)}
	}
}

func cellType(group []slotAccess, end int64) ir.Type {
	start, whole := group[0].offset, true
	multiples, widest := end-start, 1
	for _, a := range group {
		whole = whole && a.offset == start && a.offset+a.size == end
		widest = max(widest, a.t.Kind().Size())
	}
	if whole {
		return group[0].t
	}
	for _, a := range group {
		if at := a.offset - start; a.t.IsVector() || a.size > 2 || at%a.size != 0 {
			multiples |= at | a.size
		}
	}
	cell := 1 << bits.TrailingZeros64(uint64(multiples)|uint64(widest))
	if slices.ContainsFunc(group, func(a slotAccess) bool { return a.size < int64(cell) }) {
		return ir.IntOfSize(min(cell, 4)).Scalar()
	}
	if i := slices.IndexFunc(group, func(a slotAccess) bool { return a.t.Kind().Size() == cell && a.t != ir.TPtr }); i >= 0 {
		return group[i].t.Elem()
	}
	return ir.IntOfSize(cell).Scalar()
}

func (p *promoter) rename(dom *ir.DomTree) {
	for _, b := range dom.Order {
		if !isRejoined(p.Func, dom, b) {
			p.vars.Seal(b)
		}
		for _, v := range p.open(b) {
			p.take(v)
			switch span := p.spans[v]; {
			case span.count == 0:
				p.keep(v)
			case p.Op(v) == ir.OpLoad:
				p.Replace(v, p.read(span, p.Type(v)))
			default:
				p.write(span, p.Arg(v, 1))
			}
		}
	}
	p.vars.Finish()
}

func (p *promoter) read(span cellSpan, t ir.Type) ir.Value {
	p.parts = p.parts[:0]
	for k := range ir.Var(span.count) {
		p.parts = append(p.parts, p.vars.Get(p.At, span.first+k))
	}
	cells := p.Vector(p.parts...)
	if t.Size() < p.Type(cells).Size() {
		return p.Convert(ir.OpTrunc, t.Kind(), p.BinaryInt(ir.OpShrU, cells, int64(span.shift)))
	}
	return p.recast(t, cells)
}

func (p *promoter) write(span cellSpan, x ir.Value) {
	cell := p.vars.Type(span.first)
	if t := p.Type(x); t.Size() < cell.Size() {
		rest := p.BinaryInt(ir.OpAnd, p.vars.Get(p.At, span.first), int64(^(t.Kind().Ones() << span.shift)))
		x = p.Binary(ir.OpOr, rest, p.BinaryInt(ir.OpShl, p.Convert(ir.OpZExt, cell.Kind(), x), int64(span.shift)))
	}
	if span.count == 1 {
		p.vars.Set(p.At, span.first, p.recast(cell, x))
		return
	}
	cells := p.recast(cell.Kind().Vector(int(span.count)), x)
	for k := range int(span.count) {
		p.vars.Set(p.At, span.first+ir.Var(k), p.Extract(cells, k))
	}
}

// recast is a bitcast that takes pointers by way of I64.
func (p *promoter) recast(t ir.Type, x ir.Value) ir.Value {
	if t != p.Type(x) && (t == ir.TPtr || p.Type(x) == ir.TPtr) {
		x = p.Bitcast(ir.TI64, x)
	}
	return p.Bitcast(t, x)
}
