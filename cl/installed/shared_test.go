package installed_test

import (
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

type node struct {
	Next  cl.Pointer[node]
	Value int32
	_     int32
}

func TestKernelsFollowPointersIntoSharedBuffers(t *testing.T) {
	dev := open(t)
	q, sum := dev.Queue().WithoutEvents(), cl.Must(dev.BuildKernel(`
		typedef struct node { global struct node *next; int value; } node;
		kernel void sum(global int *total, global node *n) { for (; n; n = n->next) *total += n->value, n->value++; }`))
	tail := cl.Must(cl.NewBuffer[node](dev, 300, cl.Shared))
	part := cl.Must(tail.Sub(256, 2))
	cl.Must(part.WriteAt(q, []node{{Value: 100}}, 1))
	middle := cl.Must(cl.Wrap(dev, []node{{}, {Next: cl.Must(part.Pointer(1)), Value: 20}}, cl.Shared))
	head := cl.Must(cl.Upload(dev, []node{{Next: cl.Must(middle.Pointer(1)), Value: 3}}))
	total, gate, freed := cl.Must(cl.NewBuffer[int32](dev, 1, cl.Shared)), cl.Must(dev.NewUserEvent()), make(chan struct{})
	check(middle.OnFree(func() { close(freed) }))

	cl.Must(q.After(gate).Task(sum, total, head, cl.Reach(middle, part)))
	check(middle.Close()) // the launch keeps it
	check(gate.Complete())
	holds(t, total, q, 123)
	holds(t, part, q, node{}, node{Value: 101})
	check(q.Finish(background))
	<-freed
	// The driver must no longer be told of what has been freed.
	cl.Must(q.Task(sum, total, tail))
	holds(t, total, q, 123)
	if got := cl.Must(tail.Download(background, q))[0]; got != (node{Value: 1}) {
		t.Errorf("a new buffer's first node is %v after one visit", got)
	}
}
