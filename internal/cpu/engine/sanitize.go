package engine

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/jit"
)

// sanitized is a kernel under the sanitizer.
type sanitized struct {
	*sanitize.Kernel
	translation *jit.Code // nil to interpret every step
}

// loadSanitizer stops compiling after the first pass, which inlines: later ones move and remove accesses.
func (v *Variant) loadSanitizer() error {
	k := v.kernel
	job := v.job()
	job.After = func(string, ir.Stage, *ir.Module) bool { return false }
	generated, err := k.generate(job, ir.Item)
	if err != nil {
		return err
	}
	v.sanitizer = new(sanitized)
	if v.sanitizer.Kernel, err = sanitize.Load(generated.Module, &k.findings); err != nil {
		return fmt.Errorf("%w: kernel %s: %w", ErrResources, k.Name, err)
	}
	if k.program.sanitizerTarget == target.Interp {
		return nil
	}
	code, err := compiler.Assemble(v.sanitizer.Translate, k.program.sanitizerTarget)
	if err != nil {
		return fmt.Errorf("%w in kernel %s: %w", ErrCompiler, k.Name, err)
	}
	if code.Frame > jit.StackSize {
		return nil
	}
	if v.sanitizer.translation, err = jit.Load(code.Bytes); err != nil {
		return fmt.Errorf("%w: loading kernel %s: %w", ErrResources, k.Name, err)
	}
	runtime.AddCleanup(v.sanitizer, (*jit.Code).Free, v.sanitizer.translation)
	v.lines.Lines = code.Lines
	return nil
}

// Under returns the variant for one launch of a sanitized program. Only one thread may run it.
func (v *Variant) Under(rules *sanitize.Rules) *Variant {
	bound := *v
	bound.rules = rules
	return &bound
}

func (v *Variant) runSanitized(l *abi.Launch, w *Worker) error {
	var native interp.Native
	if code := v.sanitizer.translation; code != nil {
		stack, err := w.ownStack()
		if err != nil {
			return err
		}
		native = func(regs, pc uintptr) (uint64, error) { return code.CallBrief(stack, regs, pc) }
	}
	p := v.kernel.program
	variables := sanitize.Variables{Addresses: p.addresses, Start: p.base + p.constants, Size: uint64(len(p.data)) - p.constants}
	err := v.sanitizer.Run(&w.stop, native, l, variables, v.rules)
	if findings, ok := errors.AsType[sanitize.Findings](err); ok {
		return fmt.Errorf("%w in %s, found by the sanitizer:\n%w", ErrFault, v.kernel.Name, findings)
	}
	return err
}
