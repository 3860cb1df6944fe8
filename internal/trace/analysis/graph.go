package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/trace"
)

// The graph has a node for each command and user event, and an edge for each
// ordering that OpenCL promises. Three things happen to a node:
//
//   - It is resolved once no user event that is still unset comes before it. All
//     that must precede it is then in the graph, so it can be checked for races.
//   - It is settled once it and all before it have ended, and so has its place on a path.
//   - It is known once the program has waited for it or for something after it.
//     Whatever any thread does later follows it, since we cannot see the program's own locks.
//
// A node that is settled and known leaves the graph.
type graph struct {
	nodes    map[trace.ID]*node
	waits    map[trace.ID]*wait
	queues   int
	resolved int
	searches int
	// longest is the critical path so far, and awaited the longest that the program has waited for.
	longest, awaited *path
}

type node struct {
	id      trace.ID
	name    string
	site    *Site
	queue   *queue // nil for a user event
	command *trace.Command
	done    *trace.Done
	// before begins with the wait list, of which there are listed.
	before, after []*node
	listed        int
	opaque        bool // it waits for an event that was not traced
	accesses      []*access

	unresolved, unsettled int // what it still needs for each
	order                 int // among resolved nodes
	searched              int
	ended, known          bool
	span                  Link
	path                  *path
}

type queue struct {
	*object
	name     string
	barrier  *node   // what every later command follows
	frontier []*node // the commands since, in an out-of-order queue
	pruned   int
	lanes    lanes
	// offset turns the device's clock into the host's.
	offset int64
}

func (r *reading) newQueue(o *object) *queue {
	r.queues++
	name := fmt.Sprintf("queue %d", r.queues)
	return &queue{object: o, name: name, lanes: lanes{name: name + ": " + o.Text}}
}

func (q *queue) inOrder() bool { return q.Flags&driver.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 }

func (n *node) gone() bool { return n.known && n.unsettled == 0 }

func (r *reading) newUserEvent(o *object) {
	r.nodes[o.ID] = &node{id: o.ID, name: "a user event", site: o.site, unresolved: 1, unsettled: 1}
}

func (r *reading) signal(n *node) {
	if n != nil && n.queue == nil && !n.ended {
		n.ended, n.path = true, r.awaited
		r.resolve(n)
		r.settle(n)
	}
}

// predecessors lists what a command or a wait must follow, beginning with those of its wait list.
func (r *reading) predecessors(list []trace.ID, q *queue, all bool) (nodes []*node, listed int) {
	for _, id := range list {
		if n := r.nodes[id]; n != nil {
			nodes = append(nodes, n)
		}
	}
	listed = len(nodes)
	if q != nil && q.barrier != nil {
		nodes = append(nodes, q.barrier)
	}
	if q != nil && all {
		nodes = append(nodes, q.frontier...)
	}
	return nodes, listed
}

func (r *reading) queueOf(id trace.ID) *queue {
	if o := r.objects[id]; o != nil {
		return o.queue
	}
	return nil
}

func (r *reading) enqueue(c *trace.Command) {
	q := r.queueOf(c.Queue)
	if q == nil {
		return
	}
	r.process.Commands++
	n := &node{
		id: c.ID, name: r.name(c.Name), site: r.site(c.Site), queue: q, command: c, opaque: slices.Contains(c.After, 0),
		unresolved: 1, unsettled: 1, path: r.awaited,
	}
	kernel := r.objects[c.Kernel]
	if kernel != nil {
		n.name = cmp.Or(kernel.Text, n.name)
	}
	n.accesses = r.accessesOf(n, kernel)
	all := q.inOrder() || len(c.After) == 0 && (c.Type == driver.COMMAND_MARKER || c.Type == driver.COMMAND_BARRIER)
	n.before, n.listed = r.predecessors(c.After, q, all)
	for _, p := range n.before {
		if p.unresolved > 0 {
			n.unresolved++
		}
		if p.unsettled > 0 {
			n.unsettled++
			p.after = append(p.after, n)
		} else {
			n.path = longer(n.path, p.path)
		}
	}
	q.add(n, all)
	r.nodes[n.id] = n
	r.resolve(n)
}

func (q *queue) add(n *node, followsAll bool) {
	if followsAll {
		q.frontier, q.pruned = nil, 0
	}
	if q.inOrder() || n.command.Type == driver.COMMAND_BARRIER {
		q.barrier = n
	} else if q.frontier = append(q.frontier, n); len(q.frontier) > 2*q.pruned {
		q.frontier = slices.DeleteFunc(q.frontier, (*node).gone)
		q.pruned = len(q.frontier)
	}
}

// cascade calls step on n, and on the nodes that it returns, and so on.
func cascade(n *node, step func(*node) []*node) {
	for work := append(make([]*node, 0, 8), n); len(work) > 0; {
		last := len(work) - 1
		work = append(work[:last], step(work[last])...)
	}
}

func (r *reading) resolve(n *node) {
	cascade(n, func(n *node) []*node {
		if n.unresolved--; n.unresolved != 0 {
			return nil
		}
		r.resolved++
		n.order = r.resolved
		r.findRaces(n)
		return n.after
	})
}

func (r *reading) end(d *trace.Done) {
	n := r.nodes[d.ID]
	if n == nil || n.ended || n.queue == nil {
		return
	}
	n.ended, n.done = true, d
	if c := n.command; d.Status != 0 {
		r.fail(n.name, d.Status, n.site)
	} else {
		t := r.commands.get(n.name)
		t.add(max(d.Length, 0))
		t.Bytes += c.Bytes
		if len(c.Global) > 0 {
			t.Kernel = true
			t.addSizes(c.Global, c.Local)
		}
	}
	r.settle(n)
}

func (r *reading) settle(n *node) {
	cascade(n, func(n *node) []*node {
		if n.unsettled--; n.unsettled != 0 {
			return nil
		}
		if n.queue != nil {
			r.emitCommand(n)
			n.path = n.path.then(n.name, n.span.Duration)
			r.longest = longer(r.longest, n.path)
		}
		after := n.after
		for _, next := range after {
			next.path = longer(next.path, n.path)
		}
		n.after, n.command, n.done = nil, nil, nil
		r.retire(n)
		return after
	})
}

func (r *reading) learn(n *node) {
	if n == nil {
		return
	}
	cascade(n, func(n *node) []*node {
		if n.known {
			return nil
		}
		before := n.before
		n.known = true
		r.retire(n)
		return before
	})
}

func (r *reading) retire(n *node) {
	if n.gone() {
		r.awaited = longer(r.awaited, n.path)
		n.before = nil
		delete(r.nodes, n.id)
	}
}
