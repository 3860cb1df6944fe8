package randkernel

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

var seeds = flag.Uint64("seeds", 12, "how many kernels each test runs")

// interpret runs a case, and returns its output buffers joined. If the case leaves
// the local size open, its groups are single items or else the whole range.
func interpret(t *testing.T, c Case, m *ir.Module, wholeRange bool) []byte {
	t.Helper()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	place := func(data []byte, size int) ([]byte, uint64) {
		memory := make([]byte, size+1)
		copy(memory, data)
		pinner.Pin(&memory[0])
		return memory[:size], uint64(uintptr(unsafe.Pointer(&memory[0])))
	}
	l := &abi.Launch{Dims: uint64(len(c.Global)), Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}, Total: 1, Chunk: 1}
	for d, size := range c.Global {
		l.Global[d], l.Offset[d] = uint64(size), uint64(c.Offset[d])
		if c.Local != nil {
			l.Local[d] = uint64(c.Local[d])
		} else if wholeRange {
			l.Local[d] = l.Global[d]
		}
	}
	for d := range 3 {
		l.Groups[d] = l.Global[d] / l.Local[d]
		l.Total *= l.Groups[d]
	}
	var block []byte
	var outputs [][]byte
	block, l.Args = place(nil, m.Kernels[0].ArgBytes)
	for i, a := range c.Args {
		var address uint64
		switch a.Kind {
		case Local:
			l.LocalBytes = uint64(len(a.Data))
		case Input, Output:
			var memory []byte
			if memory, address = place(a.Data, len(a.Data)); a.Kind == Output {
				outputs = append(outputs, memory)
			}
		}
		a.Encode(block[m.Kernels[0].Args[i].Offset:], address)
	}
	data, globals := make([][]byte, len(m.Globals)), make([]uint64, len(m.Globals))
	for i, g := range m.Globals {
		data[i], globals[i] = place(g.Init, int(g.Size))
	}
	for i, g := range m.Globals {
		for _, p := range g.Pointers {
			binary.LittleEndian.PutUint64(data[i][p.At:], globals[p.Global]+uint64(p.Addend))
		}
	}
	if err := interp.Load(m).RunKernel(0, l, globals); err != nil {
		t.Fatalf("%v\n%s", err, c.Source)
	}
	return bytes.Join(outputs, nil)
}

func build(t *testing.T, c Case) *ir.Module {
	t.Helper()
	p, log, err := compiler.Build(compiler.Source{Name: "random.cl", Text: c.Source}, c.Options)
	if err == nil {
		err = ir.Verify(p.Module(), ir.Item)
	}
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, log, c.Source)
	}
	return p.Module()
}

// runAsC compiles a case with checks for undefined behaviour, and returns its output buffers joined.
func runAsC(t *testing.T, gcc string, c Case) []byte {
	t.Helper()
	var main, after strings.Builder
	var input []byte
	for d := range c.Global {
		fmt.Fprintf(&main, "sizes[%d] = %d, offsets[%[1]d] = %[3]d;\n", d, c.Global[d], c.Offset[d])
	}
	args := list(len(c.Args), func(i int) string {
		a := c.Args[i]
		input = append(input, a.Data...)
		fmt.Fprintf(&main, "static _Alignas(128) char %s[%d];\nfread(%[1]s, 1, sizeof %[1]s, stdin);\n", a.Name, len(a.Data))
		if a.Kind == Output {
			fmt.Fprintf(&after, "fwrite(%s, 1, sizeof %[1]s, stdout);\n", a.Name)
		}
		if a.Kind == Value {
			return fmt.Sprintf("*(%s *)%s", regexp.MustCompile(`void test.* (\w+) ` + a.Name + `,`).FindStringSubmatch(c.Source)[1], a.Name)
		}
		return "(void *)" + a.Name
	})
	program := filepath.Join(t.TempDir(), "kernel")
	// Without -frounding-math, gcc turns 0.0f - (float)i into a negation, which is wrong for zero.
	compile := exec.Command(gcc, "-w", "-fsigned-char", "-ffp-contract=off", "-frounding-math", "-fsanitize=undefined,float-cast-overflow",
		"-fsanitize-undefined-trap-on-error", "-include", "testdata/host.h", "-o", program, "-xc", "-")
	compile.Stdin = strings.NewReader(fmt.Sprintf("%sint main(void) {\n%sFOR_EACH_ITEM %s(%s);\n%s}\n", c.Source, &main, c.Kernel, args, &after))
	if log, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s\n%s", err, log, c.Source)
	}
	run := exec.Command(program)
	run.Stdin = bytes.NewReader(input)
	output, err := run.Output()
	if err != nil {
		t.Fatalf("as C: %v\n%s", err, c.Source)
	}
	return output
}

func compare(t *testing.T, c Case, got, want []byte) {
	t.Helper()
	for _, a := range c.Args {
		if a.Kind != Output {
			continue
		}
		for i := range a.Data {
			if got[i] != want[i] {
				t.Fatalf("byte %d of %s is %#x, want %#x; global size %v\n%s", i, a.Name, got[i], want[i], c.Global, c.Source)
			}
		}
		got, want = got[len(a.Data):], want[len(a.Data):]
	}
}

func TestTheInterpreterAgreesWithGCC(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("C's long has 32 bits on Windows")
	}
	gcc := testenv.Need(t, "gcc")
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := Generate(seed, Config{Features: PlainC, Statements: 40})
			want := runAsC(t, gcc, c)
			compare(t, c, interpret(t, c, build(t, c), false), want)
		})
	}
}

// Real modules also make the best test of the text form.
func TestResultsSurviveTextFormAndAnotherLocalSize(t *testing.T) {
	for seed := range 4 * *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := Generate(seed, Config{Features: All &^ Printing})
			m := build(t, c)
			parsed, err := ir.Parse(m.String())
			if err != nil || parsed.String() != m.String() {
				t.Fatalf("the text does not round-trip: %v\n%s", err, m)
			}
			compare(t, c, interpret(t, c, parsed, true), interpret(t, c, m, false))
		})
	}
}
