package core_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu/engine"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func TestLaunchesAreJudged(t *testing.T) {
	r := goRig(t)
	free, fixed := r.kernel("kernel void k() {}"), r.kernel("kernel __attribute__((reqd_work_group_size(2, 2, 1))) void k() {}")
	type size = [3]uint64
	local := func(dims int, global, local size) driver.Range {
		return driver.Range{Dims: dims, Global: global, Local: local, HasLocal: true}
	}
	limit := r.device.Describe().MaxGroupSize
	for _, c := range []struct {
		k    *core.Kernel
		r    driver.Range
		want driver.Code
	}{
		{nil, items(1), driver.INVALID_KERNEL},
		{goRig(t).kernel("kernel void k() {}"), items(1), driver.INVALID_CONTEXT},
		{r.kernel("kernel void k(int a, int b) {}", 1), items(1), driver.INVALID_KERNEL_ARGS},
		{free, driver.Range{}, driver.INVALID_WORK_DIMENSION},
		{free, driver.Range{Dims: 4}, driver.INVALID_WORK_DIMENSION},
		{free, driver.Range{Dims: 2, Global: size{1 << 32, 1 << 32}}, driver.INVALID_GLOBAL_WORK_SIZE},
		{free, driver.Range{Dims: 1, Global: size{2}, Offset: size{math.MaxUint64 - 1}}, driver.INVALID_GLOBAL_OFFSET},
		{free, local(1, size{4}, size{0}), driver.INVALID_WORK_GROUP_SIZE},
		{free, local(2, size{4, 4}, size{4, 0}), driver.INVALID_WORK_GROUP_SIZE},
		{free, local(1, size{4}, size{3}), driver.INVALID_WORK_GROUP_SIZE},
		{free, local(2, size{6, 6}, size{3, 4}), driver.INVALID_WORK_GROUP_SIZE},
		{free, local(2, size{limit, 2}, size{limit, 2}), driver.INVALID_WORK_GROUP_SIZE},
		{free, local(1, size{2 * limit}, size{2 * limit}), driver.INVALID_WORK_ITEM_SIZE},
		{free, local(1, size{limit, 7}, size{limit, 9}), driver.SUCCESS},
		{fixed, local(2, size{4, 4}, size{4, 1}), driver.INVALID_WORK_GROUP_SIZE},
		{fixed, driver.Range{Dims: 2, Global: size{4, 3}}, driver.INVALID_WORK_GROUP_SIZE},
		{fixed, items(4), driver.INVALID_WORK_GROUP_SIZE},
		{fixed, local(2, size{4, 4}, size{2, 2}), driver.SUCCESS},
	} {
		r.code(errOf(r.q.Launch(c.k, c.r, blocking)), c.want)
	}
	r.code(errOf(r.q.Task(fixed, blocking)), driver.INVALID_WORK_GROUP_SIZE)
}

func TestEachItemRunsOnce(t *testing.T) {
	r := goRig(t)
	const body = "void k(global uint *p) { p[get_global_id(0) - 3] += get_local_size(0); }"
	free, fixed := r.kernel("kernel "+body), r.kernel("kernel __attribute__((reqd_work_group_size(7, 1, 1))) "+body)
	for n, k := range map[uint64]*core.Kernel{1: free, 13: free, 10_007: free, 1 << 16: free, 7 * 64: fixed} {
		out := make([]uint32, n)
		r.ok(k.SetMem(0, wrap(r, out)))
		must(r.q.Launch(k, driver.Range{Dims: 1, Offset: [3]uint64{3}, Global: [3]uint64{n}}, blocking))
		r.equal(out, slices.Repeat(out[:1], int(n)))
		if out[0] == 0 || n%uint64(out[0]) != 0 || k == fixed && out[0] != 7 {
			t.Errorf("%d items ran in groups of %d", n, out[0])
		}
	}
}

func TestAnEmptyLaunchOnlyWaits(t *testing.T) {
	r := goRig(t)
	out, gate := []uint32{0}, r.gate()
	e := must(r.q.Launch(r.kernel("kernel void k(global uint *p) { *p = 1; }", wrap(r, out)), driver.Range{Dims: 2, Global: [3]uint64{4}}, after(gate)))
	r.status(e, driver.QUEUED)
	r.open(gate)
	r.ok(e.Wait(background))
	r.equal(out[0], uint32(0))
}

