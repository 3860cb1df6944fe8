package core_test

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

const counter = "kernel void k(global uint *v, uint n) { for (uint i = 0; i < n; i++) v[0] += v[0] >= i; }"

func TestProgressNeedsNoFlushAndNoWaiter(t *testing.T) {
	r := goRig(t)
	total := []uint32{0}
	k, big := r.kernel(counter, wrap(r, total), 1), r.buffer(1<<20)
	queues := []*core.Queue{r.q, r.queue(outOfOrder), r.queue(inOrder)}
	for range 3 {
		gate := r.gate()
		last := gate
		for i := range 30 {
			last = must(queues[i%3].Launch(k, items(1), after(last)))
			last = must(queues[i%2].FillBuffer(big, word(1), 0, 1<<(2+i%19), after(last)))
		}
		r.open(gate)
		r.ends(last)
		r.ends(must(r.q.Launch(k, items(1), after())))
	}
	r.equal(total[0], uint32(93))
}

func TestOutOfOrder(t *testing.T) {
	r := goRig(t)
	holders := map[string]struct {
		enqueue    func(q *core.Queue, gate driver.Event) (driver.Event, error)
		holds, all bool
	}{
		"marker":       {enqueue: func(q *core.Queue, gate driver.Event) (driver.Event, error) { return q.Marker(after(gate)) }},
		"empty marker": {enqueue: func(q *core.Queue, _ driver.Event) (driver.Event, error) { return q.Marker(after()) }, all: true},
		"barrier":      {enqueue: func(q *core.Queue, gate driver.Event) (driver.Event, error) { return q.Barrier(after(gate)) }, holds: true},
		"empty barrier": {
			enqueue: func(q *core.Queue, _ driver.Event) (driver.Event, error) { return q.Barrier(after()) }, holds: true, all: true,
		},
		"wait for events": {
			enqueue: func(q *core.Queue, gate driver.Event) (driver.Event, error) {
				return gate, q.WaitForEvents([]driver.Event{gate})
			}, holds: true,
		},
	}
	for _, h := range holders {
		q, crowd, gate := r.queue(outOfOrder), r.gate(), r.gate()
		for range 1000 {
			must(q.Marker(after(crowd)))
		}
		r.ok(call(q, after(), func() error { return nil }).Wait(background))
		holder := must(h.enqueue(q, gate))
		follower := must(q.FillBuffer(r.buffer(4), word(1), 0, 4, after()))
		r.equal(follower.Status() == driver.QUEUED, h.holds)
		r.open(gate)
		if h.all {
			r.status(holder, driver.QUEUED)
			r.open(crowd)
		}
		r.ok(errors.Join(holder.Wait(background), follower.Wait(background)))
	}
}

func TestChangingProperties(t *testing.T) {
	r := goRig(t)
	q, first, second := r.q, r.gate(), r.gate()
	fill := func(o driver.Order) driver.Event { return must(q.FillBuffer(r.buffer(4), word(1), 0, 4, o)) }
	untimed := fill(after(first))
	r.equal(must(q.SetProperties(outOfOrder|profiling, true)), uint64(0))
	blocked, overtaking := fill(after(second)), fill(after())
	r.status(overtaking, driver.QUEUED)
	r.open(first)
	r.ok(overtaking.Wait(background))
	r.equal(must(q.SetProperties(outOfOrder, false)), uint64(outOfOrder|profiling))
	last := fill(after())
	r.status(last, driver.QUEUED)
	r.open(second)
	r.ok(last.Wait(background))
	r.ok(errOf(blocked.Profile()))
	r.code(errOf(untimed.Profile()), driver.PROFILING_INFO_NOT_AVAILABLE)
	r.code(errOf(q.SetProperties(driver.QUEUE_ON_DEVICE, true)), driver.INVALID_VALUE)
	r.equal(q.Properties(), uint64(profiling))
}

func TestProfilingIsInNanoseconds(t *testing.T) {
	r := goRig(t)
	var inside time.Duration
	start := time.Now()
	e := call(r.queue(profiling), driver.Order{Event: true, Block: true}, func() error {
		start := time.Now()
		time.Sleep(2 * time.Millisecond)
		inside = time.Since(start)
		return nil
	})
	outside, p := time.Since(start), must(e.Profile())
	if took := time.Duration(p.Ended - p.Started); took < inside || took > outside {
		t.Errorf("%v is not between %v and %v", took, inside, outside)
	}
}

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // which empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestDeepGraphsNeedNoStackAndLeaveNoMemory(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	r := goRig(t)
	before := heapInUse()
	for _, shape := range graphShapes {
		for _, status := range []int32{driver.COMPLETE, -1} {
			q, gate := r.queue(shape.properties), r.gate()
			last := shape.build(q, gate, 30_000)
			r.ok(gate.Set(status, nil))
			r.equal(last.Wait(background) == nil, status == driver.COMPLETE)
			defer runtime.KeepAlive([]any{q, gate, last})
		}
	}
	if grown := heapInUse() - before; grown > 1<<20 {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
}

