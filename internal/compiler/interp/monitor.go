package interp

import (
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// A Monitor follows a launch that one goroutine runs. Work-groups run in order,
// and within one each sub-group runs to its next barrier before another has a turn, unless it yields.
type Monitor interface {
	// Tag introduces an object, and returns what the kernel's pointers to it hold above TagShift.
	Tag(o Object) int
	// Start follows the last Tag. It returns memory of the monitor's own for a Shortcut to use.
	Start() unsafe.Pointer
	// Enter starts a turn of the item with this local id, whose private memory is at an address.
	// The first of a sub-group to have a turn is its lowest.
	Enter(id *[3]uint64, subGroup, private uint64)
	// Access comes before an access. It returns the address to use, or zero to end the run with a Fault.
	Access(site int, pointer uint64) uint64
	// Fence is a fence on global memory.
	Fence()
	// Sync follows when the running sub-group has met at a barrier of its own, but for so many of its items.
	Sync(site, absent int)
	// Leave ends a turn at the site of a barrier, or with Returned.
	Leave(site int)
	// Meet follows when all the items of a group have had a turn.
	Meet()
}

// TagShift is the place in a pointer above the bits that an address uses.
const TagShift = 48

// Returned stands for the site of an item that has finished.
const Returned = -1

// Object is a variable, or what an argument points to.
type Object struct {
	Arg   int // its number, or NoArg
	Name  string
	Space ir.Space
	// The Address of a private variable is an offset into an item's memory. An argument has no Size.
	Address, Size uint64
}

// NoArg is the Arg of a variable.
const NoArg = -1

// Action is what happens at a site.
type Action uint8

// The actions.
const (
	Read Action = iota
	VolatileRead
	Write
	Atomic
	Barrier
)

// Site is an access or a barrier in a kernel's code.
type Site struct {
	Pos    ir.Pos
	Action Action
	Space  ir.Space
	// SubGroup marks a barrier of a sub-group.
	SubGroup bool
	// Copies marks a read whose bytes are only stored elsewhere, and so may include padding.
	Copies bool
	// Acquires marks a VolatileRead that is an atomic operation. An atomic store is Atomic.
	Acquires bool
	Bytes    uint64
	// Parts is set if only some lanes of a vector are used.
	Parts []Part
}

// Part is some bytes of an access.
type Part struct{ Offset, Bytes uint64 }

// Monitored is a kernel that tells a Monitor what it does. It is safe for concurrent use.
type Monitored struct {
	routine   *routine
	signature *abi.Signature
}

// LoadMonitored decodes a kernel. The extra steps are in this copy alone, so that plain runs pay nothing.
func LoadMonitored(m *ir.Module, kernel int) (*Monitored, error) {
	k := &m.Kernels[kernel]
	r, err := decode(m, k.Func, asMonitored)
	return &Monitored{r, &k.Signature}, err
}

// Sites lists what the numbers given to a Monitor stand for.
func (k *Monitored) Sites() []Site { return k.routine.sites }

// Run is Program.RunKernelUntil for a whole launch. Native may be nil.
func (k *Monitored) Run(m Monitor, native Native, stop *atomic.Bool, l *abi.Launch, globals []uint64) error {
	w := &worker{routine: k.routine, stop: stop, monitor: m, native: native}
	return w.guard(func() error { return w.runLaunch(k.signature, l, globals) })
}

// tag is what to add to the addresses of an object.
func (w *worker) tag(o Object) uint64 {
	if w.monitor == nil {
		return 0
	}
	return uint64(w.monitor.Tag(o)) << TagShift
}

func (b *binding) object(address uint64) Object {
	return Object{Arg: NoArg, Name: b.name, Space: b.space, Address: address, Size: uint64(b.size)}
}

// site numbers a site at the current position.
func (d *decoder) site(s Site) uint64 {
	s.Pos = d.origin.pos
	d.sites = append(d.sites, s)
	return uint64(len(d.sites) - 1)
}

// screen returns the register with the address at which to make an access. Without a
// monitor it keeps a kernel's write within its private or local memory: those lie in
// the Go heap, where a stray write would not fault but corrupt.
func (d *decoder) screen(s Site, pointer reg) reg {
	switch {
	case d.role == asMonitored:
		return d.compute(inst{code: watch, a: pointer, imm: d.site(s)})
	case d.role == asFunction || s.Action < Write:
	case s.Space == ir.Private:
		d.emit(inst{code: confine, a: pointer, b: privateReg, imm: s.Bytes})
	case s.Space == ir.Local:
		d.emit(inst{code: confine, a: pointer, b: localReg, imm: s.Bytes})
	}
	return pointer
}

// use says how a function uses a value.
type use struct {
	lanes    uint32 // a bit for each that matters
	computed bool   // it is not just stored
}

// readSite describes a load. The front end loads a whole vector to get a few
// of its lanes, and other items may own the rest.
func (d *funcDecoder) readSite(v ir.Value) Site {
	in := d.f.Inst(v)
	s := Site{Action: Read, Space: in.Mem().Space, Bytes: uint64(in.Type.Size())}
	if in.Flags&ir.Volatile != 0 {
		s.Action, s.Acquires = VolatileRead, in.Flags&ir.Indivisible != 0
	}
	if d.role != asMonitored || !in.Type.IsVector() {
		return s
	}
	if d.uses == nil {
		d.uses = findUses(d.f)
	}
	u, all, width := d.uses[v], uint32(1)<<in.Type.Lanes()-1, uint64(in.Type.Kind().Size())
	s.Copies = !u.computed
	for lane := range in.Type.Lanes() {
		if u.lanes&all != all && u.lanes>>lane&1 != 0 {
			s.Parts = append(s.Parts, Part{uint64(lane) * width, width})
		}
	}
	return s
}

func findUses(f *ir.Func) []use {
	uses := make([]use, len(f.Insts))
	for _, block := range f.Blocks {
		for _, v := range block.Code {
			for i, x := range f.Args(v) {
				uses[x].lanes |= lanesUsed(f, v, i)
				uses[x].computed = uses[x].computed || f.Op(v) != ir.OpStore
			}
		}
	}
	return uses
}

// lanesUsed has a bit for each lane of an operand that v depends on.
func lanesUsed(f *ir.Func, v ir.Value, operand int) (lanes uint32) {
	switch f.Op(v) {
	case ir.OpExtract:
		if lane, ok := f.ConstBits(f.Arg(v, 1)); ok {
			return 1 << lane
		}
	case ir.OpShuffle:
		n := uint64(f.Type(f.Arg(v, 0)).Lanes())
		for _, lane := range f.Words(v) {
			if lane/n == uint64(operand) {
				lanes |= 1 << (lane % n)
			}
		}
		return lanes
	}
	return ^uint32(0)
}
