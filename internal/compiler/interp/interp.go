// Package interp runs IR of any stage. It is the reference for generated code,
// and the fallback on processors that have no back end.
//
// An entry point is decoded once, with all that it calls, into one array of
// scalar instructions over one file of registers; a vector is a list of registers.
// Nothing recurses, so each function's registers and slots have a fixed place, and
// a work-item that waits at a barrier is just its registers and a program counter.
// Addresses are those of the host.
package interp

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// ErrStopped is the result of a run that was told to stop.
var ErrStopped = errors.New("the kernel was stopped")

// Fault is an access to memory that the program may not touch.
type Fault struct {
	Pos     ir.Pos // zero if unknown
	File    string
	Address uint64
}

func (f *Fault) Error() string {
	text := fmt.Sprintf("invalid memory access at address %#x", f.Address)
	switch {
	case f.Pos == 0:
		return text
	case f.File == "":
		return fmt.Sprintf("line %d: %s", f.Pos.Line(), text)
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Pos.Line(), text)
}

// Program is a module ready to run. It is safe for concurrent use.
type Program struct {
	module         *ir.Module
	kernels, funcs []func() (*routine, error)
}

// Load prepares a module, which must not change afterwards. Each entry point is decoded on first use.
func Load(m *ir.Module) *Program {
	p := &Program{module: m}
	for _, k := range m.Kernels {
		p.kernels = append(p.kernels, sync.OnceValues(func() (*routine, error) { return decode(m, k.Func, asKernel) }))
	}
	for fn := range m.Funcs {
		p.funcs = append(p.funcs, sync.OnceValues(func() (*routine, error) { return decode(m, fn, asFunction) }))
	}
	return p
}

// RunKernel claims work-groups from l.Next and runs them until none is left.
// Several goroutines may share a launch. The address of Module.Globals[i] is
// globals[i], unless that is a local variable.
func (p *Program) RunKernel(kernel int, l *abi.Launch, globals []uint64) error {
	return p.RunKernelUntil(new(atomic.Bool), kernel, l, globals)
}

// RunKernelUntil is RunKernel, but returns ErrStopped soon after stop is set, even from an endless loop.
func (p *Program) RunKernelUntil(stop *atomic.Bool, kernel int, l *abi.Launch, globals []uint64) error {
	r, err := p.kernels[kernel]()
	if err != nil {
		return err
	}
	w := &worker{routine: r, stop: stop}
	return w.guard(func() error { return w.runLaunch(&p.module.Kernels[kernel].Signature, l, globals) })
}

// Call runs a function that needs no launch, as those of gang and legal form do.
// A vector parameter takes an argument for each lane. The result is the function's, or its first lane.
func (p *Program) Call(fn int, args ...uint64) (uint64, error) {
	return p.CallUntil(new(atomic.Bool), fn, args...)
}

// CallUntil is Call, but returns ErrStopped soon after stop is set.
func (p *Program) CallUntil(stop *atomic.Bool, fn int, args ...uint64) (uint64, error) {
	r, err := p.funcs[fn]()
	if err != nil {
		return 0, err
	}
	if len(args) != len(r.params) {
		return 0, fmt.Errorf("%s takes %d arguments, not %d", p.module.Funcs[fn].Name, len(r.params), len(args))
	}
	w := &worker{routine: r, stop: stop}
	w.template = append(w.template, r.initial...)
	for i, param := range r.params {
		w.template[param.reg] = args[i] & param.kind.Ones()
	}
	it, err := w.newItem()
	if err == nil {
		err = w.guard(func() error { return w.resume(it) })
	}
	if err != nil {
		return 0, err
	}
	return it.regs[r.result], nil
}
