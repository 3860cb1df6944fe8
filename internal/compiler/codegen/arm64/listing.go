package arm64

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
)

// list disassembles finished code: its instructions, and then its constants.
func list(code *codegen.Code, files []string) string {
	var out strings.Builder
	lines := code.Lines
	for at := 0; at < code.Text; at += 4 {
		for ; len(lines) > 0 && int(lines[0].Offset) == at; lines = lines[1:] {
			if pos := lines[0].Pos; pos.File() < len(files) {
				fmt.Fprintf(&out, "        ; %s:%d\n", files[pos.File()], pos.Line())
			}
		}
		text := fmt.Sprintf(".byte %x", code.Bytes[at:at+4])
		if dot, ok := spellDot(word(binary.LittleEndian.Uint32(code.Bytes[at:]))); ok {
			text = dot
		} else if in, err := arm64asm.Decode(code.Bytes[at:]); err == nil {
			text = strings.TrimSpace(arm64asm.GNUSyntax(in))
		}
		fmt.Fprintf(&out, "%6x  %s\n", at, text)
	}
	for at := (code.Text + 15) &^ 15; at < len(code.Bytes); at += 16 {
		fmt.Fprintf(&out, "%6x  .byte %x\n", at, code.Bytes[at:at+16])
	}
	return out.String()
}
