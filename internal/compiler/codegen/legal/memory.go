package legal

// Contiguous access, with and without a mask, and atomics.

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// access is what the parts of a load or store inherit.
type access struct {
	mem   ir.Mem
	flags ir.Flags
}

var private = access{mem: ir.Mem{Space: ir.Private}}

func accessOf(in *ir.Inst) access { return access{in.Mem(), in.Flags} }

func (a access) aux() int64 { return a.mem.Aux() }

// at describes the same access that many bytes on.
func (a access) at(offset int) access {
	if offset != 0 {
		a.mem.Align = min(a.mem.Align, offset&-offset)
	}
	return a
}

// The stack slots that expansions use. The first few hold indices, one slot for each strand.
const (
	bufferSlot = strands + iota // a vector whose lanes are accessed by number
	dummySlot                   // what inactive lanes access
	numSlots
)

// slot is the address of one of those slots, which it makes at least size bytes long.
func (l *legaliser) slot(which, size int) ir.Value {
	if l.slots[which] == ir.None {
		l.slots[which] = l.NewSlot(ir.Slot{Align: l.regBytes})
	}
	s := &l.Slots[l.Insts[l.slots[which]].Aux]
	s.Size = max(s.Size, int64(size))
	return l.slots[which]
}

// buffered stores a row in the buffer, and returns its address.
func (l *legaliser) buffered(row []ir.Value) ir.Value {
	buffer := l.slot(bufferSlot, len(row)*l.Type(row[0]).Size())
	l.store(buffer, row, private)
	return buffer
}

func (l *legaliser) index(base, i ir.Value, scale int64) ir.Value {
	if n, ok := l.ConstInt(i); ok {
		return l.offset(base, int(n*scale))
	}
	return l.shared(ir.OpIndex, ir.TPtr, scale, base, i)
}

func (l *legaliser) offset(base ir.Value, bytes int) ir.Value {
	if bytes == 0 {
		return base
	}
	return l.shared(ir.OpIndex, ir.TPtr, 1, base, l.Int(ir.TI64, int64(bytes)))
}

// touch emits one access at an offset from base.
func (l *legaliser) touch(op ir.Op, t ir.Type, base ir.Value, offset int, a access, rest ...ir.Value) ir.Value {
	args := append(append(make([]ir.Value, 0, 4), l.offset(base, offset)), rest...)
	v := l.raw(op, t, a.at(offset).aux(), args...)
	l.Insts[v].Flags = a.flags
	return v
}

// load reads a vector. If its lanes will only be widened to the given size, it is
// read in the pieces that those conversions take.
func (l *legaliser) load(t ir.Type, address ir.Value, a access, widened int) []ir.Value {
	k := t.Kind()
	part := k.Vector(l.lanesPerPart(t.Lanes(), max(k.Size(), widened)))
	out := l.row(t.Lanes() / part.Lanes())
	for i := range out {
		out[i] = l.touch(ir.OpLoad, part, address, i*part.Size(), a)
	}
	return out
}

func (l *legaliser) store(address ir.Value, row []ir.Value, a access) {
	for i, part := range row {
		l.touch(ir.OpStore, ir.TVoid, address, i*l.Type(part).Size(), a, part)
	}
}

// transfer stores data, or loads a t if there is none.
func (l *legaliser) transfer(t ir.Type, address ir.Value, data []ir.Value, a access) []ir.Value {
	if data == nil {
		return l.load(t, address, a, 0)
	}
	l.store(address, data, a)
	return nil
}

// moved returns the type that a masked or indexed access moves and, for a store, its data.
func (l *legaliser) moved(v ir.Value) (ir.Type, []ir.Value) {
	if t := l.src.Type(v); t != ir.TVoid {
		return t, nil
	}
	args := l.src.Args(v)
	return l.src.Type(args[len(args)-2]), l.data(args[len(args)-2])
}

// activeLanes returns the old mask of such an access, or None if all lanes are active.
func (l *legaliser) activeLanes(v ir.Value) ir.Value {
	args := l.src.Args(v)
	if pattern, ok := l.src.ConstBits(args[len(args)-1]); ok && pattern != 0 {
		return ir.None
	}
	return args[len(args)-1]
}

func (l *legaliser) masked(v ir.Value) []ir.Value {
	op, address, a := l.src.Op(v), l.scalar(l.src.Arg(v, 0)), accessOf(&l.src.Insts[v])
	t, data := l.moved(v)
	active := l.activeLanes(v)
	if active == ir.None {
		return l.transfer(t, address, data, a)
	}
	if !t.IsVector() {
		return l.transfer(t, l.choose(l.scalar(active), address, l.slot(dummySlot, t.Size())), data, a)
	}
	part, count := l.layout(t, 0)
	if !l.native(op, part, ir.TVoid) {
		return l.maskedByLane(t, address, data, l.asItIs(active, t.Kind().Size()), a)
	}
	out := l.row(count)
	for i, m := range l.operand(active, t.Kind().Size()) {
		at := i * part.Size()
		switch pattern, constant := l.ConstBits(m); {
		case constant && pattern == 0:
			out[i] = l.Undef(part)
		case constant && data == nil:
			out[i] = l.touch(ir.OpLoad, part, address, at, a)
		case constant:
			out[i] = l.touch(ir.OpStore, ir.TVoid, address, at, a, data[i])
		case data == nil:
			out[i] = l.touch(op, part, address, at, a, m)
		default:
			out[i] = l.touch(op, ir.TVoid, address, at, a, data[i], m)
		}
	}
	return out
}

