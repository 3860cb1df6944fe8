package interp

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// maxWorkerBytes bounds what the waiting items of one work-group may hold,
// because Go cannot recover from an allocation that fails.
const maxWorkerBytes = 8 << 30

// worker is the state of one goroutine's run.
type worker struct {
	*routine
	stop     *atomic.Bool
	monitor  Monitor  // or nil
	native   Native   // or nil
	template []uint64 // the registers of a new item
	local    arena
	held     int64 // the bytes of all items
	current  *item
	schedule
}

// item is a work-item in progress. No instruction changes a register that holds
// a constant or an argument, so a finished item can start again with only new ids.
type item struct {
	regs    []uint64
	private arena
	pc      int // of the next instruction, or of the one that is accessing memory
	done    bool
	path    []place // where it has paused
}

func (w *worker) newItem() (*item, error) {
	if w.held += w.privateBytes + int64(8*len(w.template)); w.held > maxWorkerBytes {
		return nil, fmt.Errorf("a work-group needs over %d GiB of private memory", maxWorkerBytes>>30)
	}
	it := &item{regs: slices.Clone(w.template), private: newArena(w.privateBytes, w.align)}
	for _, s := range w.slots {
		it.regs[s.reg] += it.private.start + uint64(s.at)
	}
	it.regs[privateReg], it.regs[privateReg+1] = it.private.start, uint64(w.privateBytes)
	return it, nil
}

// guard runs body, and turns a fault of the current item into an error.
func (w *worker) guard(body func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		if _, ok := r.(runtime.Error); !ok || w.current == nil || w.code[w.current.pc].code < firstAccess {
			panic(r)
		}
		in := &w.code[w.current.pc]
		address := w.current.regs[in.a]
		if in.code <= store64 {
			address += in.imm
		}
		if exact, ok := r.(interface{ Addr() uintptr }); ok && exact.Addr() != 0 {
			address = uint64(exact.Addr())
		}
		err = w.fault(w.current, address)
	}()
	return body()
}

// fault describes the item's current access. Library code has no lines, so it is blamed on its caller.
func (w *worker) fault(it *item, address uint64) error {
	at := w.origins[it.pc]
	for at.pos == 0 && at.link != zeroReg {
		at = w.origins[it.regs[at.link]-1]
	}
	f := &Fault{Pos: at.pos, Address: address}
	if at.pos != 0 && at.pos.File() < len(w.files) {
		f.File = w.files[at.pos.File()]
	}
	return f
}

func (w *worker) runLaunch(s *abi.Signature, l *abi.Launch, globals []uint64) error {
	w.bind(s, l, globals)
	w.subGroup = max(l.SubGroup, 1)
	for chunk := max(l.Chunk, 1); ; {
		first := l.Next.Add(chunk) - chunk
		if first >= l.Total {
			return nil
		}
		for n := first; n < min(first+chunk, l.Total); n++ {
			row := n / l.Groups[0]
			if err := w.runGroup(l, [3]uint64{n % l.Groups[0], row % l.Groups[1], row / l.Groups[1]}); err != nil {
				return err
			}
		}
	}
}

// bind fills the template with all that is the same for every item.
func (w *worker) bind(s *abi.Signature, l *abi.Launch, globals []uint64) {
	// The local variables come first, and then the local arguments.
	argsAt := abi.RoundUp(w.localBytes, abi.Alignment)
	w.local = newArena(argsAt+int64(l.LocalBytes), w.align)
	regs := slices.Clone(w.initial)
	regs[localReg], regs[localReg+1] = w.local.start, uint64(argsAt)+l.LocalBytes
	for _, v := range w.locals {
		address := w.local.start + uint64(v.at)
		regs[v.reg] = address + w.tag(v.object(address))
	}
	for _, v := range w.globals {
		regs[v.reg] = globals[v.at] + w.tag(v.object(globals[v.at]))
	}
	for _, v := range w.slots {
		regs[v.reg] = w.tag(v.object(uint64(v.at)))
	}
	for _, v := range w.env {
		regs[v.reg] = launchWord(l, v.at)
	}
	for _, p := range w.params {
		arg := &s.Args[p.number]
		address := l.Args + uint64(arg.Offset)
		switch {
		case arg.Kind == abi.ArgLocal:
			regs[p.reg] = w.local.start + uint64(argsAt) + read(address, 8)
		case arg.Kind == abi.ArgImage || arg.Kind == abi.ArgValue && p.kind == ir.Ptr:
			regs[p.reg] = address
		default:
			regs[p.reg] = read(address+uint64(p.lane*p.kind.Size()), p.kind.Size())
		}
		if p.kind == ir.Ptr {
			regs[p.reg] += w.tag(Object{Arg: p.number, Name: arg.Name, Address: regs[p.reg]})
		}
	}
	if w.monitor != nil {
		regs[monitorReg] = uint64(uintptr(w.monitor.Start()))
	}
	w.template = regs
}
