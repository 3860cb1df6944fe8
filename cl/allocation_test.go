//go:build !race

// Under the race detector, pools drop what they are given.

package cl_test

import (
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func launchWithEveryKind(q *cl.Queue, k *cl.Kernel, b *cl.Buffer[int32], n int) {
	cl.Must(q.Launch(k, cl.Global(1).Local(1), b, float32(n), n, [4]float32{float32(n)}, cl.Local[int32](n%9+300)))
}

func TestEnqueuesAllocateOnlyTheirEvent(t *testing.T) {
	if target.Available()[0] == target.Interp {
		t.Skip("the interpreter allocates")
	}
	devicetest.NeedBuiltIn(t, "this promise")
	r := open(t)
	k := r.kernel(`kernel void k(global int *p, float a, int n, float4 v, local int *s) { p[0] = n; }`)
	b, host, passed := r.ints(0), make([]int32, 1), r.done(r.q.Marker())
	var list cl.EventList
	n := 1000
	tests := []struct {
		name    string
		allowed float64
		f       func()
	}{
		{"launch", 1, func() { launchWithEveryKind(r.q.After(passed, passed), k, b, n) }},
		{"launch without an event", 0, func() { launchWithEveryKind(r.q.WithoutEvents(), k, b, n) }},
		{"run", 0, func() { check(r.q.Run(background, k, cl.Global(1), b, 1.5, n, [4]float32{}, cl.Local[int32](1))) }},
		{"write, fill and read", 3, func() { cl.Must(b.Write(r.q, host)); cl.Must(b.Fill(r.q, int32(n))); cl.Must(b.Read(r.q, host)) }},
		{"a list reused", 1, func() {
			check(list.Reset())
			check(list.Append(passed, &list))
			cl.Must(r.q.After(&list).Into(&list).Marker())
			check(list.Wait(background))
		}},
	}
	for _, test := range tests {
		if got := testing.AllocsPerRun(200, func() { n++; test.f(); check(r.q.Finish(background)) }); got > test.allowed {
			t.Errorf("%s: %v allocations, want at most %v", test.name, got, test.allowed)
		}
	}
}
