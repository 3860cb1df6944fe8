package cl

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Dependency is something to wait for: an Event, a UserEvent or an *EventList.
type Dependency interface{ isDependency() }

func (Event) isDependency()      {}
func (*EventList) isDependency() {}

// A dependency has one of its fields set, or neither if it is nil.
type dependency struct {
	event driver.Event
	list  *listState
}

// resolve calls no method of d, which would move every Dependency to the heap.
func resolve(d Dependency) dependency {
	switch d := d.(type) {
	case Event:
		return dependency{event: d.event}
	case UserEvent:
		return dependency{event: d.event}
	case *EventList:
		return dependency{list: d.state()}
	}
	return dependency{}
}

// gather returns a call whose wait list holds the dependencies' events as they are now.
func gather(op string, dependencies []Dependency) *call {
	c := newCall(op)
	for _, d := range dependencies {
		c.depend(resolve(d))
	}
	return c
}

// Wait returns once all the dependencies have ended, with the first one's
// failure, or when ctx ends, with its error.
func Wait(ctx context.Context, dependencies ...Dependency) error {
	return gather("Wait", dependencies).wait(ctx)
}

// wait waits for the call's wait list, and ends the call.
func (c *call) wait(ctx context.Context) (first error) {
	defer c.recycle()
	if c.err != nil {
		return failure(c.op, c.err)
	}
	for _, event := range c.order.Wait {
		err := Event{event}.Wait(ctx)
		if _, failed := err.(*Error); err != nil && !failed { //nolint:errorlint // The context's error is never wrapped.
			return err
		}
		if first == nil {
			first = err
		}
	}
	return first
}

// EventList is a growing list of events. It collects them through Queue.Into
// and is waited for through Queue.After; one command may do both. The zero
// value is an empty list. Pass it by pointer, and copy it with Clone or Set.
type EventList struct {
	// Views point to the state and not to the list. If they kept the pointer
	// in a Dependency, escape analysis would put every Event passed as one on the heap.
	shared *listState
	made   atomic.Bool
}

var makingList sync.Mutex

func (l *EventList) state() *listState {
	if l == nil {
		return nil
	}
	if !l.made.Load() {
		makingList.Lock()
		defer makingList.Unlock()
		if l.shared == nil {
			l.shared = new(listState)
			l.made.Store(true)
		}
	}
	return l.shared
}

type listState struct {
	mu     sync.Mutex
	events []driver.Event
	closed atomic.Bool // changed with mu held
}

// NewEventList makes a list of the dependencies' events.
func NewEventList(dependencies ...Dependency) (*EventList, error) {
	l := new(EventList)
	if err := l.change("NewEventList", dependencies, false); err != nil {
		return nil, err
	}
	return l, nil
}

// Append adds the dependencies' events, which may be the list's own.
func (l *EventList) Append(dependencies ...Dependency) error {
	return l.change("EventList.Append", dependencies, false)
}

// Set replaces the list's events with the dependencies', which may be its own.
func (l *EventList) Set(dependencies ...Dependency) error {
	return l.change("EventList.Set", dependencies, true)
}

// Reset empties the list, and keeps its room for reuse.
func (l *EventList) Reset() error { return l.change("EventList.Reset", nil, true) }

func (l *EventList) change(op string, dependencies []Dependency, replace bool) error {
	c := gather(op, dependencies)
	defer c.recycle()
	s := l.state()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		c.fail(listClass.closed())
	}
	if c.err != nil {
		return failure(op, c.err)
	}
	if replace {
		s.events = emptied(s.events)
	}
	s.events = append(s.events, c.order.Wait...)
	return nil
}

// Clone returns a new list that shares this one's events.
func (l *EventList) Clone() (*EventList, error) { return NewEventList(l) }

// Len is the number of events.
func (l *EventList) Len() int {
	s := l.state()
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.events)
}

// At returns event i.
func (l *EventList) At(i int) (Event, error) {
	s := l.state()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed.Load():
		return Event{}, failure("EventList.At", listClass.closed())
	case i < 0 || i >= len(s.events):
		return Event{}, failure("EventList.At", invalid("index %d is outside a list of %d events", i, len(s.events)))
	}
	return Event{s.events[i]}, nil
}

// All iterates over the events that the list holds when the loop starts.
func (l *EventList) All() iter.Seq2[int, Event] {
	return func(yield func(int, Event) bool) {
		c := gather("EventList.All", []Dependency{l})
		defer c.recycle()
		for i, event := range c.order.Wait {
			if !yield(i, Event{event}) {
				return
			}
		}
	}
}

// Wait waits for all the events, as the function Wait does.
func (l *EventList) Wait(ctx context.Context) error { return Wait(ctx, l) }

// WaitRange waits for the events from index from up to, but not including, to.
func (l *EventList) WaitRange(ctx context.Context, from, to int) error {
	c := newCall("EventList.WaitRange")
	s := l.state()
	s.mu.Lock()
	switch {
	case s.closed.Load():
		c.fail(listClass.closed())
	case from < 0 || from > to || to > len(s.events):
		c.fail(invalid("the range [%d:%d] is outside a list of %d events", from, to, len(s.events)))
	default:
		c.order.Wait = append(c.order.Wait, s.events[from:to]...)
	}
	s.mu.Unlock()
	return c.wait(ctx)
}

// Close empties the list and refuses further use. The events themselves are unaffected.
func (l *EventList) Close() error {
	s := l.state()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = nil
	s.closed.Store(true)
	return nil
}

func (l *EventList) String() string {
	if l.state().closed.Load() {
		return "[closed]"
	}
	events := []Event{}
	for _, e := range l.All() {
		events = append(events, e)
	}
	return fmt.Sprint(events)
}

func (s *listState) appendTo(events []driver.Event) ([]driver.Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		return events, listClass.closed()
	}
	return append(events, s.events...), nil
}

// collect adds the event of an enqueue, unless the list was closed during it.
func (s *listState) collect(event driver.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed.Load() {
		s.events = append(s.events, event)
	}
}