func TestArguments(t *testing.T) {
	r := goRig(t)
	out := make([]uint32, 2)
	k := r.kernel(`kernel void k(global uint *out, uint v, global int *null, local uint *a, local uint *b, read_only image2d_t im, sampler_t s) {
		a[0] = v; b[0] = 1; barrier(CLK_LOCAL_MEM_FENCE);
		out[0] = a[0] + b[0] + (null == 0); out[1] = read_imageui(im, s, (int2)(9, 9)).x;
	}`, wrap(r, out), 5)
	im, sampler := r.image2D(rgba8, 1, 1), must(r.NewSampler(false, driver.ADDRESS_CLAMP_TO_EDGE, driver.FILTER_NEAREST))
	must(r.q.FillImage(im, [4]uint32{42}, [3]uint64{}, [3]uint64{1, 1, 1}, blocking))
	writeOnly := must(r.NewImage(driver.MEM_WRITE_ONLY, rgba8, driver.ImageDesc{Type: driver.MEM_OBJECT_IMAGE2D, Width: 1, Height: 1}, driver.Host{}))
	objects := []any{nil, im, sampler, r.buffer(4), writeOnly, goRig(t).buffer(4), nil}
	name := func(handle uintptr) driver.Host { return driver.HostOf([]uintptr{handle}) }
	for _, c := range []struct {
		index int
		value driver.Host
		want  driver.Code
	}{
		{2, name(0), 0}, {2, driver.Host{Size: 8}, 0}, {3, driver.Host{Size: 1 << 63}, 0}, {4, driver.Host{Size: 4}, 0}, {5, name(1), 0}, {6, name(2), 0},
		{7, name(0), driver.INVALID_ARG_INDEX},
		{1, name(0), driver.INVALID_ARG_SIZE}, {1, driver.Host{Size: 4}, driver.INVALID_ARG_VALUE},
		{0, driver.HostOf(word(0)), driver.INVALID_ARG_SIZE}, {0, name(1), driver.INVALID_MEM_OBJECT}, {0, name(6), driver.INVALID_MEM_OBJECT},
		{0, name(5), driver.INVALID_CONTEXT},
		{3, name(3), driver.INVALID_ARG_VALUE},
		{5, name(0), driver.INVALID_MEM_OBJECT}, {5, name(3), driver.INVALID_MEM_OBJECT}, {5, name(4), driver.INVALID_ARG_VALUE},
		{6, name(0), driver.INVALID_SAMPLER}, {6, name(3), driver.INVALID_SAMPLER},
	} {
		r.code(k.SetArg(c.index, c.value, func(handle uintptr) any { return objects[handle] }), c.want)
	}
	r.code(errOf(r.q.Task(k, blocking)), driver.OUT_OF_RESOURCES)
	r.ok(k.SetLocal(3, 0))
	r.equal(must(k.Limits(nil)).LocalMemory, uint64(4))
	r.ok(k.SetLocal(3, 4))
	r.equal(must(k.Limits(nil)).LocalMemory, uint64(8))
	clone := must(k.Clone())
	r.ok(k.SetValue(1, word(0)))
	must(r.q.Task(clone, blocking))
	r.equal(out, []uint32{7, 42})

	im.Release()
	if err := errOf(r.q.Task(k, blocking)); !errors.Is(err, driver.INVALID_MEM_OBJECT) || !strings.Contains(err.Error(), "image2d_t im") {
		t.Errorf("launching with a released image: %v", err)
	}
}

func TestABadKernelFailsOnlyItsCommand(t *testing.T) {
	var printed strings.Builder
	r := newRig(t, core.ContextOptions{ContextOptions: driver.ContextOptions{CheckBounds: true, Output: &printed}})
	quiet := r.kernel("kernel void k(global int *p) { p[get_global_id(0)] = 1; }", r.buffer(16))
	for _, n := range []uint64{5, 5, 1 << 22} { // queued, within the enqueue, and on several threads
		must(r.q.Launch(quiet, items(n), driver.Order{}))
		err := r.q.Finish(background)
		if r.is(err, engine.ErrFault); err != nil && !strings.Contains(err.Error(), "test.cl:1") {
			t.Errorf("no position in %q", err)
		}
		r.ok(errOf(r.q.Launch(quiet, items(4), blocking)))
	}
	talkative := r.kernel(`kernel void k(global int *p, uint i) { printf("at %u\n", i); p[i] = 1; }`, r.buffer(4), 0)
	r.ok(errOf(r.q.Task(talkative, blocking)))
	r.ok(talkative.SetValue(1, word(1)))
	r.code(errOf(r.q.Task(talkative, blocking)), driver.OUT_OF_RESOURCES)
	r.equal(printed.String(), "at 0\nat 1\n")
}

func TestTheSanitizerFindsRacesInTheSystemsMemory(t *testing.T) {
	r := newRig(t, core.ContextOptions{ContextOptions: driver.ContextOptions{Sanitize: true}})
	k, memory := r.kernel("kernel void k(global uint *p, uint share) { p[get_global_id(0) / share] += 1; }"), make([]uint32, 3000)
	r.ok(errors.Join(k.SetPointer(0, driver.HostOf(memory).Pointer), k.SetValue(1, word(1))))
	r.ok(errOf(r.q.Launch(k, items(3000), blocking)))
	r.ok(k.SetValue(1, word(2)))
	want := fmt.Sprintf("data race in k: work-item (1) reads the system's memory at address %p, and work-item (0) writes it", &memory[0])
	if err := errOf(r.q.Launch(k, items(2), blocking)); !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
	r.equal(memory[:2], []uint32{3, 1})
}
