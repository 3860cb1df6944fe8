// Package arm64 is the back end for 64-bit Arm with NEON. It needs only Armv8.0,
// and uses the dot products of later versions where the processor has them.
//
// Selection puts a whole instruction word, less its registers, in each
// codegen.Inst, so that encoding is mostly the filling of four fields. A Bool is 0
// or 1, and a narrower integer than its register has garbage above it. X16 and X17
// belong to the encoder; X18, X28 and X29 are never touched.
package arm64

import (
	"fmt"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// The reach of a conditional branch or a nearby load, and of a jump.
const (
	nearBytes = 1 << 20
	farBytes  = 1 << 27
)

var registers = codegen.Registers{
	Free:        [...]uint32{codegen.General: 0x0FF8FFFF, codegen.Vector: 0xFFFFFFFF, codegen.Mask: 0},
	Params:      [...]codegen.Reg{0, 1, 2, 3},
	VectorBytes: 16,
}

type backend struct {
	selector
	emitter
	compiler codegen.Compiler
}

var backends = sync.Pool{New: func() any {
	b := &backend{}
	b.Selector = &b.compiler.Selector
	return b
}}

// Compile turns a module in gang form, which it changes, into code that runs at any multiple of 4096.
func Compile(m *ir.Module, t target.Target) (*codegen.Code, error) {
	return compile(m, t, hostExtensions(), nearBytes)
}

func compile(m *ir.Module, t target.Target, has extensions, near int) (*codegen.Code, error) {
	if t != target.NEON {
		return nil, fmt.Errorf("%v is not an arm64 target", t)
	}
	for _, f := range m.Funcs {
		if len(f.Blocks) > 0 {
			legal.Run(f, t, has.native)
		}
	}
	b := backends.Get().(*backend)
	b.extensions = has
	code := b.generate(m, false)
	if len(code.Bytes) >= near {
		code = b.generate(m, true)
	}
	backends.Put(b)
	if len(code.Bytes) >= farBytes {
		return nil, fmt.Errorf("the kernel is %d bytes of machine code, and the limit is %d", len(code.Bytes), farBytes)
	}
	code.Listing = func() string { return list(code, m.Files) }
	return code, nil
}

func (b *backend) generate(m *ir.Module, far bool) *codegen.Code {
	b.reset(far)
	code := b.compiler.Compile(m, &registers, b)
	b.finish(code)
	return code
}
