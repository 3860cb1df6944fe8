package opt

import "github.com/trefoil-cl/trefoil/internal/compiler/ir"

// history follows the writes to memory along a walk of the blocks. Each address
// space has a chain of them, newest first, which ends where paths with different
// chains meet or where anything may have changed.
type history struct {
	unit   *unit
	writes []write // the first stands for the start of the function
	heads  chains
	ends   []chains // for each block
	// seen is, for each space, the newest write that something may have read.
	seen chains
}

type chains [ir.Private + 1]int32

type write struct {
	at       location
	inst     ir.Value // None where the chain ends
	value    ir.Value // of a plain store
	previous int32
}

// maxLookBack bounds the writes that one access is compared with.
const maxLookBack = 24

func newHistory(u *unit) history {
	return history{unit: u, writes: make([]write, 1, 32), ends: make([]chains, len(u.Blocks))}
}

// enter starts a block; complete says that all its predecessors have been left.
func (h *history) enter(b ir.BlockID, complete bool) {
	preds := h.unit.Blocks[b].Preds
	if !complete {
		h.forget(ir.WritableSpaces)
	} else if len(preds) > 0 {
		var differ ir.Spaces
		h.heads = h.ends[preds[0]]
		for _, p := range preds[1:] {
			for space, head := range h.ends[p] {
				if head != h.heads[space] {
					differ |= 1 << space
				}
			}
		}
		h.forget(differ)
	}
	h.seen = h.heads
}

func (h *history) leave(b ir.BlockID) { h.ends[b] = h.heads }

func (h *history) forget(set ir.Spaces) {
	if set == 0 {
		return
	}
	for space := range h.heads {
		if set.Has(ir.Space(space)) {
			h.heads[space] = int32(len(h.writes))
		}
	}
	h.writes = append(h.writes, write{})
}

// read returns the newest write that may affect a load, and the value loaded if that is known.
func (h *history) read(load ir.Value) (version int32, value ir.Value) {
	version = h.heads[h.unit.Inst(load).Mem().Space]
	if h.writes[version].inst == ir.None {
		return version, ir.None
	}
	at := locate(h.unit.Func, load)
	for range maxLookBack {
		w := &h.writes[version]
		if w.value != ir.None && w.at.same(&at) && (h.unit.Type(load) == ir.TPtr) == (h.unit.Type(w.value) == ir.TPtr) {
			return version, w.value
		}
		if w.inst == ir.None || h.unit.mayAlias(&w.at, &at) {
			break
		}
		version = w.previous
	}
	h.seen[at.space] = max(h.seen[at.space], version)
	return version, ir.None
}

// record notes the effects of anything but a plain load, and deletes a store that it overwrites unseen.
func (h *history) record(v ir.Value) {
	in := h.unit.Inst(v)
	if set := clobbers(in); set != 0 {
		h.forget(set)
		return
	}
	if in.Op.Is(ir.Reads) {
		h.seen = h.heads
	}
	if !in.Op.Is(ir.Writes) {
		return
	}
	w := write{at: locate(h.unit.Func, v), inst: v}
	w.previous = h.heads[w.at.space]
	if in.Op == ir.OpStore {
		w.value = h.unit.Arg(v, 1)
		for i, steps := w.previous, 0; i > h.seen[w.at.space] && steps < maxLookBack; i, steps = h.writes[i].previous, steps+1 {
			if old := &h.writes[i]; old.value != ir.None && old.at.same(&w.at) {
				h.unit.Delete(old.inst)
				break
			}
		}
	}
	h.heads[w.at.space] = int32(len(h.writes))
	h.writes = append(h.writes, w)
}
