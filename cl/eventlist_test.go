package cl_test

import (
	"context"
	"runtime"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
)

func events(l *cl.EventList) (all []cl.Event) {
	for _, e := range l.All() {
		all = append(all, e)
	}
	return all
}

func TestListCollectsAndIsWaitedForInOneCall(t *testing.T) {
	r := open(t, cl.OutOfOrder)
	gate := r.gate()
	list := cl.Must(cl.NewEventList(gate))
	var order []int32
	for q, i := r.q.After(list).Into(list), int32(0); i < 50; i++ {
		if e := cl.Must(q.Call(func() { order = append(order, i) })); cl.Must(list.At(list.Len()-1)) != e {
			t.Fatal("the list does not end with the new event")
		}
	}
	r.ok(gate.Complete())
	r.ok(list.Wait(background))
	same(t, order, count(50))

	r.fails(errOf(r.ints(0).FillAt(r.q.Into(list), 0, 5, 1)), cl.ErrInvalid)
	if list.Len() != 51 {
		t.Errorf("the list has %d events, want 51", list.Len())
	}
}

func TestListsAreBuiltAppendedCopiedAndPrinted(t *testing.T) {
	r := open(t)
	a, b := r.done(r.q.Marker()), r.gate().Event
	list := cl.Must(cl.NewEventList(a, b))
	if got := list.String(); got != "[marker (complete) user event (submitted)]" {
		t.Errorf("String() = %q", got)
	}
	clone := cl.Must(list.Clone())
	r.ok(list.Set(list))
	r.ok(list.Append(list, a))
	same(t, events(list), []cl.Event{a, b, a, b, a})
	r.ok(list.Set(b, clone))
	same(t, events(list), []cl.Event{b, a, b})
	for i, e := range list.All() {
		r.ok(list.Append(e)) // the loop does not see these
		if i == 1 {
			break
		}
	}
	same(t, events(list), []cl.Event{b, a, b, b, a})

	r.ok(list.Reset())
	same(t, events(list), nil)
	r.ok(list.Close())
	runtime.GC()
	same(t, events(clone), []cl.Event{a, b})
	r.status(a, cl.Complete)
}

func TestListWaitsForExactlyItsRange(t *testing.T) {
	r := open(t)
	open, failed, passed := r.gate(), r.gate(), r.done(r.q.Marker())
	r.ok(failed.Fail(errPlanted))
	list := cl.Must(cl.NewEventList(open, passed, passed, failed))
	r.ok(list.WaitRange(background, 1, 3))
	r.ok(list.WaitRange(background, 0, 0))
	r.ok(new(cl.EventList).Wait(background))
	r.ok(cl.Wait(background))
	r.fails(list.WaitRange(background, 2, 4), errPlanted)
	r.fails(list.WaitRange(cancelled(), 0, 2), context.Canceled)
	r.fails(cl.Wait(cancelled(), failed, open), context.Canceled) // a failure does not cut the wait short
	r.ok(open.Complete())
	r.fails(list.Wait(background), errPlanted)
}

func TestListMisuseIsAClearError(t *testing.T) {
	r := open(t)
	e := r.done(r.q.Marker())
	list := cl.Must(cl.NewEventList(e))
	r.fails(errOf(list.At(1)), cl.ErrInvalid, "index 1", "list of 1")
	r.fails(errOf(list.At(-1)), cl.ErrInvalid, "index -1")
	for _, bounds := range [][2]int{{-1, 0}, {0, 2}, {1, 0}} {
		r.fails(list.WaitRange(background, bounds[0], bounds[1]), cl.ErrInvalid, "outside")
	}
	r.fails(list.Set(e, cl.Event{}), cl.ErrInvalid, "zero Event")
	r.fails(errOf(cl.NewEventList(nil)), cl.ErrInvalid, "nil")
	same(t, events(list), []cl.Event{e})

	r.ok(list.Close())
	r.ok(list.Close())
	for _, err := range []error{
		list.Append(e), list.Set(), list.Reset(), list.Wait(background), list.WaitRange(background, 0, 0),
		errOf(list.At(0)), errOf(list.Clone()), errOf(r.q.After(list).Marker()), errOf(r.q.Into(list).Marker()),
	} {
		r.fails(err, cl.ErrClosed, "event list is closed")
	}
}
