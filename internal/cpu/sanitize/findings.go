package sanitize

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/trefoil-cl/trefoil/internal/compiler/interp"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Findings has a sentence for each kind of mistake at each line, or pair of lines, in the order they were met.
type Findings []string

func (f Findings) Error() string { return strings.Join(f, "\n") }

// History remembers what has been given to Rules.Report for a kernel. The zero value is ready.
type History struct{ reported sync.Map }

type kind string

const (
	dataRace         kind = "data race"
	divergentBarrier kind = "divergent barrier"
	uninitialised    kind = "uninitialised read"
	writeToReadOnly  kind = "forbidden write"
	readOfWriteOnly  kind = "forbidden read"
	accessToMapped   kind = "mapped memory"
	outOfBounds      kind = "out of bounds"
)

type findingKey struct {
	kind      kind
	low, high ir.Pos
}

// isNew reports, once, that a kind of mistake has not been found at two lines.
func (m *monitor) isNew(kind kind, a, b ir.Pos) bool {
	key := findingKey{kind, min(a, b), max(a, b)}
	if m.seen[key] {
		return false
	}
	if m.seen[key] = true; m.rules.Report == nil {
		return true
	}
	_, old := m.history.reported.LoadOrStore(key, true)
	return !old
}

func (m *monitor) add(kind kind, pos ir.Pos, format string, args ...any) {
	text := fmt.Sprintf("%s: %s in %s: %s", m.line(pos), kind, m.signature.Name, fmt.Sprintf(format, args...))
	if m.rules.Report != nil && (kind != outOfBounds || m.isNew(kind, pos, pos)) {
		m.rules.Report(text)
	}
	if m.stopped = kind == outOfBounds; m.stopped || m.rules.Report == nil {
		m.findings = append(m.findings, text)
	}
}

func (m *monitor) line(pos ir.Pos) string {
	if pos == 0 || pos.File() >= len(m.files) {
		return "<built-in>"
	}
	return fmt.Sprintf("%s:%d", m.files[pos.File()], pos.Line())
}

// item names the work-item that had a turn, by its global id.
func (m *monitor) item(s stamp) string {
	l := m.launch
	group, local := uint64(m.groupOf(s)), uint64(s/oneTurn-1)%m.groupSize()
	var ids []string
	for d := range l.Dims {
		ids = append(ids, strconv.FormatUint(l.Offset[d]+group%l.Groups[d]*l.Local[d]+local%l.Local[d], 10))
		group, local = group/l.Groups[d], local/l.Local[d]
	}
	return "work-item (" + strings.Join(ids, ", ") + ")"
}

var verbs = [actions]string{interp.Read: "reads", interp.VolatileRead: "reads", interp.Write: "writes", interp.Atomic: "atomically updates"}

// unit is the size by which a site indexes an object.
func unit(site *interp.Site, o *object) int64 { return int64(cmp.Or(o.element, site.Bytes, 1)) }

// access words what the item of a turn does at an address.
func (m *monitor) access(turn stamp, site *interp.Site, o *object, address uint64) string {
	if o == m.system {
		return fmt.Sprintf("%s %s %s at address %#x", m.item(turn), verbs[site.Action], o.name, address)
	}
	return fmt.Sprintf("%s %s %s at index %d", m.item(turn), verbs[site.Action], o.name, int64(address-o.start)/unit(site, o))
}

func (m *monitor) races(o *object, address uint64, past, now stamp) {
	earlier, site := &m.sites[past.site()], &m.sites[now.site()]
	if !m.isNew(dataRace, earlier.Pos, site.Pos) {
		return
	}
	why := "with no barrier between"
	if past < m.group {
		why = "in another work-group"
	}
	m.add(dataRace, site.Pos, "%s, and %s %s it at %s, %s",
		m.access(now, site, o, address), m.item(past), verbs[earlier.Action], m.line(earlier.Pos), why)
}

func (m *monitor) forbidden(kind kind, site *interp.Site, o *object, address uint64, why string) {
	if m.isNew(kind, site.Pos, site.Pos) {
		m.add(kind, site.Pos, "%s, %s", m.access(m.turn, site, o, address), why)
	}
}

func (m *monitor) diverges(waiting, other arrival) {
	if waiting.site == interp.Returned {
		waiting, other = other, waiting
	}
	pos, elsewhere, fate := m.sites[waiting.site].Pos, ir.Pos(0), "returns without reaching it"
	if other.site != interp.Returned {
		elsewhere = m.sites[other.site].Pos
		if fate = "waits at " + m.line(elsewhere); elsewhere == pos {
			fate = "reaches that line by another path"
		}
	}
	if m.isNew(divergentBarrier, pos, elsewhere) {
		m.add(divergentBarrier, pos, "%s waits here, but %s %s", m.item(waiting.turn), m.item(other.turn), fate)
	}
}

func (m *monitor) splitsSubGroup(site, absent int) {
	if pos := m.sites[site].Pos; m.isNew(divergentBarrier, pos, pos) {
		m.add(divergentBarrier, pos, "the sub-group of %s waits here without %d of its work-items", m.item(m.subGroupStart), absent)
	}
}

func (m *monitor) overruns(site *interp.Site, o *object, offset int64) {
	element, size := unit(site, o), int64(o.size)
	index := max(offset, size) / element
	if offset < 0 {
		index = (offset - element + 1) / element
	}
	m.add(outOfBounds, site.Pos, "%s %s %s at index %d, but its length is %d", m.item(m.turn), verbs[site.Action], o.name, index, size/element)
}

func (m *monitor) strays(site *interp.Site, pointer uint64) {
	m.add(outOfBounds, site.Pos, "%s %s %s memory at address %#x, which is in no object", m.item(m.turn), verbs[site.Action], site.Space, pointer)
}
