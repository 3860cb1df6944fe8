package engine

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

// maxScratch bounds the private and local memory of one work-group.
const maxScratch = 8 << 30

func (k *Kernel) compile(key key, bindings []binding) (*Variant, error) {
	v := &Variant{kernel: k, key: key, bindings: bindings}
	if k.program.options.Target == target.Interp {
		return v, nil
	}
	last := ir.Legal
	if k.program.options.Emulate {
		last = ir.Gang
	}
	generated, err := k.generate(k.job(key, bindings), last)
	if err != nil {
		return nil, err
	}
	if v.layout = generated.Layout; generated.Scratch > maxScratch {
		return nil, fmt.Errorf("%w: a work-group of kernel %s needs %d bytes of private and local memory; the limit is %d",
			ErrResources, k.Name, generated.Scratch, int64(maxScratch))
	}
	if generated.Code == nil {
		v.emulated = interp.Load(generated.Module)
		return v, nil
	}
	if generated.Code.Frame > jit.StackSize {
		return nil, fmt.Errorf("%w: kernel %s needs %d bytes of stack; the limit is %d", ErrResources, k.Name, generated.Code.Frame, jit.StackSize)
	}
	if v.code, err = jit.Load(generated.Code.Bytes); err != nil {
		return nil, fmt.Errorf("%w: loading kernel %s: %w", ErrResources, k.Name, err)
	}
	runtime.AddCleanup(v, (*jit.Code).Free, v.code)
	v.lines.Lines = generated.Code.Lines
	return v, nil
}

func (k *Kernel) generate(job compiler.Job, last ir.Stage) (compiler.Generated, error) {
	var invalid error
	if job.Last = last; k.program.options.Verify {
		job.After = func(pass string, stage ir.Stage, m *ir.Module) bool {
			if stage != ir.Legal {
				if err := ir.Verify(m, stage); err != nil {
					invalid = fmt.Errorf("after pass %s: %w", pass, err)
				}
			}
			return invalid == nil
		}
	}
	generated, err := k.program.source.Generate(job)
	if err = cmp.Or(err, invalid); err != nil {
		return generated, fmt.Errorf("%w in kernel %s: %w", ErrCompiler, k.Name, err)
	}
	return generated, nil
}
