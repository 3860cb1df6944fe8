package analysis

import (
	"fmt"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

// Past these limits a race goes unreported, so that the time for each command is bounded.
const (
	maxAccesses = 256  // remembered for each memory object
	maxSearch   = 4096 // nodes visited for each pair of commands
)

type access struct {
	by     *node
	memory *object // never one within another
	area   trace.Area
	writes bool
	// follower is the latest node found to come after this one, where the next search can stop.
	follower trace.ID
}

// linear reports whether the memory is Size bytes.
func (o *object) linear() bool { return o.Kind == trace.Buffer || o.Kind == trace.Shared }

func (r *reading) accessesOf(n *node, kernel *object) (found []*access) {
	for _, a := range n.command.Accesses {
		m := r.objects[a.Memory]
		if m == nil {
			continue
		}
		use := reads
		if a.Mode == trace.Write {
			use = writes
		} else if a.Mode >= trace.Argument {
			use = kernel.useOf(int(a.Mode-trace.Argument), m)
		}
		if use == 0 {
			continue
		}
		if a.Width == 0 && m.linear() {
			a.Area = trace.Span(0, m.Size)
		} else if a.Width == 0 {
			a.Area = trace.Everything
		}
		for m.parent != nil {
			a.Offset, m = a.Offset+m.Offset, m.parent
		}
		found = append(found, &access{by: n, memory: m, area: a.Area, writes: use&writes != 0})
	}
	return found
}

// findRaces compares a node's accesses with earlier ones, and drops those that it makes needless.
func (r *reading) findRaces(n *node) {
	for _, a := range n.accesses {
		m := a.memory
		m.accesses = slices.DeleteFunc(m.accesses, func(old *access) bool {
			conflicts := a.writes || old.writes
			replaces := (a.writes || !old.writes) && a.area.Covers(old.area)
			switch {
			case old.by.known:
				return true
			case old.by == n || !conflicts && !replaces || !a.area.Overlaps(old.area):
				return false
			case !conflicts:
				return old.by.queue == n.queue && n.queue.inOrder()
			case !r.follows(n, old):
				r.reportRace(old, a)
			}
			return replaces
		})
		if len(m.accesses) == maxAccesses {
			m.accesses = slices.Delete(m.accesses, 0, 1)
		}
		m.accesses = append(m.accesses, a)
	}
	n.accesses = nil
}

// follows searches backwards from n, nearest first, for the command that made an access.
func (r *reading) follows(n *node, a *access) bool {
	r.searches++
	first := a.by
	work := append(make([]*node, 0, 16), n)
	for i := 0; i < len(work); i++ {
		at := work[i]
		if at == first || at.id == a.follower || at.opaque || len(work) > maxSearch || at.queue == first.queue && at.queue.inOrder() {
			a.follower = n.id
			return true
		}
		for _, p := range at.before {
			if p.searched != r.searches && p.order >= first.order {
				p.searched, work = r.searches, append(work, p)
			}
		}
	}
	return false
}

func (r *reading) reportRace(first, second *access) {
	r.find(findingKey{"race", first.by.site, second.by.site}, func() (string, []Step) {
		m := first.memory
		steps := []Step{first.step(), second.step()}
		if m.ID != trace.HostMemory {
			steps = append(steps, Step{"the memory was made", m.site})
		}
		return fmt.Sprintf("nothing orders %s and %s, which both use %v", first.by.name, second.by.name, m), steps
	})
}

// findUnfinishedUse looks at shared memory that the host has freed, which waits for nothing.
func (r *reading) findUnfinishedUse(m *object, freed *Site) {
	if at := slices.IndexFunc(m.accesses, func(a *access) bool { return !a.by.known }); at >= 0 {
		a := m.accesses[at]
		r.find(findingKey{"race", a.by.site, freed}, func() (string, []Step) {
			return fmt.Sprintf("%v was freed with no wait for %s", m, a.by.name), []Step{a.step(), {"it was freed", freed}, {"the memory was made", m.site}}
		})
	}
}

func (a *access) step() Step {
	verb, what := "reads", "it"
	if a.writes {
		verb = "writes"
	}
	switch {
	case !a.memory.linear() || a.area.Count() >= a.memory.Size:
	case a.area.Count() == 1:
		what = fmt.Sprintf("from byte %d", a.area.Offset)
	default:
		what = fmt.Sprintf("within bytes %d to %d", a.area.Offset, a.area.End()-1)
	}
	return Step{fmt.Sprintf("%s on %s %s %s", a.by.name, a.by.queue.name, verb, what), a.by.site}
}
