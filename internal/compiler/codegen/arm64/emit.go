package arm64

import (
	"encoding/binary"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// The forms of a codegen.Inst, which say how its registers complete the word in Imm.
const (
	plain   = iota // Def, SrcA, SrcB and SrcC are Rd, Rn, Rm and Ra
	selects        // SrcA ? SrcB : SrcC, into whichever of them is tied
	moves          // Def or SrcA, 1<<Size bytes at Base (or the stack) plus Index or Disp
	swaps          // the ir.AtomicOp in Mode, at Base, with SrcA and the expected SrcB
	returns
)

// updated is the input that an instruction changes in place.
const updated = codegen.Guard

const (
	scratch, scratch2 word = 16, 17
	link, sp          word = 30, 31
	loopAlign              = 4 // words
)

func rd(r word) word { return r }
func rn(r word) word { return r << 5 }
func ra(r word) word { return r << 10 }
func rm(r word) word { return r << 16 }

// number is a register's field. An absent one adds nothing to the word.
func number(r codegen.Reg) word { return when(r != codegen.NoReg, word(r.Number())) }

// reference is an instruction that awaits the place of a label or of a constant.
type reference struct{ at, to int32 }

type emitter struct {
	words            []word
	labels           []int32
	jumps, constants []reference
	lines            []codegen.Line
	pool             codegen.Pool
	far              bool // some references may be beyond nearBytes
	boundary         int  // no instruction before this may merge with a later one
	frame            int32
	savesLink        bool
}

func (e *emitter) reset(far bool) {
	*e = emitter{words: e.words[:0], labels: e.labels[:0], jumps: e.jumps[:0], constants: e.constants[:0], pool: e.pool, far: far}
	e.pool.Reset()
}

func (e *emitter) put(words ...word) { e.words = append(e.words, words...) }

func (e *emitter) here() int32 { return int32(len(e.words)) }

// NewLabels implements codegen.Backend.
func (e *emitter) NewLabels(n int) codegen.Label {
	first := len(e.labels)
	e.labels = slices.Grow(e.labels, n)[:first+n]
	return codegen.Label(first)
}

// Bind implements codegen.Backend.
func (e *emitter) Bind(l codegen.Label, hot bool) {
	for hot && len(e.words)%loopAlign != 0 {
		e.put(nop)
	}
	e.labels[l], e.boundary = e.here(), len(e.words)
}

// Line implements codegen.Backend.
func (e *emitter) Line(pos ir.Pos) {
	if n := len(e.lines); n == 0 || e.lines[n-1].Pos != pos {
		e.lines, e.boundary = append(e.lines, codegen.Line{Offset: 4 * e.here(), Pos: pos}), len(e.words)
	}
}

// Prologue implements codegen.Backend.
func (e *emitter) Prologue(frame int32, calls bool) {
	e.frame, e.savesLink = frame, calls
	if calls {
		e.frame += codegen.FrameAlign
	}
	e.moveStack(-e.frame)
	if calls {
		e.access(store|3<<30, 3, link, sp, frame)
	}
}

func (e *emitter) epilogue(result codegen.Reg) {
	if result != codegen.NoReg && result != 0 {
		e.Copy(0, result, 8)
	}
	if e.savesLink {
		e.access(store|3<<30|loads, 3, link, sp, e.frame-codegen.FrameAlign)
	}
	e.moveStack(e.frame)
	e.put(ret)
}

func (e *emitter) moveStack(by int32) {
	if by != 0 {
		e.stackPlus(sp, by)
	}
}

func (e *emitter) stackPlus(to word, offset int32) {
	if w, ok := addConstant(int64(offset)); ok {
		e.put(w | is64 | rd(to) | rn(sp))
		return
	}
	e.loadInt(scratch, uint64(offset))
	e.put(addExtended | is64 | uxtx | rd(to) | rn(sp) | rm(scratch))
}

// Jump implements codegen.Backend.
func (e *emitter) Jump(to codegen.Label) { e.goTo(jump, to) }

func (e *emitter) goTo(w word, to codegen.Label) {
	e.jumps = append(e.jumps, reference{e.here(), int32(to)})
	e.put(w)
}

// Branch implements codegen.Backend.
func (e *emitter) Branch(in *codegen.Inst, holds bool, to codegen.Label) {
	w, negation := word(in.Imm), word(1)
	if r := in.Regs[codegen.SrcA]; r != codegen.NoReg {
		w, negation = w|number(r), cbz^cbnz
	}
	w ^= when(holds == e.far, negation)
	if e.far {
		e.put(w | nearOffset(2))
		w = jump
	}
	e.goTo(w, to)
}

func nearOffset(words int32) word { return word(words) & (1<<19 - 1) << 5 }

// Copy implements codegen.Backend.
func (e *emitter) Copy(to, from codegen.Reg, _ int) {
	w := orr | is64 | zeroN
	if to.Class() == codegen.Vector {
		w = vorr | full | rn(number(from))
	}
	e.put(w | rd(number(to)) | rm(number(from)))
}

// storeOf is the store of size bytes from a class of register.
func storeOf(c codegen.Class, size int) word {
	return store | when(c == codegen.Vector, ofVector) | when(size == 16, ofQuad) | word(log2(size)&3)<<30
}

// Store implements codegen.Backend.
func (e *emitter) Store(offset int32, from codegen.Reg, size int) {
	e.access(storeOf(from.Class(), size), log2(size), number(from), sp, offset)
}

// Load implements codegen.Backend.
func (e *emitter) Load(to codegen.Reg, from codegen.Home, size int) {
	switch c := from.Constant; {
	case c == nil:
		e.access(storeOf(to.Class(), size)|loads, log2(size), number(to), sp, from.Offset)
	case c.Frame:
		e.stackPlus(number(to), int32(c.Bits[0]))
	case c.Class == codegen.General:
		e.loadInt(number(to), c.Bits[0])
	default:
		e.loadVector(number(to), c)
	}
}

func (e *emitter) loadVector(to word, c *codegen.Constant) {
	if w, ok := vectorConstant(c.Bits[0]); ok && c.Bits[0] == c.Bits[1] {
		e.put(w | rd(to))
		return
	}
	e.constants = append(e.constants, reference{e.here(), e.pool.Offset(c, 16)})
	if e.far {
		e.put(adrp|rd(scratch), storeOf(codegen.Vector, 16)|loads|scaled|rd(to)|rn(scratch))
		e.boundary = len(e.words)
		return
	}
	e.put(ldrQuadNear | rd(to))
}

// loadInt starts from all zeros or all ones, whichever leaves fewer quarters to set.
func (e *emitter) loadInt(to word, n uint64) {
	k, quarters := ir.I64, word(4)
	if n>>32 == 0 {
		k, quarters = ir.I32, 2
	}
	zeros, ones := word(0), word(0)
	for i := range quarters {
		zeros += when(uint16(n>>(16*i)) == 0, 1)
		ones += when(uint16(n>>(16*i)) == 0xffff, 1)
	}
	if w, ok := logicalConstant(n, k); ok && max(zeros, ones) < quarters-1 {
		e.put(orr ^ logicalToImm | w | width(k) | zeroN | rd(to))
		return
	}
	w, background := movz, word(0)
	if ones > zeros {
		w, background = movn, 0xffff
	}
	for i := quarters - 1; i < quarters; i-- {
		if quarter := word(uint16(n >> (16 * i))); quarter != background || w != movk && i == 0 {
			e.put(w | width(k) | i<<21 | (quarter^when(w == movn, 0xffff))<<5 | rd(to))
			w = movk
		}
	}
}

// access loads or stores 1<<shift bytes at an offset from base.
func (e *emitter) access(w word, shift int, data, base word, offset int32) {
	w |= rn(base)
	switch units := offset >> shift; {
	case units<<shift == offset && units >= 0 && units < 1<<12:
		if w |= scaled; shift != 4 || !e.pair(w, data, units) {
			e.put(w | word(units)<<10 | rd(data))
		}
	case offset >= -256 && offset < 256:
		e.put(w | word(offset)&511<<12 | rd(data))
	default:
		e.loadInt(scratch, uint64(offset))
		e.put(w | byRegister | uxtx | rm(scratch) | rd(data))
	}
}

// pair merges a 16-byte access with the last instruction, if that is the same access 16 bytes lower.
func (e *emitter) pair(w, data word, units int32) bool {
	if len(e.words) <= e.boundary || units < 1 || units > 64 {
		return false
	}
	last := &e.words[len(e.words)-1]
	first := *last & 31
	if *last != w|word(units-1)<<10|first || first == data && w&loads != 0 {
		return false
	}
	*last = stpQuad | w&(loads|rn(31)) | word(units-1)<<15 | ra(data) | rd(first)
	return true
}

// Encode implements codegen.Backend.
func (e *emitter) Encode(in *codegen.Inst) {
	if in.Role == codegen.Call {
		e.goTo(bl, codegen.Label(in.Imm))
		return
	}
	w, d := word(in.Imm), number(in.Regs[codegen.Def])
	a, b, c := number(in.Regs[codegen.SrcA]), number(in.Regs[codegen.SrcB]), number(in.Regs[codegen.SrcC])
	base := number(in.Regs[codegen.Base]) | when(in.Use[codegen.Base] == 0, sp)
	switch in.Op {
	case plain:
		e.put(w | rd(d) | rn(a) | rm(b) | ra(c))
	case selects:
		switch d {
		case a:
			e.put(w | bsl | rd(d) | rn(b) | rm(c))
		case c:
			e.put(w | bit | rd(d) | rn(b) | rm(a))
		default:
			e.put(w | bif | rd(d) | rn(c) | rm(a))
		}
	case moves:
		if in.Use[codegen.Index] != 0 {
			e.put(w | byRegister | rd(d|a) | rn(base) | rm(number(in.Regs[codegen.Index])))
		} else {
			e.access(w, int(in.Size), d|a, base, in.Disp)
		}
	case swaps:
		e.atomic(ir.AtomicOp(in.Mode), w, d, base, a, b)
	case returns:
		e.epilogue(in.Regs[codegen.SrcA])
	}
}

var (
	atomicWords = [...]word{ir.AtomicAdd: add, ir.AtomicAnd: and, ir.AtomicOr: orr, ir.AtomicXor: eor}
	atomicKeeps = [...]condition{ir.AtomicMinS: le, ir.AtomicMinU: ls, ir.AtomicMaxS: ge, ir.AtomicMaxU: hs, ir.AtomicCmpXchg: ne}
)

// atomic is a loop of exclusive accesses, which it leaves early if memory is to keep its value.
func (e *emitter) atomic(op ir.AtomicOp, size, old, address, operand, expected word) {
	start, exclusive := e.here(), when(size == is64, 1<<30)|rn(address)
	e.put(ldaxr | exclusive | rd(old))
	switch {
	case int(op) < len(atomicWords):
		e.put(atomicWords[op] | size | rd(scratch) | rn(old) | rm(operand))
		operand = scratch
	case op != ir.AtomicXchg:
		if op != ir.AtomicCmpXchg {
			expected = operand
		}
		e.put(add|subtracts|setsFlags|size|zeroD|rn(old)|rm(expected), jumpIf|word(atomicKeeps[op])|nearOffset(3))
	}
	e.put(stlxr | exclusive | rm(scratch2) | rd(operand))
	e.put(cbnz | rd(scratch2) | nearOffset(start-e.here()))
}

// finish resolves the references, and puts the constants after the instructions.
func (e *emitter) finish(code *codegen.Code) {
	code.Text, code.Lines = 4*len(e.words), e.lines
	for len(e.words)%4 != 0 {
		e.put(0)
	}
	for _, r := range e.jumps {
		if w, distance := &e.words[r.at], e.labels[r.to]-r.at; *w == jump || *w == bl {
			*w |= word(distance) & (1<<26 - 1)
		} else {
			*w |= nearOffset(distance)
		}
	}
	for _, r := range e.constants {
		at := 4*e.here() + r.to
		if !e.far {
			e.words[r.at] |= nearOffset(at/4 - r.at)
			continue
		}
		pages := at>>12 - 4*r.at>>12
		e.words[r.at] |= word(pages&3)<<29 | nearOffset(pages>>2)
		e.words[r.at+1] |= word(at&0xfff/16) << 10
	}
	code.Bytes = make([]byte, 0, 4*len(e.words)+len(e.pool.Bytes))
	for _, w := range e.words {
		code.Bytes = binary.LittleEndian.AppendUint32(code.Bytes, uint32(w))
	}
	code.Bytes = append(code.Bytes, e.pool.Bytes...)
}
