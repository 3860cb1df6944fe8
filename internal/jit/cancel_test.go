package jit

import (
	"errors"
	"runtime"
	"testing"
)

func needInterruption(t *testing.T) {
	if !Interruptible {
		t.Skip("running code cannot be stopped on this system")
	}
}

func TestCancelStopsOnlyItsOwnEndlessCall(t *testing.T) {
	needInterruption(t)
	code, s := load(t, signalAndWait), newStack(t)
	bystander := startWaiter(code, newStack(t))
	for range 20 {
		w := startWaiter(code, s)
		s.Cancel()
		if err := <-w.done; !errors.Is(err, ErrCancelled) {
			t.Errorf("got %v", err)
		}
		s.Resume()
	}
	bystander.finish.Store(1)
	if err := <-bystander.done; err != nil {
		t.Errorf("the other call: %v", err)
	}
}

func TestCancelRacingWithEntry(t *testing.T) {
	needInterruption(t)
	code, s, w := load(t, signalAndWait), newStack(t), &waiter{done: make(chan error)}
	for i := range 300 {
		go w.run(code, s)
		for range i % 4 {
			runtime.Gosched()
		}
		s.Cancel()
		if err := <-w.done; !errors.Is(err, ErrCancelled) {
			t.Fatalf("got %v", err)
		}
		s.Resume()
	}
}
