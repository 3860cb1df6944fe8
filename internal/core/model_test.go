package core_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Random graphs are submitted by a thread for each queue, and compared with a
// sequential model. Commands pass values along every kind of ordering, in memory
// that the race detector watches.

type nodeKind int

const (
	userNode nodeKind = iota
	hostNode          // mixes the values of all that it follows
	copyNode          // copies one of them, within the enqueue if it can
	markerNode
	barrierNode
)

type node struct {
	kind     nodeKind
	queue    int
	fails    bool  // by itself
	waits    []int // its wait list
	follows  []int // and what its queue puts before it
	wantFail bool
	want     uint64

	created chan struct{}
	event   driver.Event
	users   atomic.Int32 // the enqueues still to name its event, and its own
	endings atomic.Int32
	status  atomic.Int32
}

func (n *node) used() {
	if n.users.Add(-1) == 0 {
		n.event.Release()
	}
}

func mix(self int, follows []int, value func(int) uint64) uint64 {
	sum := uint64(self) + 1
	for _, p := range follows {
		sum = sum*31 + value(p)
	}
	return sum
}

// plan makes a graph, and works out what each node must do.
func plan(random *rand.Rand, queues []*core.Queue, size int, failureRate float64) []*node {
	var nodes []*node
	earlier, barrier := make([][]int, len(queues)), make([][]int, len(queues))
	for i := range size {
		kind := []nodeKind{userNode, hostNode, hostNode, copyNode, copyNode, copyNode, markerNode, barrierNode}[random.IntN(8)]
		n := &node{kind: kind, queue: random.IntN(len(queues)), created: make(chan struct{})}
		n.fails = kind <= hostNode && random.Float64() < failureRate
		n.users.Store(1)
		nodes = append(nodes, n)
		if n.wantFail = n.fails; kind == userNode {
			continue
		}
		for range min(random.IntN(4), i) {
			n.waits = append(n.waits, i-1-random.IntN(min(i, 12)))
			nodes[n.waits[len(n.waits)-1]].users.Add(1)
		}
		n.follows = slices.Concat(n.waits, barrier[n.queue])
		if queues[n.queue].Properties()&outOfOrder == 0 || kind >= markerNode && n.waits == nil {
			n.follows = append(n.follows, earlier[n.queue]...)
		}
		if earlier[n.queue] = append(earlier[n.queue], i); kind == barrierNode {
			barrier[n.queue] = []int{i}
		}
		n.wantFail = n.fails || slices.ContainsFunc(n.follows, func(p int) bool { return nodes[p].wantFail })
		switch {
		case n.wantFail:
		case kind == hostNode:
			n.want = mix(i, n.follows, func(p int) uint64 { return nodes[p].want })
		case kind == copyNode && n.follows != nil:
			n.want = nodes[n.follows[len(n.follows)-1]].want
		}
	}
	return nodes
}

func (r *rig) enqueueNode(q *core.Queue, nodes []*node, i int, values []uint64, m *core.Mem) driver.Event {
	n, o := nodes[i], after()
	for _, p := range n.waits {
		<-nodes[p].created
		o.Wait = append(o.Wait, nodes[p].event)
		defer nodes[p].used()
	}
	switch n.kind {
	case userNode:
		return r.gate()
	case hostNode:
		return call(q, o, func() error {
			if n.fails {
				return errPlanted
			}
			values[i] = mix(i, n.follows, func(p int) uint64 { return values[p] })
			return nil
		})
	case copyNode:
		if n.follows == nil {
			return must(q.FillBuffer(m, word(0), 8*uint64(i), 8, o))
		}
		return must(q.CopyBuffer(m, m, 8*uint64(n.follows[len(n.follows)-1]), 8*uint64(i), 8, o))
	case markerNode:
		return must(q.Marker(o))
	}
	return must(q.Barrier(o))
}

// runGraph leaves the queues with every failure reported, so that the next graph starts afresh.
func (r *rig) runGraph(random *rand.Rand, queues []*core.Queue, forC bool) {
	nodes := plan(random, queues, 1+random.IntN(120), []float64{0, 0.03, 0.2}[random.IntN(3)])
	values := make([]uint64, len(nodes))
	m := wrap(r, values)
	var threads sync.WaitGroup
	for index, q := range queues {
		random := rand.New(rand.NewPCG(random.Uint64(), 0))
		threads.Go(func() {
			failed := false
			for i, n := range nodes {
				if n.queue != index {
					continue
				}
				n.event = r.enqueueNode(q, nodes, i, values, m)
				failed = failed || n.wantFail && n.kind != userNode
				if random.IntN(2) == 0 {
					n.endings.Store(-1) // it goes unwatched
				} else {
					r.ok(n.event.OnStatus(driver.COMPLETE, func(status int32) { n.status.Store(status); n.endings.Add(1) }))
				}
				close(n.created)
				if n.kind == userNode {
					threads.Go(func() { r.setSoon(n, i) })
					continue
				}
				if !failed && random.IntN(10) == 0 {
					r.ok(n.event.Wait(background))
				}
				n.used()
			}
			if err := q.Finish(background); err != nil && !failed || err == nil && failed && !forC {
				r.Errorf("queue %d: Finish gave %v", index, err)
			}
		})
	}
	threads.Wait()
	m.Release()
	for i, n := range nodes {
		if n.kind == userNode { // no Finish waits for its callback
			r.eventually("a user event's callback", func() bool { return n.endings.Load() != 0 })
		}
		endings, status := n.endings.Load(), n.status.Load()
		if values[i] != n.want || endings != -1 && (endings != 1 || status < 0 != n.wantFail) {
			r.Errorf("node %d: value %d, not %d; %d endings, with status %d", i, values[i], n.want, endings, status)
		}
	}
}

func (r *rig) setSoon(n *node, i int) {
	for range i % 8 * 4 {
		runtime.Gosched()
	}
	status := int32(driver.COMPLETE)
	if n.fails {
		status = -1
	}
	r.ok(n.event.Set(status, nil))
	n.used()
}

func TestRandomGraphsFollowTheModel(t *testing.T) {
	for seed := range uint64(150) {
		random, forC := rand.New(rand.NewPCG(seed, 1)), seed%2 == 0
		r := newRig(t, core.ContextOptions{ForC: forC})
		queues := []*core.Queue{r.q}
		for range random.IntN(4) {
			queues = append(queues, r.queue(random.Uint64N(4)))
		}
		for range 4 {
			r.runGraph(random, queues, forC)
		}
		// Any leaked object would keep the context alive.
		var destroyed atomic.Bool
		r.OnDestroy(func() { destroyed.Store(true) })
		for _, q := range queues {
			q.Release()
		}
		r.Release()
		r.eventually("the context's destruction", destroyed.Load)
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}
