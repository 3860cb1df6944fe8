package engine

import (
	"fmt"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
)

// loadSanitizer stops compiling after the first pass, which inlines: later ones move and remove accesses.
func (v *Variant) loadSanitizer() error {
	k := v.kernel
	job := k.job(v.key, v.bindings)
	job.After = func(string, ir.Stage, *ir.Module) bool { return false }
	generated, err := k.generate(job, ir.Item)
	if err != nil {
		return err
	}
	if v.sanitizer, err = sanitize.Load(generated.Module, &k.findings); err != nil {
		return fmt.Errorf("%w: kernel %s: %w", ErrResources, k.Name, err)
	}
	return nil
}

// Under returns the variant for one launch of a sanitized program. Only one thread may run it.
func (v *Variant) Under(rules *sanitize.Rules) *Variant {
	bound := *v
	bound.rules = rules
	return &bound
}

func (v *Variant) runSanitized(l *abi.Launch, w *Worker) error {
	p := v.kernel.program
	variables := sanitize.Variables{Addresses: p.addresses, Start: p.base, Size: uint64(len(p.data))}
	err := v.sanitizer.Run(&w.stop, l, variables, v.rules)
	if findings, ok := err.(sanitize.Findings); ok {
		return fmt.Errorf("%w in %s, found by the sanitizer:\n%w", ErrFault, v.kernel.Name, findings)
	}
	return err
}
