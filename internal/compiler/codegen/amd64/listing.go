package amd64

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

var (
	conditionNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}
	predicateNames = [...]string{isEqual: "eq", isLess: "lt", isLessOrEqual: "le", isNotEqual: "neq", 5: "nlt", 6: "nle", 9: "nge", 10: "ngt", 13: "ge", 14: "gt"}
	sizeNames      = [...]string{"byte", "word", "dword", "qword", "xmmword", "ymmword", "zmmword"}
	generalNames   = [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}
)

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

func regName(r reg, size int) string {
	n := r.Number()
	switch {
	case r.Class() == codegen.Mask:
		return fmt.Sprint("k", n)
	case r.Class() == codegen.Vector:
		return fmt.Sprintf("%cmm%d", "xyz"[size/32], n)
	case n >= len(generalNames):
		return fmt.Sprintf("r%d%s", n, [...]string{"b", "w", "d", ""}[log2(size)])
	case size == 1:
		return strings.TrimSuffix(generalNames[n], "x") + "l"
	}
	return [...]string{1: "", "e", "r"}[log2(size)] + generalNames[n]
}

func (in *instruction) memoryText(r *row) string {
	var terms []string
	if in.base == rip {
		terms = append(terms, "pool")
	} else if in.base != noReg {
		terms = append(terms, regName(in.base, 8))
	}
	if in.index != noReg {
		size := 8
		if o := r.operands[r.rm]; o.vsib {
			size = o.size(in.size)
		}
		terms = append(terms, fmt.Sprintf("%s*%d", regName(in.index, size), in.scale))
	}
	text := strings.Join(terms, "+")
	if in.disp != 0 {
		text += fmt.Sprintf("%+#x", in.disp)
	}
	switch {
	case r.name == "lea":
		return "[" + text + "]"
	case in.broadcast:
		return sizeNames[log2(r.element())] + " bcst [" + text + "]"
	}
	return sizeNames[log2(in.memorySize(r))] + " ptr [" + text + "]"
}

// String gives the instruction in Intel syntax.
func (in *instruction) String() string {
	r := &rows[in.op]
	name, evexName, differ := strings.Cut(r.name, "|")
	if n, vvvv, _, b := in.fields(r); differ && in.needsEVEX(r, n|vvvv|b) {
		name = evexName
	}
	var operands []string
	for i, o := range r.operands[:r.count] {
		switch {
		case in.regs[i] == memory:
			operands = append(operands, in.memoryText(r))
		case o.widen:
			operands = append(operands, regName(in.regs[i], 4))
		default:
			operands = append(operands, regName(in.regs[i], o.size(in.size)))
		}
	}
	if in.mask != 0 {
		operands[0] += fmt.Sprintf("{k%d}", in.mask)
	}
	if in.zeroing {
		operands[0] += "{z}"
	}
	switch {
	case r.has(plusCond):
		name = strings.Replace(name, "*", conditionNames[in.imm], 1)
	case strings.Contains(name, "*"):
		name = strings.Replace(name, "*", predicateNames[in.imm], 1)
	case r.immBytes == 4:
		operands = append(operands, fmt.Sprintf("%#x", in.imm))
	case r.immBytes != 0:
		operands = append(operands, fmt.Sprintf("%#x", in.imm&(1<<(8*r.immBytes)-1)))
	}
	return strings.TrimSpace(name + " " + strings.Join(operands, ", "))
}

// print lists finished code: its instructions, and then the pool.
func (a *assembler) print(m *ir.Module) string {
	var out strings.Builder
	targeted := make([]bool, len(a.labels))
	for _, k := range a.marks {
		if k.kind == jumpMark {
			targeted[k.arg] = true
		}
	}
	label := func(l int32) string {
		if int(l) < len(m.Funcs) {
			return m.Funcs[l].Name
		}
		return fmt.Sprint(".L", l)
	}
	for _, k := range a.marks {
		switch k.kind {
		case labelMark:
			if targeted[k.arg] || int(k.arg) < len(m.Funcs) {
				fmt.Fprintf(&out, "%s:\n", label(k.arg))
			}
		case lineMark:
			pos, file := ir.Pos(k.arg), ""
			if pos.File() < len(m.Files) {
				file = m.Files[pos.File()]
			}
			fmt.Fprintf(&out, "        ; %s:%d\n", file, pos.Line())
		case textMark:
			fmt.Fprintf(&out, "%6x  %s\n", k.final, a.text[k.arg])
		case jumpMark:
			name := "call"
			if k.cond == always {
				name = "jmp"
			} else if k.cond < always {
				name = "j" + conditionNames[k.cond]
			}
			fmt.Fprintf(&out, "%6x  %s %s\n", k.final, name, label(k.arg))
		}
	}
	for at := 0; at < len(a.pool.Bytes); at += 32 {
		fmt.Fprintf(&out, "pool+%#x: %x\n", at, a.pool.Bytes[at:at+32])
	}
	return out.String()
}
