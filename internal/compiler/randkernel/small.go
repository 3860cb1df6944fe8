package randkernel

import (
	"fmt"
	"strings"
)

// smallIntegers writes expressions whose values lie around the ends of the narrow types.
type smallIntegers struct{ picker }

func (r smallIntegers) typeName() string {
	return r.pick("char; uchar; short; ushort; char; uchar; int; uint; long; ulong")
}

func (r smallIntegers) expression(depth int) string {
	if depth == 0 {
		return r.pick("a; b; c; a; b; c; sum; j; 1; 3; -1; 127; 128; 255; -128; 256; 32767; -32768; 65535")
	}
	form := r.pick("(X + Y); (X - Y); (X * Y); (X & Y); (X | Y); (X ^ Y); (X << N); (X >> N); (X >> (j & 7)); (X << (Y & 7)); (X / (N + 1)); (X % (N + 1)); " +
		"(T)X; (T)X; (X & 255); abs((int)X); min((T)X, (T)Y); max((T)X, (T)Y); (X < Y ? X : Y + 1); (X <= Y ? X - N : Y); (X == Y); (X > Y ? 255 : X); clz((T)X)")
	return strings.NewReplacer("X", r.expression(depth-1), "Y", r.expression(r.IntN(depth)), "N", fmt.Sprint(r.IntN(17)), "T", r.typeName()).Replace(form)
}

// SmallIntegers makes a kernel of dense arithmetic on bytes and shorts, for the passes that choose widths.
func SmallIntegers(seed uint64) Case {
	const items = 64
	r := smallIntegers{newPicker(seed)}
	source := fmt.Sprintf(`kernel void k(global %s *out, global const uchar *in, int n) {
			int i = get_global_id(0);
			%s a = ((global const short *)in)[i], b = in[2 * 64 + i];
			%s c = (char)in[3 * 64 + i];
			int sum = 0;
			for (int j = 0; j < n; j++) {
				sum = %s;
				if (%s) b = %s; else out[64 + i] = sum;
			}
			out[i] = sum + b;
		}`, r.typeName(), r.typeName(), r.typeName(), r.expression(3), r.expression(2), r.expression(3))
	input := make([]byte, 4*items)
	for i := range input {
		input[i] = [...]byte{0, 1, 127, 128, 255, 255, byte(r.Uint32()), byte(r.Uint32())}[r.IntN(8)]
	}
	return Case{Source: source, Kernel: "k", Options: "-w", Global: []int{items}, Local: []int{items}, Args: []Arg{
		{Kind: Output, Data: make([]byte, 16*items)}, {Kind: Input, Data: input}, {Kind: Value, Data: []byte{4, 0, 0, 0}},
	}}
}
