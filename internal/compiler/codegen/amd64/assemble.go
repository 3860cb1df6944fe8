package amd64

// The assembler keeps instructions as bytes, and beside them a list of marks for
// all that depends on the final layout. Jumps start long and alignment at its
// worst; every jump that is short even so can only come nearer as others shrink.

import (
	"encoding/binary"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// condition is a test of the flags, numbered as the processor does. The low bit negates it.
type condition uint8

const (
	below condition = 2 + iota
	aboveOrEqual
	equal
	notEqual
	belowOrEqual
	above
	negative
	notNegative
	parity
	_
	less
	greaterOrEqual
	lessOrEqual
	greater

	always
	calling
)

const (
	loopAlign    = 32
	shrinkRounds = 2
)

type markKind uint8

const (
	labelMark markKind = iota
	alignMark
	jumpMark
	poolMark // at a displacement
	lineMark
	textMark // at an instruction of the listing
)

type mark struct {
	at, final int32 // its offset in body, and in the finished code
	arg       int32 // a label, a position or an index into text
	kind      markKind
	cond      condition
	size      uint8
}

type assembler struct {
	body    []byte
	marks   []mark
	labels  []int32
	pool    codegen.Pool
	pos     ir.Pos
	listing bool
	text    []string
}

func (a *assembler) reset(listing bool) {
	a.body, a.marks, a.labels, a.pos, a.listing, a.text = a.body[:0], a.marks[:0], a.labels[:0], 0, listing, nil
	a.pool.Reset()
}

func (a *assembler) mark(m mark) {
	m.at = int32(len(a.body))
	a.marks = append(a.marks, m)
}

func (a *assembler) note(text string) {
	a.mark(mark{kind: textMark, arg: int32(len(a.text))})
	a.text = append(a.text, text)
}

func (a *assembler) put(in *instruction) {
	if a.listing {
		a.note(in.String())
	}
	var poolRef int
	if a.body, poolRef = encode(a.body, in); poolRef != 0 {
		a.marks = append(a.marks, mark{kind: poolMark, at: int32(poolRef)})
	}
}

// NewLabels implements codegen.Backend.
func (a *assembler) NewLabels(n int) codegen.Label {
	a.labels = append(a.labels, make([]int32, n)...)
	return codegen.Label(len(a.labels) - n)
}

// Bind implements codegen.Backend.
func (a *assembler) Bind(l codegen.Label, hot bool) {
	if hot {
		a.mark(mark{kind: alignMark, size: loopAlign - 1})
	}
	a.mark(mark{kind: labelMark, arg: int32(l)})
}

// Line implements codegen.Backend.
func (a *assembler) Line(pos ir.Pos) {
	if pos != a.pos {
		a.pos = pos
		a.mark(mark{kind: lineMark, arg: int32(pos)})
	}
}

// Jump implements codegen.Backend.
func (a *assembler) Jump(to codegen.Label) { a.jumpIf(always, to) }

// Branch implements codegen.Backend.
func (a *assembler) Branch(in *codegen.Inst, when bool, to codegen.Label) {
	a.jumpIf(condition(in.Imm)^condition(bit(!when)), to)
}

func (a *assembler) jumpIf(c condition, to codegen.Label) {
	a.mark(mark{kind: jumpMark, arg: int32(to), cond: c, size: 5 + bit(c < always)})
}

// place gives every mark its offset, and returns the size of the code.
func (a *assembler) place(exactly bool) int32 {
	added := int32(0)
	for i := range a.marks {
		m := &a.marks[i]
		m.final = m.at + added
		if m.kind == labelMark {
			a.labels[m.arg] = m.final
		} else if m.kind == alignMark && exactly {
			m.size = uint8(-m.final & (loopAlign - 1))
		}
		added += int32(m.size)
	}
	return int32(len(a.body)) + added
}

func (a *assembler) finish(code *codegen.Code) {
	for range shrinkRounds {
		a.place(false)
		for i := range a.marks {
			if m := &a.marks[i]; m.kind == jumpMark && m.cond != calling && fitsInt8(a.labels[m.arg]-m.final-2) {
				m.size = 2
			}
		}
	}
	code.Text = int(a.place(true))
	poolAt := abi.RoundUp(code.Text, codegen.FrameAlign)
	out := make([]byte, 0, poolAt+len(a.pool.Bytes))
	copied := int32(0)
	for _, m := range a.marks {
		if m.kind == poolMark {
			field := a.body[m.at:]
			binary.LittleEndian.PutUint32(field, binary.LittleEndian.Uint32(field)+uint32(poolAt)-uint32(m.final))
		}
		out, copied = append(out, a.body[copied:m.at]...), m.at
		switch m.kind {
		case alignMark:
			out = appendNops(out, int(m.size))
		case jumpMark:
			out = appendJump(out, m, a.labels[m.arg]-m.final-int32(m.size))
		case lineMark:
			code.Lines = append(code.Lines, codegen.Line{Offset: m.final, Pos: ir.Pos(m.arg)})
		}
	}
	out = append(out, a.body[copied:]...)
	for len(out) < poolAt {
		out = append(out, 0xCC)
	}
	code.Bytes = append(out, a.pool.Bytes...)
}

func appendJump(out []byte, m mark, distance int32) []byte {
	switch {
	case m.size == 2 && m.cond == always:
		return append(out, 0xEB, uint8(distance))
	case m.size == 2:
		return append(out, 0x70+uint8(m.cond), uint8(distance))
	case m.cond == always:
		out = append(out, 0xE9)
	case m.cond == calling:
		out = append(out, 0xE8)
	default:
		out = append(out, 0x0F, 0x80+uint8(m.cond))
	}
	return binary.LittleEndian.AppendUint32(out, uint32(distance))
}

var nops = [...]string{
	1: "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
	"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00", "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func appendNops(out []byte, n int) []byte {
	for n > 0 {
		nop := nops[min(n, len(nops)-1)]
		out, n = append(out, nop...), n-len(nop)
	}
	return out
}
