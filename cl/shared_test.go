package cl_test

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

type node struct {
	Next  cl.Pointer[node]
	Value int32
	_     int32
}

const nodeSource = "typedef struct node { global struct node *next; int value; } node;\n"

// eachChecker runs a test on the built-in device, in each way that it checks accesses.
func eachChecker(t *testing.T, test func(r *rig)) {
	for name, option := range map[string]cl.Option{"native": cl.Choose("0"), "interp": cl.Target("interp"), "sanitizer": cl.Sanitize()} {
		t.Run(name, func(t *testing.T) {
			dev := cl.Must(cl.Open(cl.Choose("0"), option))
			defer dev.Close()
			test(&rig{t, dev, dev.Queue()})
		})
	}
}

func TestKernelsFollowPointersOnlyIntoWhatTheyReach(t *testing.T) {
	eachChecker(t, func(r *rig) {
		const items, count = 70, 9
		var buffers []cl.Memory
		heads := make([]node, items)
		for b := range count {
			nodes := make([]node, items)
			buffer := cl.Must(cl.Wrap(r.Device, nodes, cl.Shared))
			for i := b; i < items; i++ {
				nodes[i], heads[i].Next = node{Next: heads[i].Next, Value: int32(i)}, cl.Must(buffer.Pointer(i))
			}
			buffers = append(buffers, buffer)
		}
		sum := r.kernel(nodeSource + `kernel void sum(global int *sums, global const node *heads) {
			int i = get_global_id(0), sum = 0;
			for (global node *n = heads[i].next; n; n = n->next) sum += n->value;
			sums[i] = sum;
		}`)
		sums, list, want := cl.Must(cl.NewBuffer[int32](r.Device, items)), cl.Must(cl.Upload(r.Device, heads)), make([]int32, items)
		for i := range want {
			want[i] = int32(i * min(i+1, count))
		}
		r.ok(r.q.Run(background, sum, cl.Global(items), sums, list, cl.Reach(buffers...)))
		r.holds(sums, want...)
		r.fails(r.q.Run(background, sum, cl.Global(items), sums, list), cl.ErrFault)
		r.fails(r.q.Run(background, sum, cl.Global(items), sums, list, cl.Reach(buffers[:count-1]...)), cl.ErrFault)
		r.fails(r.q.Run(background, sum, cl.Global(items), sums, list, cl.Reach(sums)), cl.ErrArgument, "cl.Shared")
		buffers[0].Close()
		r.fails(r.q.Run(background, sum, cl.Global(items), sums, list, cl.Reach(buffers...)), cl.ErrClosed)
	})
}

func TestAPointerInMemoryStopsAtItsBuffersEnd(t *testing.T) {
	eachChecker(t, func(r *rig) {
		fill := r.kernel(`typedef struct { global int *to; } ref;
			kernel void fill(global ref *r, int step) { r->to[get_global_id(0) * step] = 1; }`)
		data := make([]int32, 200)
		inner := cl.Must(cl.Wrap(r.Device, data[50:150], cl.Shared))
		from := func(i int) *cl.Buffer[cl.Pointer[int32]] {
			return cl.Must(cl.Upload(r.Device, []cl.Pointer[int32]{cl.Must(inner.Pointer(i))}))
		}
		r.fails(r.q.Run(background, fill, cl.Global(101), from(0), 1, cl.Reach(inner)), cl.ErrFault)
		r.fails(r.q.Run(background, fill, cl.Global(101), from(99), -1, cl.Reach(inner)), cl.ErrFault)
		r.ok(r.q.Run(background, fill, cl.Global(100), from(0), 1, cl.Reach(inner)))
		same(r, data[48:52], []int32{0, 0, 1, 1})
		same(r, data[148:152], []int32{1, 1, 0, 0})
	})
}

func TestTheHostFollowsPointersThatAKernelStores(t *testing.T) {
	eachChecker(t, func(r *rig) {
		link := r.kernel(nodeSource + `kernel void link(global node *n) { int i = get_global_id(0); n[i].next = n + (i + 3) % 20; }`)
		nodes := cl.Must(cl.NewBuffer[node](r.Device, 20, cl.Shared))
		r.ok(r.q.Run(background, link, cl.Global(20), nodes))
		for i, n := range cl.Must(nodes.Download(background, r.q)) {
			if next, ok := nodes.Index(n.Next); !ok || next != (i+3)%20 {
				r.Errorf("node %d points to %#x, which is element %d (%v)", i, n.Next, next, ok)
			}
		}
		if _, ok := nodes.Index(cl.Must(nodes.Pointer(20))); ok {
			r.Error("the end of the buffer is an element")
		}
		same(r, []cl.Pointer[node]{cl.Must(cl.Must(nodes.Sub(8, 4)).Pointer(1))}, []cl.Pointer[node]{cl.Must(nodes.Pointer(9))})
		r.fails(errOf(nodes.Pointer(21)), cl.ErrInvalid)
		r.fails(errOf(r.ints(1).Pointer(0)), cl.ErrInvalid, "cl.Shared")
	})
}

func TestAPendingLaunchKeepsWhatItReaches(t *testing.T) {
	eachChecker(t, func(r *rig) {
		value := cl.Must(cl.Upload(r.Device, []int32{7}, cl.Shared))
		pointer, freed := cl.Must(cl.Upload(r.Device, []cl.Pointer[int32]{cl.Must(value.Pointer(0))})), whenFreed(value)
		fetch := r.kernel(`typedef struct { global int *to; } ref; kernel void fetch(global int *out, global ref *r) { *out = *r->to; }`)
		out, gate := r.ints(0), r.gate()
		cl.Must(r.q.After(gate).Task(fetch, out, pointer, cl.Reach(value)))
		if value.Close(); isClosed(freed) {
			r.Fatal("the buffer was freed under a pending launch")
		}
		r.ok(gate.Complete())
		r.holds(out, 7)
		<-freed
	})
}

func TestAtomicsAreSharedWithARunningKernel(t *testing.T) {
	dev := cl.Must(cl.Open(cl.Choose("0")))
	defer dev.Close()
	turn := make([]int32, 1)
	answer := cl.Must(dev.BuildKernel(`kernel void answer(global int *turn) { while (atomic_cmpxchg(turn, 1, 2) != 1); }`))
	done := cl.Must(dev.Queue().Task(answer, cl.Must(cl.Wrap(dev, turn, cl.Shared))))
	for atomic.StoreInt32(&turn[0], 1); atomic.LoadInt32(&turn[0]) != 2; {
		runtime.Gosched()
	}
	if err := done.Wait(background); err != nil {
		t.Error(err)
	}
}
