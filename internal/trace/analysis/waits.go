package analysis

import (
	"fmt"
	"maps"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

// A wait is a call that has not returned.
type wait struct {
	name  string
	site  *Site
	nodes []*node
}

func (r *reading) beginWait(w *trace.Wait) {
	nodes, _ := r.predecessors(w.After, r.queueOf(w.Queue), w.All)
	r.waits[w.ID] = &wait{r.name(w.Name), r.site(w.Site), nodes}
}

func (r *reading) endWait(record *trace.Waited) {
	w := r.waits[record.ID]
	if w == nil {
		return
	}
	delete(r.waits, record.ID)
	r.blocked.get(w.name).add(record.Duration)
	if record.Met {
		for _, n := range w.nodes {
			r.learn(n)
		}
	}
}

func stuck(n *node) bool { return n.unresolved > 0 && !n.ended }

// chain explains why nodes cannot end, and returns the unset user event at the bottom if there is one.
func chain(nodes []*node) (steps []Step, cause *node) {
	var links []*node
	for at := slices.IndexFunc(nodes, stuck); at >= 0; at = slices.IndexFunc(nodes, stuck) {
		cause = nodes[at]
		links, nodes = append(links, cause), cause.before
	}
	if cause == nil || cause.queue != nil {
		return nil, nil
	}
	const shown = 4 // at each end
	for i, n := range links[:len(links)-1] {
		if i < shown || i >= len(links)-1-shown {
			steps = append(steps, Step{fmt.Sprintf("waits for %s on %s, enqueued", n.name, n.queue.name), n.site})
		} else if i == shown {
			steps = append(steps, Step{Text: fmt.Sprintf("and so on, through %d more", len(links)-1-2*shown)})
		}
	}
	return append(steps, Step{"waits for a user event that has not been set, made", cause.site}), cause
}

func (r *reading) findHangs() {
	explained := map[*node]bool{}
	for _, id := range slices.Sorted(maps.Keys(r.waits)) {
		w := r.waits[id]
		if steps, cause := chain(w.nodes); cause != nil {
			explained[cause] = true
			r.find(findingKey{"hang", w.site, cause.site}, func() (string, []Step) {
				return w.name + " is blocked by a user event", append([]Step{{w.name + " was called", w.site}}, steps...)
			})
		} else {
			r.note(fmt.Sprintf("%s at %v has not returned", w.name, w.site))
		}
	}
	unfinished := 0
	for _, id := range slices.Sorted(maps.Keys(r.nodes)) {
		n := r.nodes[id]
		switch {
		case n.queue != nil && !n.ended:
			unfinished++
		case n.queue != nil && n.unsettled > 0:
			r.emitCommand(n)
		case n.queue == nil && !n.ended && !explained[n] && r.exited && slices.ContainsFunc(n.after, stuck):
			next := n.after[slices.IndexFunc(n.after, stuck)]
			r.find(findingKey{"hang", next.site, n.site}, func() (string, []Step) {
				steps, _ := chain([]*node{n})
				return next.name + " never ran, for want of a user event", append([]Step{{next.name + " was enqueued", next.site}}, steps...)
			})
		}
	}
	if unfinished > 0 {
		r.note(fmt.Sprintf("commands that were not seen to end: %d", unfinished))
	}
}
