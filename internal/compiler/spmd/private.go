package spmd

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Private memory is interleaved: the same element of neighbouring items lies side
// by side, so that an index that all lanes share gives a plain vector access. A
// private pointer is therefore only an offset, the same for every item, and the
// element of size s at offset o of item i is at o*items + i*s.
//
// That needs one element size for each variable. It is the size of the accesses
// if all are seen and agree. Otherwise it is a word, and other accesses are
// rewritten in terms of words, which makes any use of pointers and unions right.

const (
	wordSize = 4
	// firstPrivate keeps variables away from offset 0, the null pointer.
	firstPrivate = 8
)

// reservePrivate takes room in each item's private memory.
func (k *kernel) reservePrivate(size int64, align int) int64 {
	offset := abi.RoundUp(max(k.privateBytes, firstPrivate), int64(max(align, wordSize)))
	k.privateBytes = offset + abi.RoundUp(size, wordSize)
	return offset
}

// placePrivate turns a function's slots into offsets.
func (k *kernel) placePrivate(f *ir.Func) {
	if k.baseLanes > 1 {
		inWords(f)
	}
	used := make([]bool, len(f.Slots))
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			for _, x := range f.Args(v) {
				if f.Op(x) == ir.OpSlot {
					used[f.Inst(x).Aux] = true
				}
			}
		}
	}
	offsets := make([]int64, len(f.Slots))
	for i, s := range f.Slots {
		if used[i] {
			offsets[i] = k.reservePrivate(s.Size, max(s.Align, 8))
		}
	}
	if k.Bounds {
		k.findPrivateSites(f, offsets)
	}
	for i, offset := range offsets {
		if used[i] {
			f.Replace(f.Leaf(ir.OpSlot, ir.TPtr, int64(i)), f.Int(ir.TPtr, offset))
		}
	}
	f.Resolve()
	f.Slots = nil
}

// slotOf returns the slot that an address is plainly within, or -1.
func slotOf(f *ir.Func, p ir.Value) int64 {
	for f.Op(p) == ir.OpIndex {
		p = f.Arg(p, 0)
	}
	if f.Op(p) != ir.OpSlot {
		return -1
	}
	return f.Inst(p).Aux
}

// mixedSlots reports which slots escape, or are accessed in more than one size.
func mixedSlots(f *ir.Func) []bool {
	mixed, sizes := make([]bool, len(f.Slots)), make([]int, len(f.Slots))
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			for i, x := range f.Args(v) {
				if f.Type(x) != ir.TPtr || f.Op(v) == ir.OpIndex || f.Op(v).Is(ir.Compares) {
					continue
				}
				if slot := slotOf(f, x); slot >= 0 {
					size := f.MovedType(v).Size()
					if i > 0 || size == 0 || f.Inst(v).Mem().Align < size || sizes[slot] != 0 && sizes[slot] != size {
						mixed[slot] = true
					}
					sizes[slot] = size
				}
			}
		}
	}
	return mixed
}

// inWords rewrites the private accesses to mixed or unknown slots as accesses to whole words.
func inWords(f *ir.Func) {
	mixed := mixedSlots(f)
	f.Rewrite(func(b *ir.Builder, v ir.Value) bool {
		t, m := f.MovedType(v), f.Inst(v).Mem()
		if t == ir.TVoid || m.Space != ir.Private || t.Size() == wordSize && m.Align >= wordSize {
			return false
		}
		p := f.Arg(v, 0)
		if slot := slotOf(f, p); slot >= 0 && !mixed[slot] {
			return false
		}
		bits := ir.IntOfSize(t.Size())
		piece := ir.IntOfSize(min(t.Size(), m.Align, wordSize))
		whole := f.Int(bits.Scalar(), 0)
		for at := 0; at < t.Size(); at += piece.Size() {
			address := b.Offset(p, int64(at))
			if f.Op(v) == ir.OpStore {
				x := b.BinaryInt(ir.OpShrU, b.Bitcast(bits.Scalar(), f.Arg(v, 1)), int64(8*at))
				storePiece(b, address, b.Convert(ir.OpTrunc, piece, x))
			} else {
				x := b.Convert(ir.OpZExt, bits, loadPiece(b, piece, address))
				whole = b.Binary(ir.OpOr, whole, b.BinaryInt(ir.OpShl, x, int64(8*at)))
			}
		}
		if f.Op(v) == ir.OpLoad {
			f.Replace(v, b.Bitcast(t, whole))
		}
		return true
	})
}