// pageBytes divides the size of every system's pages.
const pageBytes = 4096

// maskedByLane is a plain access if all lanes are on, or if it reads within the page of one
// that is. Otherwise a cold loop copies the active lanes between memory and the buffer.
func (l *legaliser) maskedByLane(t ir.Type, address ir.Value, data, mask []ir.Value, a access) []ir.Value {
	done, whole, partial := l.continuation(), l.newBlock(false), l.newBlock(true)
	if data == nil && a.flags&ir.Volatile == 0 && t.Size() <= pageBytes {
		doubtful := l.newBlock(true)
		inPage := l.binaryInt(ir.OpLeU, l.binaryInt(ir.OpAnd, l.view(ir.I64, address), pageBytes-1), int64(pageBytes-t.Size()))
		l.branch(l.and(inPage, l.test(ir.OpAny, mask)), whole, doubtful)
		l.enter(doubtful)
	}
	l.branch(l.test(ir.OpAll, mask), whole, partial)
	l.enter(whole)
	direct := l.transfer(t, address, data, a)
	l.jump(done)

	l.enter(partial)
	buffer := l.slot(bufferSlot, t.Size())
	if data != nil {
		l.store(buffer, data, private)
	}
	size, perWord := t.Kind().Size(), min(len(mask), 64/l.Type(mask[0]).Lanes())
	for i := 0; i < len(mask); i += perWord {
		start := i / perWord * 64 * size
		l.forEachBit(l.maskBits(mask[i:i+perWord]), func(lane ir.Value) {
			from, to := l.index(address, lane, int64(size)), l.index(buffer, lane, int64(size))
			read, write := a.at(size), private
			if data != nil {
				from, to, read, write = to, from, write, read
			}
			l.touch(ir.OpStore, ir.TVoid, to, start, write, l.touch(ir.OpLoad, t.Elem(), from, start, read))
		})
	}
	var copied []ir.Value
	if data == nil {
		copied = l.load(t, buffer, private, 0)
	}
	l.jump(done)

	l.enter(done)
	out := l.row(len(direct))
	for i := range out {
		out[i] = l.raw(ir.OpPhi, l.Type(direct[i]), 0, direct[i], copied[i])
	}
	return out
}

// forEachBit emits a loop over the numbers of the bits that are set in an I64.
func (l *legaliser) forEachBit(word ir.Value, emitBody func(number ir.Value)) {
	body, after := l.newBlock(false), l.newBlock(false)
	l.branch(l.binaryInt(ir.OpNe, word, 0), body, after)
	l.enter(body)
	left := l.raw(ir.OpPhi, ir.TI64, 0, word, word)
	emitBody(l.unary(ir.OpCtz, left))
	rest := l.and(left, l.binaryInt(ir.OpAdd, left, -1))
	l.Args(left)[1] = rest
	l.branch(l.binaryInt(ir.OpNe, rest, 0), body, after)
	l.enter(after)
}

// atomic falls back on a compare-exchange loop, which writes nothing if the value
// would not change: most minima and maxima then leave the cache line shared.
func (l *legaliser) atomic(v ir.Value) ir.Value {
	t, a := l.src.Type(v), accessOf(&l.src.Insts[v])
	op := a.mem.Atomic.Arithmetic()
	if op == ir.OpInvalid || op == ir.OpAdd || l.native(ir.OpAtomic, t, ir.TVoid) {
		return l.copy(v)
	}
	address, operand := l.scalar(l.src.Arg(v, 0)), l.scalar(l.src.Arg(v, 1))
	done, header, exchange := l.continuation(), l.newBlock(false), l.newBlock(false)
	first := l.touch(ir.OpLoad, t, address, 0, access{ir.Mem{Space: a.mem.Space, Align: t.Size()}, ir.Volatile})
	l.jump(header)
	l.enter(header)
	old := l.raw(ir.OpPhi, t, 0, first, first)
	wanted := l.binary(op, old, operand)
	l.branch(l.binary(ir.OpEq, wanted, old), done, exchange)
	l.enter(exchange)
	a.mem.Atomic = ir.AtomicCmpXchg
	seen := l.touch(ir.OpAtomic, t, address, 0, a, wanted, old)
	l.Args(old)[1] = seen
	l.branch(l.binary(ir.OpEq, seen, old), done, header)
	l.enter(done)
	return old
}
