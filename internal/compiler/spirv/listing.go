package spirv

import (
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
)

// A module's source text, for diagnostics, is a listing of its opcodes. So the line
// of an instruction is that in "spirv-dis --no-header", unless an OpLine gives another.

// list makes the listing.
func (r *reader) list(name string) {
	var text strings.Builder
	text.WriteByte('\n') // so that a line comes before each, for Rename
	r.lines = make([]int32, len(r.m.starts))
	for number, at := range r.m.starts {
		r.lines[number] = int32(text.Len())
		text.WriteString(formOf(opcode(r.m.words[at])).name + "\n")
	}
	files := r.unit.Files
	r.start = files.Add(name, text.String(), 0).Base
	files.Rename(r.start, name, 1)

	texts, located := map[uint32]string{}, int32(0)
	for r.number = -1; r.next(); {
		own := r.lines[r.number]
		switch r.op {
		case opString:
			texts[r.id] = r.text()
		case opLine:
			located = own
			file := texts[r.word()]
			files.Rename(r.start+source.Pos(own)-1, file, int(r.word()))
		case opNoLine, opLabel, opFunctionEnd:
			if located != 0 {
				files.Rename(r.start+source.Pos(own)-1, name, r.number+1)
			}
			located = 0
		}
		if located != 0 {
			r.lines[r.number] = located
		}
	}
}

// position is where the current instruction is.
func (r *reader) position() source.Pos { return r.start + source.Pos(r.lines[r.number]) }

// shortText reads a name that is only ever shown, and cuts it short because it may be copied often.
func (r *reader) shortText() string {
	const longest = 1024
	text := r.text()
	return text[:min(len(text), longest)]
}

// debug reads the names of ids, and the strings in which LLVM's translator keeps what SPIR-V cannot say of a kernel's arguments.
func (r *reader) debug() {
	switch r.op {
	case opName:
		id := r.word()
		r.names[id] = r.shortText()
	case opString:
		text := r.text()
		if end := strings.LastIndexByte(text, '.'); end > 0 && strings.HasPrefix(text, argumentTypes) {
			r.argumentText[text[:end]] = text[end+1:]
		}
	}
}
