package cl_test

import (
	"context"
	"errors"
	"flag"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

// NVIDIA's driver can take longer to release the last contexts than goleak waits.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/trefoil-cl/trefoil/cl/installed.(*clContext).Release"))
}

func TestOnPoCL(t *testing.T) { devicetest.RepeatOnPoCL(t) }

var (
	background = context.Background()
	errPlanted = errors.New("planted failure")
)

const (
	addSource     = `kernel void add(global int *p, int n) { p[get_global_id(0)] += n; }`
	endlessSource = `kernel void endless(global volatile int *p) { for (;;) p[0] = 1; }`
)

// A rig is an open device with shorthands that fail the test.
type rig struct {
	testing.TB
	*cl.Device
	q *cl.Queue
}

func open(t testing.TB, flags ...cl.QueueFlags) *rig {
	dev := cl.Must(cl.Open())
	t.Cleanup(func() { dev.Close() })
	return &rig{t, dev, cl.Must(dev.NewQueue(flags...))}
}

func (r *rig) kernel(source string) *cl.Kernel { return cl.Must(r.BuildKernel(source)) }
func (r *rig) gate() cl.UserEvent              { return cl.Must(r.NewUserEvent()) }

func (r *rig) ints(values ...int32) *cl.Buffer[int32] { return cl.Must(cl.Upload(r.Device, values)) }

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// done waits for a command that must succeed.
func (r *rig) done(e cl.Event, err error) cl.Event {
	r.Helper()
	r.ok(err)
	r.ok(e.Wait(background))
	return e
}

// fails checks an error's kind, and the words in its message.
func (r *rig) fails(err, kind error, words ...string) {
	r.Helper()
	if !errors.Is(err, kind) {
		r.Errorf("got error %v, want %v", err, kind)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			r.Errorf("error %q does not mention %q", err, word)
		}
	}
}

func (r *rig) status(e cl.Event, want cl.Status) {
	r.Helper()
	if got := e.Status(); got != want {
		r.Errorf("the %s is %v, want %v", e.Command(), got, want)
	}
}

func (r *rig) holds(b *cl.Buffer[int32], want ...int32) {
	r.Helper()
	same(r, cl.Must(b.Download(background, r.q)), want)
}

func same[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

func count(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(background)
	cancel()
	return ctx
}

// collectUntil runs the collector until c is closed. The test's own time limit catches a leak.
func collectUntil(c <-chan struct{}) {
	for {
		runtime.GC()
		select {
		case <-c:
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func whenFreed(b interface{ OnFree(func()) error }) <-chan struct{} {
	freed := make(chan struct{})
	check(b.OnFree(func() { close(freed) }))
	return freed
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// seeded checks a property on the same cases every time, unless -rapid.seed picks others.
func seeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		check(seed.Set("1"))
	}
	rapid.Check(t, property)
}
