package core_test

import (
	"testing"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func TestWhichProgramsMayHaveNonUniformGroups(t *testing.T) {
	r := goRig(t)
	for options, allowed := range map[string]bool{
		"": false, "-cl-std=CL2.0": true, "-cl-std=CL3.1": true, "-cl-std=CL3.0 -cl-uniform-work-group-size": false,
	} {
		p, out := r.program("kernel void k(global uint *out) { out[get_global_id(0)] = get_local_size(0); }"), r.buffer(4*5)
		must(p.Build(options))
		k := must(p.NewKernel("k"))
		r.ok(k.SetMem(0, out))
		err := errOf(r.q.Launch(k, driver.Range{Dims: 1, Global: [3]uint64{5}, Local: [3]uint64{3}, HasLocal: true}, blocking))
		if allowed {
			r.ok(err)
			r.equal(r.read(out), []byte{3, 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0})
		} else {
			r.code(err, driver.INVALID_WORK_GROUP_SIZE)
		}
	}
}

func TestSubGroupQueries(t *testing.T) {
	r := goRig(t)
	free, fixed := r.kernel("kernel void k() {}"), r.kernel("kernel __attribute__((reqd_work_group_size(32, 1, 1))) void k() {}")
	waits := r.kernel("kernel void k(global int *lock) { while (sub_group_any(atomic_xchg(lock, 1))) {} }")
	type sizes = []uint64
	for _, c := range []struct {
		kernel *core.Kernel
		param  uint32
		input  sizes
		room   uint64
		want   any // nil for INVALID_VALUE
	}{
		{free, driver.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizes{5}, 8, uint64(16)},
		{waits, driver.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizes{64}, 8, uint64(1)},
		{free, driver.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizes{3, 5, 7}, 8, uint64(7)},
		{free, driver.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, nil, 8, nil},
		{free, driver.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizes{1, 1, 1, 1}, 8, nil},
		{free, driver.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizes{3}, 16, sizes{48, 1}},
		{free, driver.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizes{1 << 60}, 24, sizes{0, 0, 0}},
		{free, driver.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizes{1, 1}, 8, nil},
		{fixed, driver.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizes{1}, 8, sizes{0}},
		{fixed, driver.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizes{2}, 8, sizes{32}},
		{fixed, driver.KERNEL_MAX_NUM_SUB_GROUPS, nil, 8, uint64(2)},
		{free, driver.KERNEL_COMPILE_NUM_SUB_GROUPS, nil, 8, uint64(0)},
		{free, driver.KERNEL_WORK_GROUP_SIZE, nil, 8, nil},
	} {
		input := driver.Host{Pointer: unsafe.Pointer(unsafe.SliceData(c.input)), Size: 8 * uint64(len(c.input))}
		if got, err := c.kernel.SubGroupInfo(nil, c.param, input, c.room); c.want == nil {
			r.code(err, driver.INVALID_VALUE)
		} else {
			r.ok(err)
			r.equal(got, c.want)
		}
	}
}
