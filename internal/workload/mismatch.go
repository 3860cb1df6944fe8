package workload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// parameters returns those of a kernel, or nil if the driver does not give them.
func parameters(program *cl.Program, name string) (params []abi.Arg) {
	_ = attach.CL.With("Kernel", program, func(p driver.Object) error {
		kernel, err := p.(driver.Program).NewKernel(name)
		if err == nil {
			params = kernel.Signature().Args
			kernel.Release()
		}
		return err
	})
	return params
}

// mismatches warns of arguments that would run, since memory is untyped, but not as their lines mean.
func (w *Workload) mismatches(params []abi.Arg) string {
	var log strings.Builder
	for i, a := range w.Args[:min(len(w.Args), len(params))] {
		param := &params[i]
		if at := slices.IndexFunc(params, func(p abi.Arg) bool { return p.Name == a.Name }); at >= 0 && at != i {
			fmt.Fprintf(&log, "%s:%d: warning: @arg lines go in the parameters' order, so %s is given to %s\n", w.Path, a.Line, a.Name, param.Name)
		} else if a.Role != Scalar && a.Type.misreads(param.Layout) {
			fmt.Fprintf(&log, "%s:%d: warning: %s is given as %s, but the kernel takes %s\n", w.Path, a.Line, a.Name, a.Type, param.TypeName)
		}
	}
	return log.String()
}

// misreads reports whether t and a parameter's numbers differ, and either is floating-point.
// Bytes may stand for anything, and ushort for half.
func (t Type) misreads(l *abi.Layout) bool {
	for l != nil && l.Elem != nil {
		l = l.Elem
	}
	switch {
	case l == nil || l.Scalar == abi.NotScalar || t == Uchar:
		return false
	case l.Scalar == abi.Float:
		return l.Size != t.Size() || !t.isFloat() && t != Ushort
	}
	return t.isFloat()
}