// graphShapes build n commands behind a gate, and return an event that follows them all.
var graphShapes = []struct {
	name       string
	properties uint64
	build      func(q *core.Queue, gate driver.Event, n int) driver.Event
}{
	{"chain", outOfOrder, func(q *core.Queue, gate driver.Event, n int) driver.Event {
		o := after(gate)
		gate.Retain()
		for range n {
			e := must(q.Marker(o))
			o.Wait[0].Release()
			o.Wait[0] = e
		}
		return o.Wait[0]
	}},
	{"fan", outOfOrder, func(q *core.Queue, gate driver.Event, n int) driver.Event {
		events, o := make([]driver.Event, n), after(gate)
		for i := range events {
			events[i] = must(q.Marker(o))
			defer events[i].Release()
		}
		return must(q.Marker(after(events...)))
	}},
	{"gate", inOrder, func(q *core.Queue, gate driver.Event, n int) driver.Event {
		o := driver.Order{Wait: []driver.Event{gate}}
		for range n {
			must(q.Marker(o))
		}
		return must(q.Marker(after()))
	}},
	{"barriers", outOfOrder, func(q *core.Queue, gate driver.Event, n int) driver.Event {
		o := driver.Order{Wait: []driver.Event{gate}}
		for range n {
			must(q.Barrier(o))
		}
		return must(q.Marker(after()))
	}},
}

func TestAPendingCommandKeepsWhatItNeeds(t *testing.T) {
	r := cRig(t)
	out := make([]uint32, 2)
	parent, gate := wrap(r, out), r.gate().(*core.Event)
	sub := must(parent.SubBuffer(0, 0, 8)).(*core.Mem)
	k := r.kernel("kernel void k(global uint *p, uint v) { p[v] = 7; }", sub, 1)
	r.equal(sub.References(), uint32(1))
	e := must(r.q.Task(k, after(gate))).(*core.Event)
	r.ok(k.SetValue(1, word(0)))

	var order []string
	destroyed := make(chan bool)
	sub.OnDestroy(func() { order = append(order, "sub-buffer") })
	parent.OnDestroy(func() { order = append(order, "registered first") })
	parent.OnDestroy(func() { order = append(order, "registered last") })
	r.OnDestroy(func() { close(destroyed) })
	handles := []*uintptr{&r.Handle, &r.q.Handle, &parent.Handle, &sub.Handle, &k.Handle, &gate.Handle, &e.Handle}
	for i, h := range handles {
		*h = uintptr(i + 1)
	}
	freed := func() (n int) {
		freedHandles.Range(func(_, _ any) bool { n++; return true })
		return n
	}
	freedHandles.Clear()
	for _, o := range []driver.Object{r.Context, r.q, parent, sub, k, gate, e} {
		o.Release()
	}
	r.equal(freed(), 0)
	r.open(gate)
	<-destroyed
	r.eventually("the freeing of every handle", func() bool { return freed() == len(handles) })
	r.equal(out, []uint32{0, 7})
	r.equal(order, []string{"sub-buffer", "registered last", "registered first"})
}

func TestThreadsShareAQueue(t *testing.T) {
	r := goRig(t)
	total := []uint32{0}
	m := wrap(r, total)
	looping, brief := r.kernel(counter, m, 1), r.kernel("kernel void k(global uint *v) { v[0]++; }", m)
	var wg sync.WaitGroup
	for thread := range 8 {
		wg.Go(func() {
			for i := range 200 {
				k := []*core.Kernel{brief, brief, looping}[(i+thread)%3]
				must(r.q.Launch(k, items(1), driver.Order{Block: i%16 == thread}))
				if i%50 == thread {
					r.ok(r.q.Finish(background))
				}
			}
		})
	}
	wg.Wait()
	r.ok(r.q.Finish(background))
	r.equal(total[0], uint32(1600))
}

func TestSmallCommandsDoNotAllocate(t *testing.T) {
	r := goRig(t)
	m, host := r.buffer(64), driver.HostOf(make([]byte, 64))
	k, value := r.kernel("kernel void k(global uint *v, uint i) { v[i]++; }", m, 0), word(1)
	must(r.q.Launch(k, items(1), blocking))
	r.equal(testing.AllocsPerRun(100, func() {
		r.ok(errors.Join(k.SetMem(0, m), k.SetValue(1, value)))
		must(r.q.WriteBuffer(m, 0, 64, host, blocking))
		must(r.q.FillBuffer(m, value, 0, 64, driver.Order{}))
		must(r.q.Launch(k, items(1), driver.Order{}))
		r.ok(r.q.Finish(background))
	}), 0.0)
}