var privateWord = ir.Mem{Space: ir.Private, Align: wordSize}

// containingWord returns the word that holds an address, and the bit at which the address lies in it.
func containingWord(b *ir.Builder, p ir.Value) (address, shift ir.Value) {
	offset := b.Bitcast(ir.TI64, p)
	within := b.BinaryInt(ir.OpAnd, offset, wordSize-1)
	return b.Index(p, within, -1), b.BinaryInt(ir.OpShl, b.Convert(ir.OpTrunc, ir.I32, within), 3)
}

func loadPiece(b *ir.Builder, k ir.Kind, p ir.Value) ir.Value {
	if k == ir.I32 {
		return b.Load(ir.TI32, p, privateWord)
	}
	address, shift := containingWord(b, p)
	return b.Convert(ir.OpTrunc, k, b.Binary(ir.OpShrU, b.Load(ir.TI32, address, privateWord), shift))
}

func storePiece(b *ir.Builder, p, x ir.Value) {
	if k := b.Type(x).Kind(); k != ir.I32 {
		var shift ir.Value
		p, shift = containingWord(b, p)
		others := b.Not(b.Binary(ir.OpShl, b.Const(ir.TI32, k.Ones()), shift))
		kept := b.Binary(ir.OpAnd, b.Load(ir.TI32, p, privateWord), others)
		x = b.Binary(ir.OpOr, kept, b.Binary(ir.OpShl, b.Convert(ir.OpZExt, ir.I32, x), shift))
	}
	b.Store(p, x, privateWord)
}

// privateAddress is where a row's first item keeps the element of this size at a level offset.
func (w *widener) privateAddress(p ir.Value, row, size int) ir.Value {
	if w.src.Op(p) == ir.OpIndex && w.src.shapes[w.src.Arg(p, 1)].level() {
		base := w.privateAddress(w.src.Arg(p, 0), row, size)
		return w.Index(base, w.value(w.src.Arg(p, 1), row), w.src.Inst(p).Aux*w.privateItems)
	}
	return w.Index(w.privateRow(row, size), w.Bitcast(ir.TI64, w.value(p, row)), w.privateItems)
}

// privateRow is where a row's first item would keep an element of this size at offset 0.
func (w *widener) privateRow(row, size int) ir.Value {
	first := w.Index(w.Offset(w.scratch, w.privateStart), w.item, int64(size))
	return w.Offset(first, int64(row*size)*w.privateRowItems(w.tile))
}

func (w *widener) movePrivate(a access) ir.Value {
	size := a.t.Size()
	if w.src.shapes[a.address].level() {
		w.checkStepped(a, w.value(a.address, a.row), 0, int64(size))
		mask := w.mask
		if mask == w.whole {
			// The columns of lanes that hold no item are never read.
			mask = w.Int(w.Type(mask), 1)
		}
		return w.moveRun(a, w.privateAddress(a.address, a.row, size), mask)
	}
	k := ir.I32
	if w.privateBytes*w.privateItems >= 1<<31 {
		k = ir.I64
	}
	offsets := w.privateOffsets(a.address, a.row, k)
	w.checkScattered(a, w.Int(ir.TPtr, 0), offsets, 1)
	a.site = 0
	elements := w.BinaryInt(ir.OpDivU, offsets, int64(size))
	index := w.Binary(ir.OpAdd, w.BinaryInt(ir.OpMul, elements, w.privateItems), w.Steps(k, w.lanes, 1))
	return w.moveScattered(a, w.privateRow(a.row, size), index, int64(size))
}

// privateOffsets computes a private pointer that varies in lanes no wider than it needs.
func (w *widener) privateOffsets(p ir.Value, row int, k ir.Kind) ir.Value {
	if w.src.Op(p) != ir.OpIndex {
		return w.resize(w.vector(p, row), k)
	}
	step := w.BinaryInt(ir.OpMul, w.resize(w.vector(w.src.Arg(p, 1), row), k), w.src.Inst(p).Aux)
	return w.Binary(ir.OpAdd, w.privateOffsets(w.src.Arg(p, 0), row, k), step)
}
