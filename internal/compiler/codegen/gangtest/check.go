// Package gangtest generates functions in gang form, and checks a transformation
// or a back end on them against the interpreter.
//
// A function reads an input buffer of awkward numbers through its first parameter
// and writes what it computes through its second. It observes nothing that the IR
// leaves unspecified, so every right translation writes the same bytes.
package gangtest

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/jit"
	"github.com/trefoil-cl/trefoil/internal/testenv"
)

// Runner translates a module, which it may change, and calls its first function.
type Runner func(m *ir.Module, in, out uintptr) (uint64, error)

// Interpret is the Runner that translates nothing.
func Interpret(m *ir.Module, in, out uintptr) (uint64, error) {
	return interp.Load(m).Call(0, uint64(in), uint64(out))
}

// Machine is the Runner of a back end for this processor.
func Machine(compile func(*ir.Module) ([]byte, error)) Runner {
	return func(m *ir.Module, in, out uintptr) (uint64, error) {
		machineCode, err := compile(m)
		if err != nil {
			return 0, err
		}
		code, err := jit.Load(machineCode)
		if err != nil {
			return 0, err
		}
		defer code.Free()
		stack, err := jit.NewStack()
		if err != nil {
			return 0, err
		}
		defer stack.Free()
		return code.Call(stack, in, out)
	}
}

// Case is a generated module.
type Case struct {
	Module  *ir.Module
	outputs []output
}

// output is a range of the output buffer, and the instruction whose result it holds.
type output struct {
	offset, size int
	what         string
}

func (c *Case) outputSize() int {
	if len(c.outputs) == 0 {
		return 0
	}
	last := c.outputs[len(c.outputs)-1]
	return last.offset + last.size
}

// Check runs the case on the interpreter and then on run, and describes the first difference.
func (c *Case) Check(run Runner) error {
	if err := ir.Verify(c.Module, ir.Gang); err != nil {
		return fmt.Errorf("the generator is wrong: %w", err)
	}
	wantResult, want, err := c.run(Interpret)
	if err != nil {
		return fmt.Errorf("the reference failed: %w", err)
	}
	gotResult, got, err := c.run(run)
	if err != nil {
		return err
	}
	for _, o := range c.outputs {
		for i := o.offset; i < o.offset+o.size; i++ {
			if got[i] != want[i] {
				from := o.offset + (i-o.offset)&^15
				to := min(from+32, o.offset+o.size)
				return fmt.Errorf("%s, stored at %d, differs at its byte %d; from byte %d:\n got % x\nwant % x",
					o.what, o.offset, i-o.offset, from-o.offset, got[from:to], want[from:to])
			}
		}
	}
	if gotResult != wantResult {
		return fmt.Errorf("the result is %#x, want %#x", gotResult, wantResult)
	}
	return nil
}

func (c *Case) run(run Runner) (uint64, []byte, error) {
	out := make([]byte, c.outputSize()+8)
	_, _ = rand.NewChaCha8([32]byte{}).Read(out)
	var pinner runtime.Pinner
	pinner.Pin(&out[0])
	defer pinner.Unpin()
	result, err := run(c.Module, uintptr(unsafe.Pointer(&input()[0])), uintptr(unsafe.Pointer(&out[0])))
	return result, out, err
}

func check(t *testing.T, run Runner, name string, generate func() *Case) {
	t.Run(name, func(t *testing.T) {
		if err := generate().Check(run); err != nil {
			t.Error(err)
			if testing.Verbose() {
				t.Log(generate().Module)
			}
		}
	})
}

// Operations checks some operations on every kind and many widths.
func Operations(t *testing.T, run Runner, chosen func(ir.Op) bool) {
	for i, s := range steps() {
		if chosen(s.op) && (!testenv.Race || i%8 == 0) {
			check(t, run, fmt.Sprintf("op/%v.%v", s.op, s.kind), s.alone)
		}
	}
}

// Suite checks every operation, then that many random programs. The subtests are
// named like "op/mul.i8" and "random/17".
func Suite(t *testing.T, run Runner, programs int) {
	Operations(t, run, func(ir.Op) bool { return true })
	t.Run("edge", func(t *testing.T) { checkEdge(t, run) })
	if testenv.Race {
		programs /= 8
	}
	for seed := range programs {
		check(t, run, fmt.Sprint("random/", seed), func() *Case { return Random(uint64(seed)) })
	}
}
