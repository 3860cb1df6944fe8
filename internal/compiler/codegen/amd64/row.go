package amd64

// This file defines the rows of the instruction table; table.go fills it.

import (
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
)

// op is an index into rows.
type op = uint16

type flags uint32

const (
	p66 flags = 1 + iota // the mandatory prefix, numbered as VEX numbers it
	pF3
	pF2
	prefixBits flags = 3
)

const (
	vex flags = 4 << iota // with neither vex nor evex, the encoding is the legacy one
	evex
	w1         // W is set
	evexW1     // W is set in EVEX alone
	l1         // VEX.L is set
	masked     // EVEX takes a mask
	spreads    // EVEX takes one element of memory for all lanes
	commutes   // in its two sources
	inPlace    // the first operand is both read and written
	regOnly    // the r/m operand is a register
	memOnly    // the r/m operand is memory
	wide       // there is no 16-byte form
	widest     // there is only a 64-byte form
	locked     // it has the lock prefix
	shortImm   // opcode+2 takes a one-byte immediate
	plusCond   // the condition in the immediate is added to the opcode
	keepsFlags // set on the common general instructions that do

	digitShift = 24

	both = vex | evex
	bcst = masked | spreads
)

// digit is an extension of the opcode in the reg field.
func digit(n flags) flags { return n << digitShift }

// operand describes what may stand in one place of an instruction.
type operand struct {
	class codegen.Class
	bytes uint8 // of its memory form; or 0, if that is the instruction's size >> shift
	shift uint8
	widen bool // a narrow general operand whose register form has 32 bits
	vsib  bool // memory with a vector of indices, as wide as shift says
}

func (o operand) size(of uint8) int {
	if o.bytes != 0 {
		return int(o.bytes)
	}
	return int(of >> o.shift)
}

// shape lists an instruction's operands in Intel order, and says which field encodes each.
type shape struct {
	operands          [4]operand
	count             int8
	reg, vvvv, rm, is int8 // indices into operands, or -1
	immBytes          uint8
	sized             bool // W is set by an instruction size of 8
}

// parse reads operands separated by spaces. Each is a field (r: reg, v: vvvv,
// m: r/m, s: the top of the immediate; or i: an immediate), a kind, and
// optionally a fixed size in bytes. The kinds are r and e for general registers;
// k for masks; x, h, q and o for all, half, a quarter and an eighth of a
// vector; and X and H for memory indexed by all or half of one.
func parse(text string) *shape {
	s := &shape{reg: -1, vvvv: -1, rm: -1, is: -1}
	for word := range strings.SplitSeq(text, " ") {
		if word == "" {
			break
		}
		if word[0] == 'i' {
			s.immBytes = word[1] - '0'
			continue
		}
		*[]*int8{&s.reg, &s.vvvv, &s.rm, &s.is}[strings.IndexByte("rvms", word[0])] = s.count
		o := operand{class: codegen.Vector}
		if len(word) > 2 {
			n, _ := strconv.Atoi(word[2:])
			o.bytes = uint8(n)
		}
		switch kind := word[1]; kind {
		case 'r', 'e':
			o.class, o.widen = codegen.General, kind == 'e'
			s.sized = s.sized || o.bytes == 0
		case 'k':
			o.class = codegen.Mask
		case 'X', 'H':
			o.vsib, o.shift = true, uint8(strings.IndexByte("XH", kind))
		default:
			o.shift = uint8(strings.IndexByte("xhqo", kind))
		}
		s.operands[s.count] = o
		s.count++
	}
	return s
}

// style says how an allocated codegen.Inst becomes a row's operands.
type style uint8

const (
	direct   style = iota // the result, if any, and then the sources
	adds                  // add if the result overwrites a source, and otherwise lea
	compares              // test, for a register and zero; and either source may be memory
	moves                 // cmov
	sets                  // setcc, then zero extension
	fuses                 // the FMA form that overwrites the right source
	ternary               // vpternlog, with its table permuted likewise
	divides               // through rax and rdx; Imm is the one with the result
	swaps                 // cmpxchg, through rax
	gathers               // with a copy of the mask, which they destroy
	scatters
	returns
)

