// Package amd64 generates x86-64 code, for AVX2 and for AVX-512.
//
// Selection (lower.go and the files that it names) makes codegen.Insts whose Op
// is a row of the instruction table (table.go). After register allocation,
// emit.go settles each one's form, encode.go gives its bytes, and assemble.go
// places jumps and constants.
package amd64

import (
	"fmt"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/legal"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

type backend struct {
	compiler codegen.Compiler
	lowering
	emitter
}

var backends = sync.Pool{New: func() any { return new(backend) }}

// Compile turns a module in gang form into code for this processor. It leaves the module in legal form.
func Compile(m *ir.Module, t target.Target) (*codegen.Code, error) {
	return compile(m, t, hostTuning(t))
}

func compile(m *ir.Module, t target.Target, tuned tuning) (*codegen.Code, error) {
	if t != target.AVX2 && t != target.AVX512 {
		return nil, fmt.Errorf("%s is not an x86-64 target", t)
	}
	machine := machine{t == target.AVX512, tuned}
	for _, f := range m.Funcs {
		if len(f.Blocks) != 0 {
			legal.Run(f, t, machine.native)
		}
	}
	b := backends.Get().(*backend)
	code := b.generate(m, t, tuned, false)
	backends.Put(b)
	// Text is rarely wanted, so it is made by doing the work again.
	code.Listing = func() string {
		b := new(backend)
		b.generate(m, t, tuned, true)
		return b.print(m)
	}
	return code, nil
}

func (b *backend) generate(m *ir.Module, t target.Target, tuned tuning, listing bool) *codegen.Code {
	const allMasksButK0 = 0xFE
	regs := codegen.Registers{Params: [4]reg{rdi, rsi, rdx, rcx}, VectorBytes: t.VectorBytes()}
	regs.Free[codegen.General] = 0xFFFF &^ (1 << rsp)
	regs.Free[codegen.Vector] = uint32(uint64(1)<<t.Registers() - 1)
	regs.Free[codegen.Mask] = allMasksButK0
	b.lowering = lowering{&b.compiler.Selector, t == target.AVX512, tuned.popcount, map[ir.Value]ir.Type{}, map[ir.Value]wordCount{}}
	b.f, b.emitter.evex = &b.compiler.Func, t == target.AVX512
	b.compiler.Again, b.compiler.DecodedCache = listing, tuned.decodedCache
	b.reset(listing)
	code := b.compiler.Compile(m, &regs, b)
	b.finish(code)
	return code
}
