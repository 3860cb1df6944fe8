package sanitize

import (
	"bytes"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
)

// Each cell of memory has one stamp for each action. One is enough: an access
// replaces it only if it is ordered before the present, and whatever is unordered
// with the old one after that is in another group, and so unordered with the new
// one too. In local memory a stamp from an earlier group counts as none, so
// nothing is ever cleared.
//
// A cell is a word until its page sees an access to a part of one, and then a
// byte. A page has stamps only for the actions that it has seen.

const (
	pageSize  = 4096
	wordShift = 2
	actions   = interp.Atomic + 1
)

type shadow struct {
	start uint64
	local bool
	pages []*page
	// sparse takes the place of pages for the system's memory, which is too wide for a table.
	sparse map[uint64]*page
}

type page struct {
	shift  uint8  // the log2 of a cell's size
	ready  uint64 // the readiness of each action that has stamps of its own
	stamps [actions][]stamp
}

// Nothing writes to these, which stand for all that has not been accessed.
var (
	noStamps [pageSize]stamp
	blank    = page{shift: wordShift, stamps: [actions][]stamp{noStamps[:], noStamps[:], noStamps[:], noStamps[:]}}
)

func newShadow(start, end uint64, local bool) *shadow {
	start &^= 1<<wordShift - 1
	return &shadow{start: start, local: local, pages: slices.Repeat([]*page{&blank}, int((end-start+pageSize-1)/pageSize))}
}

// cellShift is the largest shift for cells that a distance of n bytes does not cut.
func cellShift(n uint64) uint8 {
	if n%(1<<wordShift) == 0 {
		return wordShift
	}
	return 0
}

func readiness(action interp.Action, shift uint8) uint64 {
	return 1 << (uint8(action) + shift*uint8(actions))
}

// prepare returns the page of an offset, with stamps for an action and cells no larger than shift says.
func (s *shadow) prepare(at uint64, action interp.Action, shift uint8) *page {
	p := s.own(at / pageSize)
	if shift < p.shift {
		p.splitWords()
	}
	if bit := readiness(action, p.shift); p.ready&bit == 0 {
		p.stamps[action], p.ready = make([]stamp, pageSize>>p.shift), p.ready|bit
	}
	return p
}

// own returns a page that may be written.
func (s *shadow) own(number uint64) *page {
	if s.sparse != nil {
		if s.sparse[number] == nil {
			s.sparse[number] = new(blank)
		}
		return s.sparse[number]
	}
	if s.pages[number] == &blank {
		s.pages[number] = new(blank)
	}
	return s.pages[number]
}

func (p *page) splitWords() {
	had := p.ready
	p.shift, p.ready = 0, 0
	for action := range actions {
		if words := p.stamps[action]; had&readiness(action, wordShift) != 0 {
			p.stamps[action], p.ready = make([]stamp, pageSize), p.ready|readiness(action, 0)
			for i := range pageSize {
				p.stamps[action][i] = words[i>>wordShift]
			}
		}
	}
}

// rivals lists the actions that race with each. A volatile read may watch what atomics change.
var rivals = [actions][]interp.Action{
	interp.Read:         {interp.Write, interp.Atomic},
	interp.VolatileRead: {interp.Write},
	interp.Write:        {interp.Read, interp.VolatileRead, interp.Write, interp.Atomic},
	interp.Atomic:       {interp.Read, interp.Write},
}

// track judges and records an access to bytes of an object that has a shadow.
func (m *monitor) track(number int, o *object, address, size uint64) {
	s, site := o.shadow, &m.sites[number]
	action, now := site.Action, m.turn+stamp(number)
	// A stamp is ordered before the present if it is within span of ordered; earlier groups never are.
	ordered, span := m.group, m.interval-m.group
	if s.local {
		ordered, span = 0, m.interval
	}
	if action == interp.Atomic || site.Acquires {
		m.synchronise(s.local, action == interp.Atomic)
	}
	var unset uint64 // the address of a cell that this group has not written
	anySet := false
	for at, end := address-s.start, address-s.start+size; at < end; {
		p := s.prepare(at, action, cellShift(at|end))
		cell := at % pageSize >> (p.shift & 63)
		for _, rival := range rivals[action] {
			if past := p.stamps[rival][cell]; past != 0 && past-ordered >= span && past-m.turn >= oneTurn && !m.isSynced(past) {
				m.collide(o, s.start+at, 1<<p.shift, past, now)
			}
		}
		if s.local && action != interp.Write {
			if p.stamps[interp.Write][cell] >= m.group || p.stamps[interp.Atomic][cell] >= m.group {
				anySet = true
			} else if unset == 0 {
				unset = s.start + at
			}
		}
		if own := &p.stamps[action][cell]; *own == 0 || *own-ordered < span || m.isSynced(*own) {
			*own = now
		}
		at += 1 << (p.shift & 63)
	}
	if unset != 0 && (!site.Copies || !anySet) {
		m.forbidden(uninitialised, site, o, unset, "which its work-group has not written")
	}
}

// rewrite is a write that is unordered with another, which is harmless if it changes nothing.
type rewrite struct {
	object        *object
	address, size uint64
	before        [1 << wordShift]byte
	past, now     stamp
}

// collide deals with two unordered accesses to a cell.
func (m *monitor) collide(o *object, address, size uint64, past, now stamp) {
	if m.isPublished(past, o.shadow.local) {
		return
	}
	if m.sites[past.site()].Action != interp.Write || m.sites[now.site()].Action != interp.Write {
		m.races(o, address, past, now)
		return
	}
	r := rewrite{object: o, address: address, size: size, past: past, now: now}
	copy(r.before[:], memory(address, size))
	m.rewrites = append(m.rewrites, r)
}

// settle judges the latest write, now that it has happened.
func (m *monitor) settle() {
	for i := range m.rewrites {
		if r := &m.rewrites[i]; !bytes.Equal(r.before[:r.size], memory(r.address, r.size)) {
			m.races(r.object, r.address, r.past, r.now)
		}
	}
	m.rewrites = m.rewrites[:0]
}
