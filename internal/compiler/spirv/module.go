// Package spirv reads SPIR-V modules for OpenCL's kernel environment.
//
// A module becomes a translation unit of package ast, as OpenCL C does. So the
// two share the linker, the lowering to IR and the built-in library, and a
// program may be linked from both. The reader checks all that later stages rely
// on: types, dominance and sizes. It does not insist on the rules that only
// make other consumers' work easier, such as the order of blocks.
package spirv

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

const (
	magic       = "\x03\x02\x23\x07"
	headerWords = 5
	// MaxBytes bounds the size of a module.
	MaxBytes = 64 << 20
	// NewestMinor is the newest version that is read: 1.6.
	NewestMinor = 6
)

// Module is SPIR-V that has been cut into instructions. It is immutable.
type Module struct {
	words       []uint32
	starts      []int32          // of each instruction, in words
	definitions map[uint32]int32 // the number of the instruction that defines each id
	constants   map[uint32][]int32
}

// Error is a fault in a module.
type Error struct {
	Offset      int    // in bytes, as "spirv-dis --offsets" shows it
	Instruction string // empty in the header
	Message     string
}

func (e *Error) Error() string {
	return fmt.Sprintf("at byte %#x, in %s: %s", e.Offset, cmp.Or(e.Instruction, "the header"), e.Message)
}

// catch turns a panic with an *Error, which is how reading ends early, into a result.
func catch(err *error) {
	fault := recover()
	if e, ours := fault.(*Error); ours {
		*err = e
	} else if fault != nil {
		panic(fault)
	}
}

// Is reports whether data begins as a module does.
func Is(data string) bool { return strings.HasPrefix(data, magic) }

// Parse checks a module's header, and that whole instructions follow it.
func Parse(data string) (_ *Module, err error) {
	defer catch(&err)
	switch {
	case !Is(data):
		return nil, &Error{Message: "this is not little-endian SPIR-V"}
	case len(data) > MaxBytes:
		return nil, &Error{Message: fmt.Sprintf("the module is larger than %d MiB", MaxBytes>>20)}
	case len(data) < 4*headerWords || len(data)%4 != 0:
		return nil, &Error{Message: fmt.Sprintf("%d bytes are not a header and whole words", len(data))}
	}
	m := &Module{words: make([]uint32, len(data)/4), definitions: map[uint32]int32{}}
	for i := range m.words {
		m.words[i] = binary.LittleEndian.Uint32([]byte(data[4*i : 4*i+4]))
	}
	if major, minor := m.words[1]>>16, m.words[1]>>8&0xff; major != 1 || minor > NewestMinor {
		return nil, &Error{Offset: 4, Message: fmt.Sprintf("SPIR-V %d.%d is not supported; versions 1.0 to 1.%d are", major, minor, NewestMinor)}
	}
	for at := headerWords; at < len(m.words); at += int(m.words[at] >> 16) {
		m.starts = append(m.starts, int32(at))
		if in := m.decode(len(m.starts) - 1); in.hasResult {
			m.addDefinition(&in)
		}
	}
	m.findConstants()
	return m, nil
}

func (m *Module) addDefinition(in *instruction) {
	if bound := m.words[3]; in.id == 0 || in.id >= bound {
		in.fail("its result %%%d is not between 0 and the bound %d", in.id, bound)
	}
	if _, ok := m.definitions[in.id]; ok {
		in.fail("%%%d is defined twice", in.id)
	}
	m.definitions[in.id] = int32(in.number)
}

type (
	opcode uint16
	class  uint8 // the chapter of the specification that an instruction is in
)

// form is what the grammar says of an opcode.
type form struct {
	op                 opcode
	class              class
	hasType, hasResult bool
	name               string
}

func formOf(op opcode) form {
	i, ok := slices.BinarySearchFunc(forms[:], op, func(f form, op opcode) int { return int(f.op) - int(op) })
	if !ok {
		return form{op: op}
	}
	return forms[i]
}

// instruction is an instruction whose operands are being read.
type instruction struct {
	form
	number, offset int
	typeID, id     uint32
	rest           []uint32
}

// decode reads an instruction as far as its result.
func (m *Module) decode(number int) instruction {
	at := int(m.starts[number])
	in := instruction{form: formOf(opcode(m.words[at])), number: number, offset: 4 * at}
	length := int(m.words[at] >> 16)
	if length == 0 || length > len(m.words)-at {
		in.fail("it claims %d words, where the module has %d left", length, len(m.words)-at)
	}
	if in.rest = m.words[at+1 : at+length]; in.hasType {
		in.typeID = in.word()
	}
	if in.hasResult {
		in.id = in.word()
	}
	return in
}

func (in *instruction) fail(format string, args ...any) {
	panic(&Error{in.offset, cmp.Or(in.name, fmt.Sprint("opcode ", in.op)), fmt.Sprintf(format, args...)})
}

func (in *instruction) unsupported() { in.fail("the instruction is not supported here") }

func (in *instruction) more() bool { return len(in.rest) > 0 }

func (in *instruction) word() uint32 {
	if !in.more() {
		in.fail("an operand is missing")
	}
	w := in.rest[0]
	in.rest = in.rest[1:]
	return w
}

// literal reads a number of so many bytes.
func (in *instruction) literal(size int) uint64 {
	bits := uint64(in.word())
	if size > 4 {
		return bits | uint64(in.word())<<32
	}
	return bits & (1<<(8*size) - 1)
}

func (in *instruction) text() string {
	var text []byte
	for {
		text = binary.LittleEndian.AppendUint32(text, in.word())
		if end := slices.Index(text[len(text)-4:], 0); end >= 0 {
			return string(text[:len(text)-4+end])
		}
	}
}
