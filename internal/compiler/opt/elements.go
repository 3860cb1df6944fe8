package opt

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// An index into a private array that differs between items costs a gather or a scatter. If it can
// name only a few elements, selections among those are cheaper, and may leave the array in registers.

const (
	maxSelectedElements = 8
	// maxSelections bounds the code that is added to a function.
	maxSelections = 512
)

// elementChoice is an access to one of count elements: number index-first, of those stride bytes apart from slot+offset.
type elementChoice struct {
	slot, index                  ir.Value
	offset, stride, first, count int64
}

func selectElements(u *unit) bool {
	isIndexed := func(in *ir.Inst) bool { return in.Op == ir.OpLoad && in.Mem().Space == ir.Private }
	if u.facts.Alone || !contains(u.Func, isIndexed) {
		return false
	}
	dom := ir.Dominators(u.Func)
	variance, intervals := guessVariance(u, dom), FindIntervals(u.Func, dom, nil)
	choices, selections := map[ir.Value]elementChoice{}, int64(0)
	for _, b := range dom.Order {
		for _, v := range u.Blocks[b].Code {
			if c, ok := u.elementChoiceOf(v, intervals); ok && variance.varies(c.index) {
				choices[v], selections = c, selections+c.count
			}
		}
	}
	if selections == 0 || selections > maxSelections {
		return false
	}
	u.Rewrite(func(b *ir.Builder, v ir.Value) bool {
		c, chosen := choices[v]
		if chosen {
			c.emit(b, v)
		}
		return chosen
	})
	tidy(u)
	promote(u)
	return true
}

func (u *unit) elementChoiceOf(access ir.Value, intervals *Intervals) (c elementChoice, ok bool) {
	t := u.MovedType(access)
	if t == ir.TVoid || t == ir.TPtr || t.IsVector() || u.Inst(access).Flags != 0 {
		return c, false
	}
	p, offset := stripOffsets(u.Func, u.Arg(access, 0))
	if u.Op(p) != ir.OpIndex || u.Op(u.Arg(p, 0)) != ir.OpSlot || u.Inst(p).Aux <= 0 || u.Inst(access).Mem().Space != ir.Private {
		return c, false
	}
	c = elementChoice{slot: u.Arg(p, 0), index: u.Arg(p, 1), stride: u.Inst(p).Aux}
	room := u.Slots[u.Inst(c.slot).Aux].Size - int64(t.Size())
	inside := Interval{-abi.FloorDivide(offset, c.stride), abi.FloorDivide(room-offset, c.stride)}
	possible := intervals.Of(c.index, true)
	// An index that may be out of bounds must stay where it can be checked.
	if !u.facts.Unchecked && !possible.within(inside) {
		return c, false
	}
	c.first = max(possible.Low, inside.Low)
	c.offset, c.count = offset+c.first*c.stride, min(possible.High, inside.High)-c.first+1
	return c, c.count > 0 && c.count <= maxSelectedElements
}

func (c elementChoice) emit(b *ir.Builder, access ir.Value) {
	t, mem := b.MovedType(access), b.Inst(access).Mem()
	mem.Align = min(mem.Align, int(c.stride&-c.stride))
	number := b.BinaryInt(ir.OpAdd, b.Convert(ir.OpTrunc, ir.I32, b.Find(c.index)), -c.first)
	address := func(i int) ir.Value { return b.Offset(c.slot, c.offset+int64(i)*c.stride) }
	element := func(i int) ir.Value { return b.Load(t, address(i), mem) }
	if b.Op(access) == ir.OpLoad {
		b.Replace(access, selectAmong(b, number, int(c.count), element, 0, 1))
		return
	}
	for i := range int(c.count) {
		b.Store(address(i), b.Select(b.BinaryInt(ir.OpEq, number, int64(i)), b.Find(b.Arg(access, 1)), element(i)), mem)
	}
}

// selectAmong selects among the values first, first+step, ... of n, by the bits of index from step up.
func selectAmong(b *ir.Builder, index ir.Value, n int, value func(i int) ir.Value, first, step int) ir.Value {
	if first+step >= n {
		return value(first)
	}
	odd := b.BinaryInt(ir.OpNe, b.BinaryInt(ir.OpAnd, index, int64(step)), 0)
	return b.Select(odd, selectAmong(b, index, n, value, first+step, 2*step), selectAmong(b, index, n, value, first, 2*step))
}
