package spirv_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv/spirvtest"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func open(t *testing.T, options ...cl.Option) *cl.Device {
	dev := cl.Must(cl.Open(options...))
	t.Cleanup(func() { dev.Close() })
	return dev
}

// launch runs the kernel "test" on a buffer of zeros, and returns the buffer.
func launch(t *testing.T, dev *cl.Device, p *cl.Program, items cl.Range, words int, more ...any) ([]uint32, error) {
	t.Helper()
	q, buffer, out := dev.Queue(), cl.Must(cl.NewBuffer[uint32](dev, words)), make([]uint32, words)
	cl.Must(q.Launch(cl.Must(p.Kernel("test")), items, append([]any{buffer}, more...)...))
	cl.Must(buffer.Read(q, out))
	return out, q.Finish(t.Context())
}

// A fragment is a part of a module, under a line "=== name: want". Indented lines
// are in the kernel. A constant is written where it is used, as i32(-7) or f32(1.5).
type fragment struct{ name, want, text string }

func fragments(t testing.TB, path string) (list []fragment) {
	for _, section := range strings.Split(readFile(t, path), "\n=== ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		name, want, _ := strings.Cut(heading, ": ")
		list = append(list, fragment{name, want, text})
	}
	return list
}

const prelude = `OpCapability Kernel
OpCapability Addresses
OpCapability GenericPointer
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %test "test"
%void = OpTypeVoid
%bool = OpTypeBool
%i8 = OpTypeInt 8 0
%i16 = OpTypeInt 16 0
%i32 = OpTypeInt 32 0
%i64 = OpTypeInt 64 0
%f16 = OpTypeFloat 16
%f32 = OpTypeFloat 32
%boolx2 = OpTypeVector %bool 2
%i32x2 = OpTypeVector %i32 2
%global = OpTypePointer CrossWorkgroup %i32
%private = OpTypePointer Function %i32
%true = OpConstantTrue %bool
%false = OpConstantFalse %bool
%kernel = OpTypeFunction %void %global
`

var inlineConstant = regexp.MustCompile(`\b([if])(8|16|32|64)\(([^)]+)\)`)

// module makes a kernel that stores %r in %out, if the fragment defines it.
func (f fragment) module(t testing.TB) string {
	var constants, outside, inside strings.Builder
	text := inlineConstant.ReplaceAllStringFunc(f.text, func(use string) string {
		parts := inlineConstant.FindStringSubmatch(use)
		var number int64
		var width uint
		if _, err := fmt.Sscan(parts[3]+" "+parts[2], &number, &width); err == nil && parts[1] == "i" {
			parts[3] = fmt.Sprint(uint64(number) << (64 - width) >> (64 - width))
		}
		id := fmt.Sprintf("%%c%d", constants.Len())
		fmt.Fprintf(&constants, "%s = OpConstant %%%s%s %s\n", id, parts[1], parts[2], parts[3])
		return id
	})
	for line := range strings.Lines(text + "\n") {
		if strings.HasPrefix(line, "\t") {
			inside.WriteString(line)
		} else {
			outside.WriteString(line)
		}
	}
	if strings.Contains(text, "%r = ") {
		inside.WriteString("OpStore %out %r\n")
	}
	return spirvtest.Assemble(t, prelude+constants.String()+outside.String()+
		"%test = OpFunction %void None %kernel\n%out = OpFunctionParameter %global\n%entry = OpLabel\n"+inside.String()+"OpReturn\nOpFunctionEnd\n")
}
