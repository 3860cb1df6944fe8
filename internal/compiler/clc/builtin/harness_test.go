package builtin_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// program is built source with one kernel.
type program struct {
	t *testing.T
	*engine.Program
}

func build(t *testing.T, format string, args ...any) program {
	t.Helper()
	source, log, err := compiler.Build(compiler.Source{Text: fmt.Sprintf(format, args...)}, "-cl-std=CL3.0")
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	p, err := engine.Load(source, engine.Options{Target: target.Available()[0]})
	if err != nil {
		t.Fatal(err)
	}
	return program{t, p}
}

// image is an image argument; run sets its address.
type image struct {
	abi.Image
	pixels []byte
}

// run launches the kernel over a range of one dimension.
func (p program) run(items int, args ...any) {
	p.t.Helper()
	p.launch(&abi.Launch{Dims: 1, Global: [3]uint64{uint64(items), 1, 1}}, args...)
}

// launch runs the kernel. A slice is a buffer, and anything else but an image is passed by value.
func (p program) launch(l *abi.Launch, args ...any) {
	p.t.Helper()
	k := p.Kernel(0)
	block := p.allocate(k.ArgBytes + abi.Alignment)
	// Kernels work on copies, since Go may move a slice that is on the stack.
	var results []func()
	share := func(data []byte) uint64 {
		memory := p.allocate(len(data))[:len(data)]
		copy(memory, data)
		results = append(results, func() { copy(data, memory) })
		return uint64(pages.Address(memory))
	}
	for i, arg := range args {
		if im, ok := arg.(image); ok {
			im.Address = share(im.pixels)
			arg = im.Image
		} else if v := reflect.ValueOf(arg); v.Kind() == reflect.Slice {
			data := unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
			arg = abi.Buffer{Address: share(data), Size: uint64(len(data))}
		}
		if _, err := binary.Encode(block[k.Args[i].Offset:], binary.LittleEndian, arg); err != nil {
			p.t.Fatal(err)
		}
	}
	l.Args = uint64(pages.Address(block))
	var pinner runtime.Pinner
	pinner.Pin(l)
	defer pinner.Unpin()
	v, err := k.Prepare(l, block, 1)
	if err == nil {
		w := workers.Get().(*engine.Worker)
		err = v.Run(l, w)
		workers.Put(w)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	for _, fetch := range results {
		fetch()
	}
}

var workers = sync.Pool{New: func() any { return new(engine.Worker) }}

func (p program) allocate(size int) []byte {
	region, err := pages.Allocate(size)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(region.Free)
	return region.Bytes
}

// number is a scalar type. Its values travel as bit patterns, zero-extended.
type number struct {
	name string
	bits int
}

var (
	single, double = number{"float", 32}, number{"double", 64}
	half           = number{"half", 16}
	floats         = []number{single, double}
	integers       = []number{{"char", 8}, {"uchar", 8}, {"short", 16}, {"ushort", 16}, {"int", 32}, {"uint", 32}, {"long", 64}, {"ulong", 64}}
)

func (n number) String() string { return n.name }
func (n number) isFloat() bool  { return n == single || n == double || n == half }
func (n number) isSigned() bool { return n.name[0] != 'u' }

func (n number) unsigned() number {
	return number{map[int]string{8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}[n.bits], n.bits}
}

func (n number) cut(bits uint64) uint64 { return bits << (64 - n.bits) >> (64 - n.bits) }

func (n number) float(bits uint64) float64 {
	switch n {
	case half:
		return fromHalf(bits)
	case single:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (n number) encode(x float64) uint64 {
	switch n {
	case half:
		return toHalf(x)
	case single:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// evaluate computes expressions of x, y and z, which have type n, for each place
// in the operands. It returns a row of bit patterns for each expression. An
// expression may use the variables other, of type n, and integer.
func evaluate(t *testing.T, n number, operands [][]uint64, expressions ...string) [][]uint64 {
	t.Helper()
	items := len(operands[0])
	var body strings.Builder
	var input []uint64
	for i, column := range operands {
		fmt.Fprintf(&body, "%[1]s %[2]c = as_%[1]s((%[3]s)in[%[4]d + i]);\n", n, 'x'+i, n.unsigned(), i*items)
		input = append(input, column...)
	}
	for i, e := range expressions {
		fmt.Fprintf(&body, "out[%d + i] = %s;\n", i*items, e)
	}
	output := make([]uint64, items*len(expressions))
	build(t, "kernel void k(global const ulong *in, global ulong *out) { int i = get_global_id(0), integer; %s other;\n%s}", n, &body).run(items, input, output)
	rows := make([][]uint64, len(expressions))
	for i := range rows {
		rows[i] = output[i*items:][:items]
	}
	return rows
}

// pattern wraps an expression of type n for evaluate.
func (n number) pattern(expression string) string {
	return fmt.Sprintf("as_%s(%s)", n.unsigned(), expression)
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(2026, 1)) }
