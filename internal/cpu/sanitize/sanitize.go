// Package sanitize finds what a kernel does that OpenCL leaves undefined: data races,
// divergent barriers, reads of uninitialised local memory, accesses that a buffer's
// flags or mappings forbid, and accesses out of bounds.
//
// It monitors the interpreter, or its translation, which runs the kernel unoptimised on one thread.
// A race is found from what orders two accesses and not from when they happen, so
// one run finds it whatever the schedule, and always words it in the same way.
package sanitize

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
)

// Rules says what a launch may do with the host's memory, and where its findings go.
type Rules struct {
	Args     []Permission // by argument; any that are missing are ReadWrite
	Mappings []Mapping
	Shared   []Allocation
	System   abi.Buffer // any other addresses that the kernel may use
	// Report, if set, is given each finding that lets the launch go on, the first
	// time that the kernel has it. Otherwise every launch with a finding fails.
	Report func(finding string)
}

// Permission is what a memory object's flags allow kernels.
type Permission uint8

// The permissions.
const (
	ReadWrite Permission = iota
	ReadOnly
	WriteOnly
)

// Mapping is memory that the host has mapped.
type Mapping struct {
	Address, Size uint64
	Writable      bool
}

// Kernel is safe for concurrent use.
type Kernel struct {
	code      *interp.Monitored
	signature *abi.Signature
	files     []string
	variables []ir.Variable
	history   *History

	keepsPointers bool
}

// Load takes over a module of one kernel whose calls have been inlined, which
// gives each barrier and each built-in's access a line. Nothing else may have optimised it.
func Load(m *ir.Module, history *History) (*Kernel, error) {
	// This leaves unused loads, which can be as wrong as any.
	opt.NameSpaces(m)
	code, err := interp.LoadMonitored(m, 0)
	if err != nil {
		return nil, err
	}
	if n := len(code.Sites()); n > maxSites {
		return nil, fmt.Errorf("it has %d accesses, and the sanitizer's limit is %d", n, maxSites)
	}
	return &Kernel{code, &m.Kernels[0].Signature, m.Files, m.Globals, history, slices.ContainsFunc(m.Funcs, keepsPointers)}, nil
}

// keepsPointers reports whether a function moves a pointer to or from global memory.
func keepsPointers(f *ir.Func) bool {
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			in := f.Inst(v)
			moves := in.Op == ir.OpLoad && in.Type == ir.TPtr || in.Op == ir.OpStore && f.Type(f.Arg(v, 1)) == ir.TPtr
			if space := in.Mem().Space; moves && (space == ir.Global || space == ir.Generic) {
				return true
			}
		}
	}
	return false
}

// Run runs a whole launch as interp.Monitored.Run does.
// If it fails for what was found, the error is of type Findings.
func (k *Kernel) Run(stop *atomic.Bool, native interp.Native, l *abi.Launch, variables Variables, rules *Rules) error {
	m := &monitor{Kernel: k, sites: k.code.Sites(), launch: l, rules: rules, seen: map[findingKey]bool{}, pointedAt: map[uint64]bool{}}
	m.addUntagged(variables)
	m.addShared()
	err := k.code.Run(m, native, stop, l, variables.Addresses)
	m.settle()
	if _, wild := errors.AsType[*interp.Fault](err); m.stopped || len(m.findings) > 0 && err == nil {
		return m.findings
	} else if wild && len(m.objects) > maxTag {
		return fmt.Errorf("it has %d variables in memory, and the sanitizer's limit is %d", len(m.objects), maxTag)
	}
	return err
}

// Variables is where a program's variables are.
type Variables struct {
	Addresses   []uint64 // of each
	Start, Size uint64   // of all the constants
}

// monitor is the state of a launch. It implements interp.Monitor.
type monitor struct {
	*Kernel
	sites  []interp.Site
	launch *abi.Launch
	rules  *Rules

	objects   []*object // by tag, less one
	untagged  []*object
	pointedAt map[uint64]bool // the addresses of variables that initialisers name
	shared    []*object       // by address
	system    *object         // or nil
	extents   []extent        // by tag, and then one for any higher tag
	private   uint64          // the address of the running item's memory
	clock
	meeting  meeting
	rewrites []rewrite

	seen     map[findingKey]bool
	findings Findings
	stopped  bool // by the last of them
}
