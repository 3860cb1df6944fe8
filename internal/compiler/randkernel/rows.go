package randkernel

import (
	"fmt"
	"strings"
)

// rowLength is the elements that an item has in each buffer. A counter, less its bias, stays between 4 and 59.
const rowLength = 128

// rowLoops writes loops along rows.
type rowLoops struct {
	picker
	floats bool   // the elements
	place  string // of an element, given the buffer and the index in the row
}

// fill replaces each $name in a template by a new choice.
func (r rowLoops) fill(template string, depth int) string {
	before, after, found := strings.Cut(template, "$")
	if !found {
		return template
	}
	end := strings.IndexFunc(after+" ", func(c rune) bool { return c < 'a' || c > 'z' })
	return before + r.fill(r.part(after[:end], depth), depth-1) + r.fill(after[end:], depth)
}

func (r rowLoops) part(name string, depth int) string {
	switch name {
	case "low":
		return r.pick("8; 8; 9; (8 + n % 5); (8 + id % 4); (8 + (sum & 3)); 30")
	case "high":
		return r.pick("40; 55; 24; n; n; (n - id % 3); (8 + id); (8 + (sum & 31)); (n - 30)")
	case "step":
		return r.pick("1; 1; 1; 1; 2; 3; 4")
	case "index":
		return r.pick("AT; AT; AT; AT; AT; AT + 1; AT - 1; 2 * AT; 2 * AT + 1; 63 - AT; k; (AT + k) - k; (AT + (sum & 7)) * 2 - (sum & 7) - (sum & 7); (sum & 63)")
	case "in", "out":
		return fmt.Sprintf(r.place, name, "$index")
	case "value":
		if r.floats {
			return r.pick("($in > 1); ($in < 0); ($out > 9); AT")
		}
		return r.pick("(uint)$in; (uint)$in; (uint)$in; (uint)$out; (uint)$in * (uint)$in; AT")
	case "test":
		return r.pick("$value & 1; $value > 99; sum % 3 == 0; AT > $high; id & 2; n > 99")
	case "body":
		return strings.Repeat("$statement ", 1+r.IntN(3))
	}
	return r.statement(depth)
}

func (r rowLoops) statement(depth int) string {
	own := fmt.Sprintf(r.place, "out", "AT")
	simple := []string{
		"sum += $value;", "sum = sum * 3 ^ $value;", "sum = max(sum, (uint)($value));", "$out = $in;", "$out = (E)(sum & 1023);",
		"sum += " + own + " > 5; " + own + " = (E)($value & 255);",
	}
	compound := []string{
		"if ($test) { $statement }", "if ($test) { $statement } else { $statement }", "while (sum > 999) sum /= 7;",
		"for (int j = 0; j < n % 4 + id % 2; j++) { $statement }", r.pick("if ($test) break; if ($test) continue; atomic_add(sums, sum)") + ";",
	}
	if depth > 0 && r.IntN(2) == 0 {
		simple = compound
	}
	return simple[r.IntN(len(simple))]
}

// loop has a counter that may start anywhere in its type, and a second one, k.
func (r rowLoops) loop() string {
	counter, bias, _ := strings.Cut(r.pick("int 0; int 0; uint 0; long 0; ulong 0; uchar 0; short 0; char -128; uchar 190; int -30; int INT_MAX - 64; int INT_MIN; "+
		"uint UINT_MAX - 64; uint INT_MAX - 30; long LONG_MIN; ulong LONG_MAX - 30; int row; int row; uint row; long row; ulong row"), " ")
	heads := []string{
		"T i = B + $low; i < (T)(B + $high); i++", "T i = B + $low; i < (T)(B + $high); i++", "T i = B + $low; i < (T)(B + $high); i += $step",
		"T i = B + $low; i <= (T)(B + $high); i += $step", "T i = B + $low; i + 2 < (T)(B + $high); i += $step",
		"T i = B + $low; i < (T)(B + $high) && i < (T)(B + $high); i++", "T i = B + 7; i != (T)(B + $high); i++",
		"T i = B + $high; i > (T)(B + $low); i -= $step", "T i = B + $high; i >= (T)(B + $low); i -= $step", "T i = B + $high; i-- > (T)(B + $low); (void)0",
	}
	loop := r.fill("for ("+heads[r.IntN(len(heads))]+", k++) { $body }", 4)
	// The ends may depend on the sum as it was before the loop.
	head, body, _ := strings.Cut(loop, "{")
	return fmt.Sprintf("{ typedef %s T; const T B = %s; uint before = sum; int k = 0;\n%s{%s\nsum += k; }\n", counter, bias, strings.ReplaceAll(head, "sum", "before"), body)
}

// Rows makes a kernel whose items each walk along rows of their own, for the passes that count, unroll and stage such loops.
func Rows(seed uint64) Case {
	const items = 43
	r := rowLoops{picker: newPicker(seed)}
	element := r.pick("uchar; char; short; ushort; int; uint; ulong; float; half")
	r.floats, r.place = element == "float" || element == "half", r.pick("(%s + row)[%s]; %s[row + %s]; %s[(size_t)row + (%s)]")
	source := fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		#define AT ((%s)(i - B))
		typedef %s E;
		kernel void k(global E *out, global uint *sums, %s E *in, int n) {
			int id = get_global_id(0), row = id * %d;
			uint sum = id;
			%s %s sums[1 + id] = sum;
		}`, r.pick("int; int; uint; long"), element, r.pick("global const; global const; constant"), rowLength, r.loop(), r.loop())
	input := make([]byte, 8*rowLength*items)
	for i := range input {
		if input[i] = byte(r.Uint32()); r.floats {
			input[i] &^= 0x20 // no NaN
		}
	}
	return Case{Source: source, Kernel: "k", Options: "-w", Global: []int{items}, Local: []int{items}, Args: []Arg{
		{Kind: Output, Data: make([]byte, len(input))}, {Kind: Output, Data: make([]byte, 4+4*items)},
		{Kind: Input, Data: input}, {Kind: Value, Data: []byte{byte(37 + r.IntN(16)), 0, 0, 0}},
	}}
}
