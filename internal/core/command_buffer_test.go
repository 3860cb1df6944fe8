package core_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func TestCommandBuffersAreUpdatedWhollyOrNotAtAll(t *testing.T) {
	r, out := cRig(t), make([]uint32, 4)
	m := wrap(r, out)
	k := r.kernel("kernel void k(global uint *p, uint v) { p[get_global_id(0)] += v; }", m)
	state := func(b *core.CommandBuffer) any { return must(b.Info(driver.COMMAND_BUFFER_STATE_KHR)) }
	fixed := must(core.NewCommandBuffer([]*core.Queue{r.q}, nil))
	_, _, err := fixed.AddLaunch(core.Entry{}, k, items(1))
	r.code(err, driver.INVALID_KERNEL_ARGS)
	r.ok(fixed.Finalize())
	r.code(fixed.Update(nil), driver.INVALID_OPERATION)

	b := must(core.NewCommandBuffer([]*core.Queue{r.q}, []uint64{driver.COMMAND_BUFFER_FLAGS_KHR, driver.COMMAND_BUFFER_MUTABLE_KHR, 0}))
	r.code(errOf(b.Add(core.Entry{Wait: []uint32{1}}, (*core.Queue).Barrier)), driver.INVALID_SYNC_POINT_WAIT_LIST_KHR)
	point := must(b.Add(core.Entry{}, (*core.Queue).Barrier))
	updatable := []uint64{driver.MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, driver.MUTABLE_DISPATCH_ARGUMENTS_KHR | driver.MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, 0}
	c, _, err := b.AddLaunch(core.Entry{Wait: []uint32{point}, Properties: updatable}, k, items(1))
	r.ok(errors.Join(err, b.Finalize()))
	r.equal(state(b), uint32(driver.COMMAND_BUFFER_STATE_FINALIZED_KHR))
	r.code(errOf(b.Enqueue(nil, blocking)), driver.INVALID_OPERATION)

	adding := func(v uint32) core.Update {
		return core.Update{Command: c, SetArguments: func(k *core.Kernel) error { return k.SetValue(1, word(v)) }}
	}
	three := func(to *[3]uint64, _ int) { to[0] = 3 }
	r.ok(b.Update([]core.Update{adding(1)}))
	r.equal(state(b), uint32(driver.COMMAND_BUFFER_STATE_EXECUTABLE_KHR))
	gate := r.gate()
	must(b.Enqueue(nil, driver.Order{Wait: []driver.Event{gate}}))
	r.ok(b.Update([]core.Update{adding(10), {Command: c, Global: three}}))
	r.code(b.Update([]core.Update{adding(100), {Command: c, Offset: three}}), driver.INVALID_OPERATION)
	r.code(b.Update([]core.Update{adding(100), {}}), driver.INVALID_MUTABLE_COMMAND_KHR)
	must(b.Enqueue(nil, driver.Order{}))
	r.equal(must(c.Info(driver.MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR)), []uint64{3})

	var destroyed atomic.Bool
	r.OnDestroy(func() { destroyed.Store(true) })
	for _, o := range []driver.Object{b, fixed, k, m, r.Context} {
		o.Release()
	}
	r.open(gate)
	r.ok(r.q.Finish(background))
	r.equal(out, []uint32{11, 10, 10, 0})
	gate.Release()
	r.q.Release()
	r.eventually("the context's destruction", destroyed.Load)
}
