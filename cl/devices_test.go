package cl_test

import (
	"os"
	"os/signal"
	"runtime"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/devicetest"
)

func TestGoHandlesItsSignalsAfterADriverHasRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot interrupt itself")
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	r := open(t)
	r.done(r.q.Task(r.kernel(addSource), r.ints(0), 1))

	r.ok(cl.Must(os.FindProcess(os.Getpid())).Signal(os.Interrupt))
	<-interrupts
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	t.Log(*make([]*int, 1)[0])
}

func TestEventsJoinDevices(t *testing.T) {
	if devicetest.BuiltIn() {
		t.Skip("the tests are on the built-in device, and this one needs another")
	}
	cpu := cl.Must(cl.Open(cl.Choose("0")))
	defer cpu.Close()
	rigs := [2]*rig{open(t), {t, cpu, cpu.Queue()}}
	gate, host := rigs[1].gate(), []int32{0}
	last := gate.Event
	for i := range 6 {
		r := rigs[i%2]
		b := r.ints(0)
		cl.Must(b.Write(r.q.After(last), host))
		cl.Must(r.q.Task(r.kernel(addSource), b, 1<<i))
		last = cl.Must(b.Read(r.q, host))
	}
	rigs[0].status(last, cl.Queued)
	rigs[0].ok(gate.Complete())
	rigs[0].ok(last.Wait(background))
	same(t, host, []int32{63})

	for i, r := range rigs {
		early, late := rigs[1-i].gate(), rigs[1-i].gate()
		r.ok(early.Fail(errPlanted))
		r.fails(cl.Must(r.q.After(early).Marker()).Wait(background), errPlanted)
		follower := cl.Must(r.q.After(late).Marker())
		r.ok(late.Fail(errPlanted))
		r.fails(follower.Wait(background), cl.ErrDependency, "planted")
	}
}
