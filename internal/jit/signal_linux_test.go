//go:build amd64 || arm64

package jit

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/trefoil-cl/trefoil/internal/testenv"
)

func wantFault(t *testing.T, err error, want Fault) {
	t.Helper()
	if got := (*Fault)(nil); !errors.As(err, &got) || *got != want {
		t.Errorf("got %#v, want %+v", err, want)
	}
}

var nowhere *int

func wantNilPanic(t *testing.T) {
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	*nowhere = 1
}

func TestFaultsFromManyThreadsBesideNilPanics(t *testing.T) {
	code := load(t, read)
	var group sync.WaitGroup
	for range 4 {
		s, number := newStack(t), new(uint64)
		group.Go(func() {
			for i := uintptr(0); i < 2000 && !t.Failed(); i++ {
				_, err := code.Call(s, i, 0)
				wantFault(t, err, Fault{Offset: 4, Address: i})
				wantNilPanic(t)
				*number = uint64(i)
				if got, err := code.Call(s, uintptr(unsafe.Pointer(number)), 0); got != *number || err != nil {
					t.Errorf("after a fault: %d, %v", got, err)
				}
			}
		})
	}
	runtime.GC()
	group.Wait()
}

func TestFaultInBriefCall(t *testing.T) {
	_, err := load(t, read).CallBrief(newStack(t), 8, 0)
	wantFault(t, err, Fault{Offset: 4, Address: 8})
}

func TestWildJump(t *testing.T) {
	_, err := load(t, jump).Call(newStack(t), 64, 0)
	wantFault(t, err, Fault{Offset: -1, Address: 64})
}

func TestIllegalInstruction(t *testing.T) {
	code := load(t, undefined)
	_, err := code.Call(newStack(t), 0, 0)
	wantFault(t, err, Fault{Address: code.Address(), Illegal: true})
}

func TestStackOverflow(t *testing.T) {
	_, err := load(t, overflow).Call(newStack(t), 0, 0)
	if fault := (*Fault)(nil); !errors.As(err, &fault) || !fault.Overflow || fault.Offset != 0 {
		t.Errorf("got %#v", err)
	}
}

func TestHandlerReturnsAfterBeingReset(t *testing.T) {
	code := load(t, read)
	newStack(t)
	var before action
	defer sigaction(unix.SIGSEGV, &before, nil)
	for range 2 * handlerCopies {
		var old action
		sigaction(unix.SIGSEGV, &action{}, &old)
		if before == (action{}) {
			before = old
		}
		_, err := code.Call(newStack(t), 8, 0)
		wantFault(t, err, Fault{Offset: 4, Address: 8})
	}
}

// The host has handlers of its own, from before and after ours, and an unusual rounding mode.
func TestInsideCHost(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a shared library")
	}
	testenv.Need(t, "gcc")
	dir := t.TempDir()
	library, host := filepath.Join(dir, "libguest.so"), filepath.Join(dir, "host")
	for _, words := range [][]string{
		{"env", "CGO_ENABLED=1", "go", "build", "-buildmode=c-shared", "-o", library, "./testdata/guest"},
		{"gcc", "-Wall", "-Werror", "-o", host, "testdata/host.c", library, "-lm", "-pthread"},
		{host},
	} {
		if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", words, err, output)
		}
	}
}
