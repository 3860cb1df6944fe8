package sanitize

import (
	"slices"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Leaving machine code for Access costs more than judging an access does. So
// the usual case is emitted in line: a small access, within its object, to a page that
// is ready for it, with nothing to report. For any other, Access starts afresh.

// maxShortCells bounds the code for one access.
const maxShortCells = 4

// extent is what a shortcut knows of an object.
type extent struct {
	start  uint64
	limits [classes]uint64 // the object's size, for the classes of access that it allows throughout
	shadow *shadow
}

// The classes of access.
const (
	privateAccess = iota
	localAccess
	globalRead
	globalWrite
	classes
)

func classOf(space ir.Space, writes bool) int {
	switch {
	case space == ir.Private:
		return privateAccess
	case space == ir.Local:
		return localAccess
	case writes:
		return globalWrite
	}
	return globalRead
}

func (o *object) extent() extent {
	e := extent{start: o.start, shadow: o.shadow}
	if !o.restricted {
		e.limits[classOf(o.space, true)] = o.size
	}
	if !o.restrictsReads() {
		e.limits[classOf(o.space, false)] = o.size
	}
	return e
}

// shortcut emits code that reads a monitor. A slice is read as its address and its length.
type shortcut struct {
	*ir.Builder
	monitor ir.Value
	slow    ir.BlockID
	syncs   bool // the kernel has barriers of sub-groups
}

var aligned = ir.Mem{Space: ir.Global, Align: 8}

func (s *shortcut) word(base ir.Value, offset uintptr) ir.Value {
	return s.Load(ir.TI64, s.Offset(base, int64(offset)), aligned)
}

func (s *shortcut) pointer(base ir.Value, offset uintptr) ir.Value {
	return s.Load(ir.TPtr, s.Offset(base, int64(offset)), aligned)
}

func (s *shortcut) require(test ir.Value) {
	next := s.NewBlock()
	s.Branch(test, next, s.slow)
	s.At = next
}

// Translate is interp.Monitored.Translate, with shortcuts.
func (k *Kernel) Translate() *ir.Module {
	syncs := slices.ContainsFunc(k.code.Sites(), func(s interp.Site) bool { return s.SubGroup })
	return k.code.Translate(func(b *ir.Builder, monitor ir.Value, number int, pointer ir.Value, slow ir.BlockID) ir.Value {
		return (&shortcut{b, monitor, slow, syncs}).access(&k.code.Sites()[number], number, pointer)
	})
}

func (s *shortcut) access(site *interp.Site, number int, pointer ir.Value) ir.Value {
	const extents = unsafe.Offsetof(monitor{}.extents)
	last := s.BinaryInt(ir.OpSub, s.word(s.monitor, extents+8), 1)
	tag := s.Binary(ir.OpMinU, s.BinaryInt(ir.OpShrU, pointer, interp.TagShift), last)
	e := s.Index(s.pointer(s.monitor, extents), tag, int64(unsafe.Sizeof(extent{})))
	address := s.BinaryInt(ir.OpAnd, pointer, 1<<interp.TagShift-1)
	offset := s.Binary(ir.OpSub, address, s.word(e, unsafe.Offsetof(extent{}.start)))
	if site.Space == ir.Private {
		offset = s.Binary(ir.OpSub, offset, s.word(s.monitor, unsafe.Offsetof(monitor{}.private)))
	}
	limit := s.word(e, unsafe.Offsetof(extent{}.limits)+8*uintptr(classOf(site.Space, site.Action >= interp.Write)))
	s.require(s.Binary(ir.OpLtU, offset, s.BinaryInt(ir.OpMaxS, s.BinaryInt(ir.OpSub, limit, int64(site.Bytes)-1), 0)))
	if site.Space == ir.Private {
		return address
	}
	memory, shift := s.word(e, unsafe.Offsetof(extent{}.shadow)), cellShift(site.Bytes)
	unshadowed := s.BinaryInt(ir.OpEq, memory, 0)
	if site.Space == ir.Constant || site.Parts != nil || site.Bytes>>shift > maxShortCells ||
		site.Acquires || site.Action == interp.Atomic && site.Space != ir.Local {
		s.require(unshadowed)
		return address
	}
	done, shadowed := s.NewBlock(), s.NewBlock()
	s.Branch(unshadowed, done, shadowed)
	if s.At = shadowed; site.Action == interp.Atomic {
		fenced := s.Offset(s.monitor, int64(unsafe.Offsetof(monitor{}.clock)+unsafe.Offsetof(clock{}.fenced)))
		s.require(s.BinaryInt(ir.OpEq, s.Load(ir.TI8, fenced, ir.Mem{}), 0))
	}
	s.track(site, number, s.Bitcast(ir.TPtr, memory), address)
	s.Jump(done)
	s.At = done
	return address
}

// track does what monitor.track would, if that is only to record the access.
func (s *shortcut) track(site *interp.Site, number int, memory, address ir.Value) {
	shift := cellShift(site.Bytes)
	at := s.Binary(ir.OpSub, address, s.word(memory, unsafe.Offsetof(shadow{}.start)))
	within := s.BinaryInt(ir.OpAnd, at, pageSize-1)
	p := s.pointer(s.Index(s.pointer(memory, unsafe.Offsetof(shadow{}.pages)), s.BinaryInt(ir.OpDivU, at, pageSize), 8), 0)
	s.require(s.BinaryInt(ir.OpNe, s.BinaryInt(ir.OpAnd, s.word(p, unsafe.Offsetof(page{}.ready)), int64(readiness(site.Action, shift))), 0))
	s.require(s.BinaryInt(ir.OpLeU, within, int64(pageSize-site.Bytes)))
	s.require(s.BinaryInt(ir.OpEq, s.BinaryInt(ir.OpAnd, within, 1<<shift-1), 0))

	first, cells := s.BinaryInt(ir.OpShrU, within, int64(shift)), int64(site.Bytes>>shift)
	place := func(action interp.Action, cell int64) ir.Value {
		stamps := s.pointer(p, unsafe.Offsetof(page{}.stamps)+uintptr(action)*unsafe.Sizeof([]stamp{}))
		return s.Offset(s.Index(stamps, first, 8), 8*cell)
	}
	time := func(field uintptr) ir.Value { return s.word(s.monitor, unsafe.Offsetof(monitor{}.clock)+field) }
	turn, interval, group := time(unsafe.Offsetof(clock{}.turn)), time(unsafe.Offsetof(clock{}.interval)), time(unsafe.Offsetof(clock{}.group))
	isHarmless := func(past ir.Value) ir.Value { // none, or ordered before the present
		before := s.Binary(ir.OpLtU, past, interval)
		if s.syncs {
			since := s.Binary(ir.OpSub, past, time(unsafe.Offsetof(clock{}.subGroupStart)))
			before = s.Binary(ir.OpOr, before, s.Binary(ir.OpLtU, since, time(unsafe.Offsetof(clock{}.synced))))
		}
		if site.Space == ir.Local {
			return before
		}
		return s.Binary(ir.OpAnd, before, s.Binary(ir.OpLeU, s.BinaryInt(ir.OpSub, group, 1), s.BinaryInt(ir.OpSub, past, 1)))
	}
	for cell := range cells {
		for _, rival := range rivals[site.Action] {
			past := s.word(place(rival, cell), 0)
			s.require(s.Binary(ir.OpOr, isHarmless(past), s.BinaryInt(ir.OpLtU, s.Binary(ir.OpSub, past, turn), int64(oneTurn))))
		}
		if site.Space == ir.Local && site.Action != interp.Write {
			s.require(s.Binary(ir.OpLeU, group, s.Binary(ir.OpMaxU, s.word(place(interp.Write, cell), 0), s.word(place(interp.Atomic, cell), 0))))
		}
	}
	for cell := range cells {
		own := place(site.Action, cell)
		past := s.word(own, 0)
		s.Store(own, s.Select(isHarmless(past), s.BinaryInt(ir.OpAdd, turn, int64(number)), past), aligned)
	}
}
