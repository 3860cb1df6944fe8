package core_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func TestAFailureReachesEveryDependant(t *testing.T) {
	for _, when := range []string{"before the enqueue", "first", "last", "both at once"} {
		t.Run(when, func(t *testing.T) {
			for range 20 {
				r := goRig(t)
				queues := []*core.Queue{r.q, r.queue(outOfOrder), r.queue(inOrder)}
				bad, good := r.gate(), r.gate()
				fail := func() { r.ok(bad.Set(-1, errPlanted)) }
				if when == "before the enqueue" {
					fail()
				}
				chain := []driver.Event{r.forbidden(r.q, after(good, bad))}
				got := record(r, chain[0])
				for i := range 30 {
					chain = append(chain, r.forbidden(queues[i%3], after(chain[i])))
				}
				switch when {
				case "first":
					fail()
					r.status(chain[0], driver.QUEUED)
					r.open(good)
				case "last":
					r.open(good)
					fail()
				case "both at once":
					var wg sync.WaitGroup
					wg.Go(fail)
					r.ok(good.Set(-2, errPlanted))
					wg.Wait()
				default:
					r.open(good)
				}
				for _, q := range queues {
					r.is(q.Finish(background), errPlanted)
				}
				for _, e := range chain {
					r.status(e, int32(notRun))
					r.is(e.Wait(background), errPlanted)
				}
				r.equal(len(got()), 6)
			}
		})
	}
}

func TestAQueueFailsUntilItsFailureIsReported(t *testing.T) {
	reports := map[string]func(q *core.Queue, failed, follower driver.Event) error{
		"wait":             func(_ *core.Queue, failed, _ driver.Event) error { return failed.Wait(background) },
		"wait on follower": func(_ *core.Queue, _, follower driver.Event) error { return follower.Wait(background) },
		"finish":           func(q *core.Queue, _, _ driver.Event) error { return q.Finish(background) },
		"blocking call":    func(q *core.Queue, _, _ driver.Event) error { return errOf(q.Marker(blocking)) },
	}
	for name, report := range reports {
		for _, properties := range []uint64{inOrder, outOfOrder} {
			t.Run(name, func(t *testing.T) {
				r := goRig(t)
				q := r.queue(properties)
				failed := failing(q, after())
				<-failed.Done()
				r.is(failed.Err(), errPlanted) // which is not a report
				if properties == outOfOrder {
					r.ok(call(q, after(), func() error { return nil }).Wait(background))
					<-must(q.Barrier(after())).Done()
				}
				follower := r.forbidden(q, after())
				<-follower.Done()
				r.is(report(q, failed, follower), errPlanted)

				r.ok(errOf(q.Barrier(blocking)))
				r.ok(errOf(q.Marker(blocking)))
				r.ok(call(q, after(), func() error { return nil }).Wait(background))
				r.ok(q.Finish(background))
			})
		}
	}
}

func TestAReportSparesOnlyLaterCommands(t *testing.T) {
	r := goRig(t)
	gate := r.gate()
	failed := failing(r.q, after())
	earlier := r.forbidden(r.q, after(gate))
	r.is(failed.Wait(background), errPlanted)
	later := must(r.q.Marker(after()))
	r.open(gate)
	r.ok(later.Wait(background))
	r.is(earlier.Err(), errPlanted)
	r.ok(r.q.Finish(background))

	// Depending on the old failure is a new one, which waiting for the old one does not report.
	<-r.forbidden(r.q, after(failed)).Done()
	r.is(failed.Wait(background), errPlanted)
	r.is(errOf(r.q.Marker(blocking)), errPlanted)
}

func TestStaleDataIsNotRead(t *testing.T) {
	r := goRig(t)
	result := []byte{9}
	failing(r.q, driver.Order{})
	r.code(errOf(r.q.ReadBuffer(r.buffer(1), 0, 1, driver.HostOf(result), blocking)), notRun)
	r.equal(result, []byte{9})
}

func TestIndependentFailuresAreReportedSeparately(t *testing.T) {
	r := goRig(t)
	q, other := r.queue(outOfOrder), errors.New("another")
	first := failing(q, after())
	<-call(q, after(), func() error { return other }).Done()
	r.is(first.Wait(background), errPlanted)
	r.is(q.Finish(background), other)
	r.ok(q.Finish(background))

	for range 1000 {
		failing(q, driver.Order{})
	}
	r.is(q.Finish(background), errPlanted)
	r.ok(q.Finish(background))
}

func TestFinishInC(t *testing.T) {
	var messages atomic.Int32
	r := newRig(t, core.ContextOptions{ForC: true, Notify: func(string) { messages.Add(1) }})
	gate := r.gate()
	e := r.forbidden(r.q, after(gate))
	r.ok(gate.Set(-1, nil))
	r.ok(r.q.Finish(background))
	r.code(core.WaitForEvents([]driver.Event{gate, e}), notRun)

	failing(r.q, driver.Order{})
	r.forbidden(r.q, driver.Order{})
	r.code(r.q.Finish(background), driver.OUT_OF_RESOURCES)
	r.ok(r.q.Finish(background))
	r.equal(messages.Load(), int32(1))
}

func TestHostFunctionsThatDoNotReturnFailTheirEvent(t *testing.T) {
	r := goRig(t)
	for want, f := range map[string]func() error{
		"panicked: boom":      func() error { panic("boom") },
		"planted":             func() error { panic(errPlanted) },
		"ended its goroutine": func() error { runtime.Goexit(); return nil },
	} {
		e := call(r.q, after(), f)
		if err := e.Wait(background); err == nil || !strings.Contains(err.Error(), want) || e.Status() >= 0 {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
