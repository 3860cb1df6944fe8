package engine

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
	"github.com/trefoil-cl/trefoil/internal/jit"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// maxVariants is how many a kernel keeps; the oldest makes way.
const maxVariants = 32

// Variant is a kernel compiled for some launches.
type Variant struct {
	Compiled int64 // when, by sched.Now

	kernel   *Kernel
	key      key
	bindings []binding
	choice   spmd.Choice

	// With none of these, the interpreter runs the kernel as it was written.
	code      *jit.Code
	emulated  *interp.Program
	sanitizer *sanitized

	rules *sanitize.Rules // see Under

	layout    spmd.Layout
	lines     codegen.Code
	buildTime time.Duration

	longRuns *atomic.Int32 // see LongRun
	warming  *warming      // nil if it will never be compiled again
	trial    *trial        // which this stands in for, with no code of its own
}

// Prepare completes a launch and returns the code to run it, which it may have
// to compile. The caller has set Dims, Offset, Global (no zeros), Args (the
// address of args), LocalBytes and Print, and Local either to a valid size or to
// zeros. Up to workers threads may then call Variant.Run. Preparing again resets the launch.
func (k *Kernel) Prepare(l *abi.Launch, args []byte, workers int) (*Variant, error) {
	l.Data, l.SubGroup, l.ByRows = k.program.base, uint64(k.SubGroupSize), !k.subGroups.named
	if k.SeesGroups() || k.program.options.Target == target.Interp {
		if l.Local[0] == 0 {
			k.chooseLocal(l, workers)
		}
		for d, n := range l.Local {
			if l.Groups[d] = l.Global[d]; n > 1 {
				l.Groups[d] = (l.Groups[d]-1)/n + 1
			}
		}
	}
	key := k.keyOf(l, args, workers)
	v := k.find(&key, l, args)
	if v == nil {
		var err error
		if v, err = k.compileFirst(key, l, args); err != nil {
			return nil, err
		}
	} else if v.isWarming() {
		v = k.improve(v, l, args, workers)
	}
	if workers > 1 && (v.code != nil || v.trial != nil) {
		jit.KeepHandlers()
	}
	v.cutIntoBlocks(l, workers)
	return v, nil
}

func (k *Kernel) find(key *key, l *abi.Launch, args []byte) *Variant {
	if variants := k.variants.Load(); variants != nil {
		for _, v := range *variants {
			if v.key == *key && allHold(v.bindings, l, args) {
				return v
			}
		}
	}
	return nil
}

func (k *Kernel) compileFirst(key key, l *abi.Launch, args []byte) (*Variant, error) {
	k.compiling.Lock()
	defer k.compiling.Unlock()
	if v := k.find(&key, l, args); v != nil {
		return v, nil
	}
	always, whenHot := k.bindingsOf(l, args)
	v, err := k.compile(key, always, k.program.options.Choice)
	if err != nil {
		return nil, err
	}
	v.startWarming(whenHot)
	k.keep(v)
	return v, nil
}

func (k *Kernel) keep(v *Variant) {
	v.Compiled = sched.Now()
	variants := []*Variant{v}
	if old := k.variants.Load(); old != nil {
		variants = append(variants, (*old)[:min(len(*old), maxVariants-1)]...)
	}
	k.variants.Store(&variants)
}

// replace puts a variant in the place of another for the same launches, unless that has made way.
func (k *Kernel) replace(old, with *Variant) {
	k.compiling.Lock()
	defer k.compiling.Unlock()
	variants := slices.Clone(*k.variants.Load())
	if i := slices.Index(variants, old); i >= 0 {
		variants[i] = with
		k.variants.Store(&variants)
	}
}
