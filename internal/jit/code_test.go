package jit

import (
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/pages"
)

func TestArgumentsAndResult(t *testing.T) {
	code, s := load(t, subtract), newStack(t)
	for _, call := range []func(*Stack, uintptr, uintptr) (uint64, error){code.Call, code.CallBrief} {
		if got, err := call(s, 1<<40, 1); got != 1<<40-1 || err != nil {
			t.Errorf("got %#x, %v", got, err)
		}
	}
}

func TestRunsOnItsOwnAlignedStack(t *testing.T) {
	s := newStack(t)
	sp, err := load(t, stackPointer).Call(s, 0, 0)
	if want := uint64(pages.Address(s.memory) + StackSize); sp != want || sp%64 != 0 || err != nil {
		t.Errorf("the stack pointer is %#x, want %#x; error %v", sp, want, err)
	}
}

func TestGoSurvivesClobberedRegisters(t *testing.T) {
	code, s := load(t, clobber), newStack(t)
	if _, err := code.Call(s, 0, 0); err != nil {
		t.Fatal(err)
	}
	zeroed := new([4]uint64)
	runtime.GC()
	if *zeroed != [4]uint64{} {
		t.Errorf("new memory holds %x", *zeroed)
	}
}

// waiter is a call that runs until it is told to finish.
type waiter struct {
	started, finish atomic.Uint32
	done            chan error
}

func (w *waiter) run(code *Code, s *Stack) {
	_, err := code.Call(s, uintptr(unsafe.Pointer(&w.started)), uintptr(unsafe.Pointer(&w.finish)))
	w.done <- err
}

func startWaiter(code *Code, s *Stack) *waiter {
	w := &waiter{done: make(chan error)}
	go w.run(code, s)
	for w.started.Load() == 0 {
		runtime.Gosched()
	}
	return w
}

// The call ends only after the collections have, so holding them up would hang.
func TestLongCallHoldsUpNeitherCollectorNorProfilers(t *testing.T) {
	code, s := load(t, signalAndWait), newStack(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	w := startWaiter(code, s)
	for range 20 {
		runtime.GC()
		runtime.Stack(make([]byte, 1<<16), true)
	}
	w.finish.Store(1)
	if err := <-w.done; err != nil {
		t.Error(err)
	}
}

func TestStacksAreLimitedAndReused(t *testing.T) {
	var last *Stack
	for range MaxStacks {
		last = newStack(t)
	}
	if _, err := NewStack(); !errors.Is(err, ErrTooManyStacks) {
		t.Fatalf("one stack too many: %v", err)
	}
	last.Free()
	if got, err := load(t, subtract).Call(newStack(t), 5, 3); got != 2 || err != nil {
		t.Errorf("on a reused stack: %d, %v", got, err)
	}
}

func TestCancelledStackRefusesCallsUntilResumed(t *testing.T) {
	code, s := load(t, subtract), newStack(t)
	s.Cancel()
	if _, err := code.Call(s, 5, 3); !errors.Is(err, ErrCancelled) {
		t.Errorf("after Cancel: %v", err)
	}
	s.Resume()
	if got, err := code.Call(s, 5, 3); got != 2 || err != nil {
		t.Errorf("after Resume: %d, %v", got, err)
	}
}

func TestEmptyCodeIsRefused(t *testing.T) {
	if _, err := Load(nil); err == nil {
		t.Error("no error")
	}
}

func BenchmarkCall(b *testing.B) {
	code, s := load(b, subtract), newStack(b)
	for b.Loop() {
		_, _ = code.Call(s, 2, 1)
	}
}

func BenchmarkCallBrief(b *testing.B) {
	code, s := load(b, subtract), newStack(b)
	for b.Loop() {
		_, _ = code.CallBrief(s, 2, 1)
	}
}
