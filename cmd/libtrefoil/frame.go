//go:build cgo && linux

package main

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// The parts that many frames share, and the forms that C gives lists.

// result is the first word of a frame: the pointer that the call returns, if it returns one.
type result struct{ pointer uintptr }

func (r *result) created(o driver.Object, err error) error {
	if err == nil {
		r.pointer, err = publish(o, 0)
	}
	return err
}

// answer is where a query's answer goes.
type answer struct {
	room  uint64
	value unsafe.Pointer
	size  *uint64
}

func (a *answer) give(value any, err error) error {
	if err != nil {
		return err
	}
	size, err := core.Answer(value, driver.Host{Pointer: a.value, Size: a.room})
	if err == nil {
		store(a.size, size)
	}
	return err
}

// describe answers a query of an object. In the core the program's references count as one.
func describe[T any, P interface {
	*T
	Info(uint32) (any, error)
}](a *answer, r ref[T], param, referenceCount uint32) error {
	value, err := P(r.get()).Info(param)
	if count := counter(uintptr(r)); param == referenceCount && count != nil {
		value = value.(uint32) + uint32(max(atomic.LoadInt32(count)-1, 0))
	}
	return a.give(value, err)
}

// order is a command's wait list, and where its event goes.
type order struct {
	waits    uint32
	_        uint32
	waitList *ref[core.Event]
	event    *ref[core.Event]
}

type enqueuer func(*core.Queue, driver.Order) (driver.Event, error)

func (a *order) submit(queue ref[core.Queue], blocking uint32, enqueue enqueuer) error {
	if (a.waits == 0) != (a.waitList == nil) {
		return driver.Errorf(driver.INVALID_EVENT_WAIT_LIST, "the wait list must be null exactly when its length, %d, is zero", a.waits)
	}
	o := driver.Order{Event: a.event != nil, Block: blocking != 0}
	if a.waits != 0 {
		events := borrowEvents(a.waitList, a.waits)
		defer events.giveBack()
		o.Wait = *events
	}
	e, err := enqueue(queue.get(), o)
	if e == nil {
		return err
	}
	h, err := publish(e, queue)
	if err == nil {
		*a.event = ref[core.Event](h)
	}
	return err
}

type eventList []driver.Event

var eventLists = sync.Pool{New: func() any { return new(eventList) }}

func borrowEvents(first *ref[core.Event], n uint32) *eventList {
	list := eventLists.Get().(*eventList)
	for _, r := range array(first, n) {
		*list = append(*list, r.get())
	}
	return list
}

func (l *eventList) giveBack() {
	clear(*l)
	*l = (*l)[:0]
	eventLists.Put(l)
}

// array is empty if it is null.
func array[T any, N uint32 | uint64](first *T, n N) []T {
	if first == nil {
		return nil
	}
	return unsafe.Slice(first, n)
}

func getAll[T any](first *ref[T], n uint32) (objects []*T) {
	for _, r := range array(first, n) {
		objects = append(objects, r.get())
	}
	return objects
}

// checkList judges a list that may be left out.
func checkList[T any](first *T, n uint32, name string) error {
	if (first == nil) != (n == 0) {
		return driver.Errorf(driver.INVALID_VALUE, "%s must be null exactly when its length, %d, is zero", name, n)
	}
	return nil
}

// optional returns a list of objects that may be left out.
func optional[T any](first *ref[T], n uint32, name string) ([]*T, error) {
	return getAll(first, n), checkList(first, n, name)
}

// terminated returns a list up to and including the zero that ends it, which it seeks at every stride-th word.
func terminated(first *uint64, stride int) []uint64 {
	if first == nil {
		return nil
	}
	for n := 0; ; n += stride {
		if list := unsafe.Slice(first, n+1); list[n] == 0 {
			return list
		}
	}
}

func properties(first *uint64) []uint64 { return terminated(first, 2) }

// fill answers a call that lists as many values as there is room for, and counts them all.
func fill[T any](values []T, room uint32, out *T, count *uint32) {
	copy(array(out, room), values)
	store(count, uint32(len(values)))
}

func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

func host(p unsafe.Pointer) driver.Host {
	if p == nil {
		return driver.Host{}
	}
	return driver.Host{Pointer: p, Size: driver.UnknownSize}
}

func null(name string) error { return driver.Errorf(driver.INVALID_VALUE, "%s is null", name) }
