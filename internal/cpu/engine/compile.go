package engine

import (
	"cmp"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

const (
	// maxScratch bounds the private and local memory of one work-group.
	maxScratch = 8 << 30
	// maxInlined bounds the growth of call trees that cannot stay calls.
	maxInlined = 4 << 20
)

func (k *Kernel) compile(key key, bindings []binding, choice spmd.Choice) (*Variant, error) {
	v := &Variant{kernel: k, key: key, bindings: bindings, choice: choice, longRuns: new(atomic.Int32)}
	if k.program.options.Target == target.Interp && !k.program.options.Sanitize {
		return v, nil
	}
	err := k.checkInlinedSize()
	switch {
	case err != nil:
	case k.program.options.Sanitize:
		err = v.loadSanitizer()
	case k.program.options.Emulate:
		err = v.emulate()
	default:
		err = v.load()
	}
	if err == nil && v.layout.Scratch > maxScratch {
		err = fmt.Errorf("%w: a work-group of kernel %s needs %d bytes of private and local memory; the limit is %d",
			ErrResources, k.Name, v.layout.Scratch, int64(maxScratch))
	}
	return v, err
}

func (k *Kernel) checkInlinedSize() error {
	if size := opt.InlinedSize(k.program.module, k.index); size > maxInlined {
		return fmt.Errorf("%w: kernel %s has %d operations once the functions that hold barriers are expanded; the limit is %d",
			ErrResources, k.Name, size, maxInlined)
	}
	return nil
}

func (k *Kernel) loadInterpreter() *interp.Program {
	m := opt.Extract(k.program.module, k.index)
	if k.yields() {
		opt.AddYields(m)
	}
	return interp.Load(m)
}

func (v *Variant) job() compiler.Job {
	j := v.kernel.job(v.key, v.bindings)
	j.Facts.Choice = v.choice
	return j
}

func (v *Variant) emulate() error {
	generated, err := v.kernel.generate(v.job(), ir.Gang)
	if err == nil {
		v.layout, v.emulated = generated.Layout, interp.Load(generated.Module)
	}
	return err
}

func (v *Variant) load() error {
	s, err := v.machineCode()
	if err != nil {
		return err
	}
	if s.Frame > jit.StackSize {
		return fmt.Errorf("%w: kernel %s needs %d bytes of stack; the limit is %d", ErrResources, v.kernel.Name, s.Frame, jit.StackSize)
	}
	if v.code, err = jit.Load(s.Bytes); err != nil {
		return fmt.Errorf("%w: loading kernel %s: %w", ErrResources, v.kernel.Name, err)
	}
	if w := v.kernel.program.options.PerfMap; w != nil {
		fmt.Fprintf(w, "%x %x %s [OpenCL]\n", v.code.Address(), len(s.Bytes), v.kernel.Name)
	}
	runtime.AddCleanup(v, (*jit.Code).Free, v.code)
	v.layout, v.lines.Lines, v.buildTime = s.Layout, s.Lines, s.BuildTime
	return nil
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
