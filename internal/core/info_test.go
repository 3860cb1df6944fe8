package core_test

import (
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func TestEveryQueryIsAnswered(t *testing.T) {
	r := cRig(t)
	p := r.program("kernel void k(global int *p) {}")
	k, im := must(p.NewKernel("k")).(*core.Kernel), r.image2D(rgba8, 1, 1)
	sampler := must(r.NewSamplerWith(nil)).(*core.Sampler)
	for _, c := range []struct {
		info        func(uint32) (any, error)
		first, last uint32
	}{
		{platform().Info, driver.PLATFORM_PROFILE, driver.PLATFORM_EXTENSIONS_WITH_VERSION},
		{r.device.Info, driver.DEVICE_TYPE, driver.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS},
		{r.device.Info, driver.DEVICE_EXTENSIONS_WITH_VERSION, driver.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT},
		{r.device.Info, driver.DEVICE_OPENCL_C_FEATURES, driver.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED},
		{r.Info, driver.CONTEXT_REFERENCE_COUNT, driver.CONTEXT_NUM_DEVICES},
		{r.q.Info, driver.QUEUE_CONTEXT, driver.QUEUE_PROPERTIES},
		{im.Info, driver.MEM_TYPE, driver.MEM_PROPERTIES},
		{im.ImageInfo, driver.IMAGE_FORMAT, driver.IMAGE_NUM_SAMPLES},
		{sampler.Info, driver.SAMPLER_REFERENCE_COUNT, driver.SAMPLER_FILTER_MODE},
		{p.Info, driver.PROGRAM_REFERENCE_COUNT, driver.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT},
		{func(q uint32) (any, error) { return p.BuildInfo(r.device, q) }, driver.PROGRAM_BUILD_STATUS, driver.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE},
		{k.Info, driver.KERNEL_FUNCTION_NAME, driver.KERNEL_ATTRIBUTES},
		{func(q uint32) (any, error) { return k.ArgInfo(0, q) }, driver.KERNEL_ARG_ADDRESS_QUALIFIER, driver.KERNEL_ARG_NAME},
		{func(q uint32) (any, error) { return k.WorkGroupInfo(nil, q) }, driver.KERNEL_WORK_GROUP_SIZE, driver.KERNEL_PRIVATE_MEM_SIZE},
		{r.gate().(*core.Event).Info, driver.EVENT_COMMAND_QUEUE, driver.EVENT_CONTEXT},
	} {
		r.code(errOf(c.info(0)), driver.INVALID_VALUE)
		for param := c.first; param <= c.last; param++ {
			value, err := c.info(param)
			if err != nil {
				t.Errorf("query %#x: %v", param, err)
				continue
			}
			size := must(core.Answer(value, driver.Host{}))
			room := make([]byte, size+1)
			r.equal(must(core.Answer(value, driver.HostOf(room))), size)
			if size > 0 {
				r.code(errOf(core.Answer(value, driver.HostOf(room[:size-1]))), driver.INVALID_VALUE)
			}
		}
	}
}

func TestPropertyLists(t *testing.T) {
	r := cRig(t)
	const sync, bits = driver.CONTEXT_INTEROP_USER_SYNC, driver.QUEUE_PROPERTIES
	r.ok(platform().CheckContextProperties([]uint64{sync, 1, 0}))
	r.code(platform().CheckContextProperties([]uint64{sync, 1, sync, 1, 0}), driver.INVALID_PROPERTY)
	r.code(platform().CheckContextProperties([]uint64{driver.CONTEXT_PLATFORM, 8, 0}), driver.INVALID_PLATFORM)
	q := must(r.NewQueueWith(r.device, []uint64{bits, profiling, 0}))
	r.equal(must(q.Info(driver.QUEUE_PROPERTIES_ARRAY)), []uint64{bits, profiling, 0})
	r.code(errOf(r.NewQueueWith(r.device, []uint64{bits, driver.QUEUE_ON_DEVICE | outOfOrder, 0})), driver.INVALID_QUEUE_PROPERTIES)
	r.code(errOf(r.NewQueueWith(r.device, []uint64{driver.QUEUE_SIZE, 8, 0})), driver.INVALID_VALUE)
	r.code(errOf(r.NewSamplerWith([]uint64{driver.SAMPLER_FILTER_MODE, 1, 0})), driver.INVALID_VALUE)
	create := func() (driver.Mem, error) { return r.buffer(4), nil }
	r.code(errOf(core.WithMemProperties([]uint64{1, 1, 0}, create)), driver.INVALID_PROPERTY)
	r.equal(must(must(core.WithMemProperties([]uint64{0}, create)).(*core.Mem).Info(driver.MEM_PROPERTIES)), []uint64{0})
}
