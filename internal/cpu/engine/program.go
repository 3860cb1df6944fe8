// Package engine runs launches: it compiles a kernel for the facts of a launch,
// keeps those variants, and executes them on the threads that its caller supplies.
package engine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/codecache"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/pages"
)

// The errors of Prepare and Run wrap one of these.
var (
	ErrResources = errors.New("out of resources")
	ErrFault     = errors.New("kernel fault")
	ErrCancelled = errors.New("kernel cancelled")
	ErrCompiler  = errors.New("internal compiler error")
)

// MaxGroupSize is the most work-items in a group, and along any dimension of one.
const MaxGroupSize = 4096

// Options say how a program's kernels are compiled.
type Options struct {
	Target target.Target
	Bounds bool             // check every access, unless the program was built not to
	Cache  *codecache.Cache // nil for none
	// CacheBytes is the size of the processor's last cache, or 0. Launches that exceed it store past it.
	CacheBytes uint64
	// PerfMap, if set, receives a line for each piece of code, in the format of perf's map files.
	PerfMap io.Writer
	// Sanitize runs kernels under package sanitize, whatever Bounds says. A launch then needs Variant.Under.
	Sanitize bool
	// Emulate interprets the vectorised form that Target would run, so that tests
	// can try it on any processor. Verify checks the IR after every pass.
	Emulate, Verify bool
	// Choice is what kernels are first compiled for, so that tests can reach what only a trial would.
	Choice spmd.Choice
}

// Program is an executable program with its variables in memory. The collector reclaims it.
type Program struct {
	source  *compiler.Program
	module  *ir.Module
	options Options
	kernels []func() *Kernel

	data      []byte
	base      uint64
	constants uint64   // where they start in data, after the variables that kernels can change
	offsets   []int64  // of each variable in data
	addresses []uint64 // of each variable

	sanitizerTarget target.Target
}

// Load prepares an executable program. It compiles nothing yet.
func Load(source *compiler.Program, o Options) (*Program, error) {
	o.Bounds = o.Bounds && !source.Settings().NoBoundsChecks
	asked := o.Target
	if o.Sanitize {
		o.Target = target.Interp
	} else if o.Target == target.Interp && o.Bounds {
		// Checks are made while vectorising, for any one instruction set.
		o.Target, o.Emulate = target.AVX2, true
	}
	p := &Program{source: source, module: source.Module(), options: o, sanitizerTarget: asked}
	if err := p.placeVariables(); err != nil {
		return nil, err
	}
	for i := range p.module.Kernels {
		p.kernels = append(p.kernels, sync.OnceValue(func() *Kernel { return p.newKernel(i) }))
	}
	return p, nil
}

func (p *Program) placeVariables() error {
	variables := p.module.Globals
	p.offsets, p.addresses = make([]int64, len(variables)), make([]uint64, len(variables))
	var size int64
	for _, space := range [...]ir.Space{ir.Global, ir.Constant} {
		p.constants = uint64(size)
		for i := range variables {
			if v := &variables[i]; v.Space == space {
				p.offsets[i] = abi.RoundUp(size, int64(max(v.Align, 16)))
				size = p.offsets[i] + v.Size
			}
		}
	}
	if size == 0 {
		return nil
	}
	region, err := pages.Allocate(int(size))
	if err != nil {
		return fmt.Errorf("%w: the program's variables need %d bytes: %w", ErrResources, size, err)
	}
	runtime.AddCleanup(p, func(r pages.Region) { r.Free() }, region)
	p.data, p.base = region.Bytes, uint64(pages.Address(region.Bytes))
	for i := range variables {
		if v := &variables[i]; v.Space != ir.Local {
			p.addresses[i] = p.base + uint64(p.offsets[i])
			copy(p.data[p.offsets[i]:], v.Init)
			for _, pointer := range v.Pointers {
				address := p.base + uint64(p.offsets[pointer.Global]+pointer.Addend)
				binary.LittleEndian.PutUint64(p.data[p.offsets[i]+pointer.At:], address)
			}
		}
	}
	return nil
}

// Kernel returns a kernel by its place in compiler.Program.Kernels.
func (p *Program) Kernel(i int) *Kernel { return p.kernels[i]() }

// String returns the C string at an address within the program's variables, for printf.
func (p *Program) String(address uint64) (string, bool) {
	defer runtime.KeepAlive(p)
	offset := sanitize.Untag(address) - p.base
	if offset >= uint64(len(p.data)) {
		return "", false
	}
	text, _, ended := bytes.Cut(p.data[offset:], []byte{0})
	return string(text), ended
}