// row is one instruction.
type row struct {
	*shape
	// name may give the VEX and EVEX names as "a|b". A "*" stands for the condition in the immediate.
	name   string
	flags  flags
	space  uint8 // the opcode map: 0 for none, then 0F, 0F38 and 0F3A
	opcode uint8
	style  style
}

func (r *row) has(f flags) bool { return r.flags&f != 0 }

// element is the size of what a broadcast or a gather reads.
func (r *row) element() int {
	if r.has(w1 | evexW1) {
		return 8
	}
	return 4
}

// rows is the table. Row 0 is no instruction.
var rows = append(make([]row, 0, 512), row{shape: &shape{}})

// def adds a row. The opcode's upper byte is its map: 0x0F, 0x38 or 0x3A.
func def(name string, s *shape, f flags, opcode uint16) op {
	space := strings.IndexByte("\x00\x0F\x38\x3A", byte(opcode>>8))
	rows = append(rows, row{shape: s, name: name, flags: f, space: uint8(space), opcode: uint8(opcode)})
	return op(len(rows) - 1)
}

func styled(s style, o op) op {
	rows[o].style = s
	return o
}

// bySize has an instruction for lanes of 1, 2, 4 and 8 bytes.
type bySize [4]op

// ints defines a family of integer vector instructions. A zero opcode leaves a gap.
// The one for 8-byte lanes exists with the encodings in quad.
func ints(stem string, s *shape, f, quad flags, opcodes ...uint16) (family bySize) {
	for i, opcode := range opcodes {
		if own := [...]flags{f | masked, f | masked, f | bcst, f&^both | quad | bcst | evexW1}[i]; opcode != 0 {
			family[i] = def(stem+"bwdq"[i:i+1], s, own|p66, opcode)
		}
	}
	return family
}

// byFloat has an instruction for vectors of F32 and F64, and then for scalars.
type byFloat [4]op

// floats defines a family whose members differ in prefix. Unary or not, scalar forms have three operands.
func floats(stem string, s *shape, f flags, opcode uint16) byFloat {
	return byFloat{
		def(stem+"ps", s, both|bcst|f, opcode), def(stem+"pd", s, both|bcst|p66|evexW1|f, opcode),
		def(stem+"ss", xxs, both|pF3|f, opcode), def(stem+"sd", xxd, both|pF2|evexW1|f, opcode),
	}
}

// fused defines the forms 132, 213 and 231 of an FMA, each fusedStep rows after the last.
func fused(stem string, opcode uint16) (first byFloat) {
	const f = both | p66 | inPlace
	for i, form := range [...]string{"132", "213", "231"} {
		name, code := stem+form, opcode+uint16(i)*0x10
		family := byFloat{
			def(name+"ps", xxx, f|bcst, code), def(name+"pd", xxx, f|bcst|w1, code),
			def(name+"ss", xxs, f, code+1), def(name+"sd", xxd, f|w1, code+1),
		}
		if i == 0 {
			first = family
		}
	}
	for _, o := range first {
		styled(fuses, o)
	}
	return first
}

const fusedStep = op(len(byFloat{}))

// masks defines an operation on masks of 8, 16, 32 and 64 lanes.
func masks(stem string, s *shape, f flags, opcode uint16) (family bySize) {
	for i, own := range [...]flags{p66, 0, p66 | w1, w1} {
		family[i] = def(stem+"bwdq"[i:i+1], s, vex|regOnly|f|own, opcode)
	}
	return family
}

// alu is a general instruction with a register or memory source, and with an immediate.
type alu struct{ reg, imm op }

func arithmetic(name string, n uint16, f flags) alu {
	return alu{def(name, rr, f, n<<3|3), def(name, ri, f&^commutes|shortImm|digit(flags(n)), 0x81)}
}
