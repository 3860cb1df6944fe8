package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/cpu/sanitize"
)

// Kernel is safe for concurrent use.
type Kernel struct {
	*abi.Signature
	LocalBytes   int64 // of its local variables, without its local arguments
	PrivateBytes int64 // for each work-item
	Prints       bool  // so that a launch needs Launch.Print
	Lanes        int   // the preferred multiple of the work-group size
	SubGroupSize int

	program *Program
	index   int

	grouped    bool  // it can tell which items share a work-group
	cooperates bool  // its items may share local memory or wait for each other
	volatile   bool  // it has such loads
	readsSizes bool  // it reads the size or number of work-groups
	readsRange bool  // it reads the global size
	size       int   // the instructions of its functions
	steps      int64 // a bound on the instructions of one item, or unbounded
	buffers    []int // the offsets of its buffers in the argument block

	subGroups   subGroupUse
	interpreter func() *interp.Program

	variants  atomic.Pointer[[]*Variant] // the newest first
	compiling sync.Mutex
	findings  sanitize.History
}

const unbounded = 1 << 30

func (p *Program) newKernel(index int) *Kernel {
	k := &Kernel{Signature: &p.module.Kernels[index].Signature, Lanes: max(p.options.Target.VectorBytes()/4, 1), program: p, index: index}
	for _, arg := range k.Args {
		k.cooperates = k.cooperates || arg.Kind == abi.ArgLocal
		if arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant {
			k.buffers = append(k.buffers, arg.Offset)
		}
	}
	k.grouped = k.cooperates
	k.steps = k.survey(p.module.Kernels[index].Func, map[int]int64{}, map[int64]bool{})
	k.chooseSubGroups()
	k.interpreter = sync.OnceValue(k.loadInterpreter)
	if p.options.Sanitize {
		k.steps = unbounded // reporting may block
	}
	return k
}

// survey notes what a function and its callees use, and bounds their instructions.
func (k *Kernel) survey(fn int, surveyed map[int]int64, locals map[int64]bool) int64 {
	if steps, ok := surveyed[fn]; ok {
		return steps
	}
	m := k.program.module
	f, steps := m.Funcs[fn], int64(0)
	k.size += len(f.Insts)
	for _, s := range f.Slots {
		k.PrivateBytes += s.Size
		steps += s.Size / 8
	}
	for i := range f.Insts {
		k.subGroups.note(&f.Insts[i])
		switch in := &f.Insts[i]; in.Op {
		case ir.OpWorkItem:
			base := ir.WorkItem(in.Aux).Base()
			k.grouped, k.readsSizes = k.grouped || base != ir.GlobalID && base != ir.LocalSize, k.readsSizes || base == ir.LocalSize
		case ir.OpBarrier:
			k.grouped, k.cooperates = true, true
		case ir.OpAtomic:
			k.cooperates = k.cooperates || !counts(f, ir.Value(i))
		case ir.OpLoad:
			k.volatile = k.volatile || in.Flags&ir.Volatile != 0
			k.cooperates = k.cooperates || k.volatile
		case ir.OpEnv:
			k.Prints = k.Prints || in.Aux == abi.LaunchPrint
			k.readsRange = k.readsRange || in.Aux >= abi.LaunchGlobal && in.Aux < abi.LaunchGlobal+3*8
			k.readsSizes = k.readsSizes || in.Aux >= abi.LaunchLocal && in.Aux < abi.LaunchGroups+3*8
		case ir.OpGlobal:
			if v := &m.Globals[in.Aux]; v.Space == ir.Local && !locals[in.Aux] {
				locals[in.Aux], k.grouped, k.cooperates = true, true, true
				k.LocalBytes += v.Size
			}
		case ir.OpCopy, ir.OpZero:
			steps += in.Mem().Size / 8
		case ir.OpCall:
			steps += k.survey(int(in.Aux), surveyed, locals)
		}
	}
	if steps += int64(len(f.Insts)); steps > unbounded || hasCycle(f) {
		steps = unbounded
	}
	surveyed[fn] = steps
	return steps
}

// counts reports whether an atomic only moves a counter or gathers a float, which at most makes a semaphore: spmd knows those.
func counts(f *ir.Func, atomic ir.Value) bool {
	step, constant := f.ConstInt(f.Args(atomic)[1])
	op := f.Inst(atomic).Mem().Atomic
	return op == ir.AtomicAdd && constant && step != 0 || op.IsFloat()
}

func hasCycle(f *ir.Func) bool {
	if len(f.Blocks) <= 1 {
		return false
	}
	dom := ir.Dominators(f)
	for i, b := range dom.Order {
		for _, s := range f.Blocks[b].Succs {
			if dom.Index(s) <= i {
				return true
			}
		}
	}
	return false
}

// IgnoresOrder reports whether the kernel's work-groups neither wait for each other nor print, so that any may go first.
func (k *Kernel) IgnoresOrder() bool { return !k.subGroups.polls && !k.Prints }

// Estimate bounds the time that one thread needs for a launch of so many work-items, if
// the kernel has been compiled and has no loops. It is cheap enough to call at every enqueue.
func (k *Kernel) Estimate(items uint64) (d time.Duration, bounded bool) {
	variants := k.variants.Load()
	if variants == nil || k.steps == unbounded || items > unbounded {
		return 0, false
	}
	steps := items * uint64(k.steps)
	if (*variants)[0].code == nil {
		return time.Duration(5 * steps), true
	}
	return time.Duration(steps / 64), true
}
