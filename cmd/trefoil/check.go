package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

// A reference is the outputs, by argument, that others are compared with.
type reference struct {
	source  string
	outputs []workload.Data
}

func readOutputs(instance *workload.Instance) (outputs []workload.Data, err error) {
	outputs = make([]workload.Data, len(instance.Args))
	for i, a := range instance.Args {
		if a.Role.IsOutput() && err == nil {
			outputs[i], err = instance.Read(i)
		}
	}
	return outputs, err
}

func (s *session) interpret(ctx context.Context, w *workload.Workload) ([]workload.Data, error) {
	interpreter, err := cl.Open(cl.Choose("0"), cl.Target("interp"), cl.PrintTo(io.Discard))
	if err != nil {
		return nil, err
	}
	defer interpreter.Close()
	// Bounds checks are made while vectorising, so a checked run shares the compiler's faults.
	// It serves only to show that the kernel is safe to interpret as it was written.
	if _, err := outputsOn(ctx, interpreter, w, cl.CompilerFlags(s.options)); err != nil {
		return nil, err
	}
	return outputsOn(ctx, interpreter, w, cl.CompilerFlags(s.options), cl.NoBoundsChecks())
}

func outputsOn(ctx context.Context, dev *cl.Device, w *workload.Workload, options ...cl.BuildOption) ([]workload.Data, error) {
	instance, err := w.Prepare(dev, options...)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	if _, err := instance.Run(ctx); err != nil {
		return nil, err
	}
	return readOutputs(instance)
}

// examine summarises the outputs. It compares them with the interpreter's if asked to, and otherwise with an earlier device's.
func (s *session) examine(ctx context.Context, instance *workload.Instance, r *result) (wrong, err error) {
	if s.check && s.reference == nil {
		want, err := s.interpret(ctx, instance.Workload)
		if err != nil {
			return nil, err
		}
		s.reference = &reference{"the interpreter", want}
	}
	outputs, err := readOutputs(instance)
	if err != nil {
		return nil, err
	}
	for i, got := range outputs {
		if got == nil {
			continue
		}
		a := &instance.Args[i]
		o := output{Name: a.Name, Summary: workload.Summarise(got)}
		if s.reference != nil {
			o.Check = "ok"
			if err := a.Compare(got, s.reference.outputs[i]); err != nil {
				o.Check, wrong = "wrong", errors.Join(wrong, fmt.Errorf("against %s, %w", s.reference.source, err))
			}
		}
		r.Outputs = append(r.Outputs, o)
	}
	if s.reference == nil && s.several {
		s.reference = &reference{"device " + r.Device, outputs}
	}
	if s.check && len(r.Outputs) == 0 {
		wrong = errors.New("there is no out or inout argument to check")
	}
	return wrong, nil
}
