// Package printf turns the records that kernels leave in an abi.PrintBuffer into text.
//
// It follows C's printf, with OpenCL's vector specifier. Where C leaves the result
// undefined it still prints something sensible: an argument of the wrong class is
// converted, and a conversion that is malformed or has no argument is copied as it is.
package printf

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
)

const word = 8

// Format writes the text of each record to w, and returns w's first error.
// readString gives the string at an address in the program's variables.
func Format(records []byte, readString func(address uint64) (string, bool), w io.Writer) error {
	p := printer{out: bufio.NewWriter(w), readString: readString}
	for len(records) >= 2*word {
		size := binary.LittleEndian.Uint64(records)
		if size == 0 {
			// The call that claimed this space was stopped, or its record did not fit.
			records = records[word:]
			continue
		}
		if size < 2*word || size > uint64(len(records)) {
			break
		}
		if format, ok := readString(binary.LittleEndian.Uint64(records[word:])); ok {
			p.args = records[2*word : size]
			p.print(format)
		}
		records = records[size:]
	}
	return p.out.Flush()
}

type printer struct {
	out        *bufio.Writer
	readString func(uint64) (string, bool)
	args       []byte // those that the record has left
}

// write leaves an error for Flush, which returns the first.
func (p *printer) write(text string) { _, _ = p.out.WriteString(text) }

// argument is a scalar or a vector, with a word for each lane.
type argument struct {
	abi.PrintArg
	words []byte
}

func (a argument) bits(lane int) uint64 { return binary.LittleEndian.Uint64(a.words[lane*word:]) }

func (a argument) integer(lane int) uint64 {
	if a.Class == abi.Float {
		return uint64(int64(a.float(lane)))
	}
	return a.bits(lane)
}

func (a argument) float(lane int) float64 {
	switch a.Class {
	case abi.Float:
		return math.Float64frombits(a.bits(lane))
	case abi.Signed:
		return float64(int64(a.bits(lane)))
	}
	return float64(a.bits(lane))
}

func (p *printer) next() (a argument, ok bool) {
	if len(p.args) < word {
		return a, false
	}
	a.Class, a.Size, a.Lanes = abi.Scalar(p.args[0]), p.args[1], max(p.args[2], 1)
	end := word * (1 + int(a.Lanes))
	if len(p.args) < end {
		return a, false
	}
	a.words, p.args = p.args[word:end], p.args[end:]
	return a, true
}

func (p *printer) print(format string) {
	for {
		plain, rest, found := strings.Cut(format, "%")
		p.write(plain)
		if !found {
			return
		}
		s, after, ok := p.parse(rest)
		if !ok || !p.convert(s) {
			p.write(format[len(plain) : len(format)-len(after)])
		}
		format = after
	}
}

// convert prints the next argument, and reports whether there was one.
func (p *printer) convert(s spec) bool {
	if s.verb == '%' {
		p.write("%")
		return true
	}
	a, ok := p.next()
	if !ok {
		return false
	}
	if s.size == 0 {
		s.size = 4
		if a.Lanes > 1 {
			s.size = int(min(a.Size, word))
		}
	}
	for lane := range min(s.lanes, int(a.Lanes)) {
		if lane > 0 {
			p.write(",")
		}
		p.pad(s, p.field(s, a, lane))
	}
	return true
}

func (p *printer) field(s spec, a argument, lane int) field {
	switch s.verb {
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return s.integer(a.integer(lane))
	case 'c':
		return field{text: string([]byte{byte(a.integer(lane))})}
	case 'p':
		return field{prefix: "0x", text: strconv.FormatUint(a.bits(lane), 16)}
	case 's':
		text, ok := p.readString(a.bits(lane))
		if !ok {
			text = "(null)"
		}
		if s.precision != absent {
			text = text[:min(len(text), s.precision)]
		}
		return field{text: text}
	}
	return s.float(a.float(lane))
}

func (p *printer) pad(s spec, f field) {
	gap := max(s.width-len(f.prefix)-len(f.text), 0)
	switch {
	case s.has('-'):
		f.text += strings.Repeat(" ", gap)
	case s.has('0') && f.takesZeros:
		f.prefix += strings.Repeat("0", gap)
	default:
		p.write(strings.Repeat(" ", gap))
	}
	p.write(f.prefix)
	p.write(f.text)
}
