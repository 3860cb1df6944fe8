package core_test

import (
	"math"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (r *rig) source(text string) *core.Program { return must(r.NewProgram("", text)).(*core.Program) }

// result runs a program's kernel k, and returns what it stored.
func (r *rig) result(p driver.Program) uint32 {
	out := []uint32{0}
	k := must(p.NewKernel("k"))
	defer k.Release()
	r.ok(k.SetMem(0, wrap(r, out)))
	must(r.q.Task(k, blocking))
	return out[0]
}

func TestBuilding(t *testing.T) {
	r := goRig(t)
	p := r.source("kernel void k(global uint *p) { *p = VALUE; }")
	info := func(param uint32) any { return must(p.BuildInfo(r.device, param)) }
	r.equal(info(driver.PROGRAM_BUILD_STATUS), int32(driver.BUILD_NONE))
	r.code(errOf(p.NewKernel("k")), driver.INVALID_PROGRAM_EXECUTABLE)
	r.code(errOf(p.Build("-no-such-option")), driver.INVALID_BUILD_OPTIONS)
	calls := 0
	r.code(errOf(p.BuildFor(nil, "", func() { calls++; r.equal(info(driver.PROGRAM_BUILD_STATUS), int32(driver.BUILD_ERROR)) })), driver.BUILD_PROGRAM_FAILURE)
	r.equal(calls, 1)
	r.equal(strings.Contains(info(driver.PROGRAM_BUILD_LOG).(string), "VALUE"), true)

	must(p.Build("-DVALUE=1"))
	r.code(errOf(p.NewKernel("other")), driver.INVALID_KERNEL_NAME)
	kernels := must(p.NewKernels())
	r.code(errOf(p.Build("-DVALUE=2")), driver.INVALID_OPERATION)
	kernels[0].Release()
	r.equal(r.result(p), uint32(1))
	must(p.Build("-DVALUE=2"))

	image := must(p.Binary())
	opened := must(r.OpenProgram(image))
	r.code(errOf(opened.NewKernel("k")), driver.INVALID_PROGRAM_EXECUTABLE)
	must(opened.Build(""))
	r.equal(r.result(opened), uint32(2))
	r.code(errOf(r.OpenProgram(image[:len(image)-1])), driver.INVALID_BINARY)
	r.code(errOf(r.OpenProgram(nil)), driver.INVALID_VALUE)
}

func TestCompilingAndLinking(t *testing.T) {
	r := goRig(t)
	user := r.source("#include \"f.h\"\nkernel void k(global uint *p) { *p = f(); }")
	part := r.source("uint f(void) { return 9; }")
	r.code(user.Compile(nil, "", nil, nil), driver.COMPILE_PROGRAM_FAILURE)
	r.ok(user.Compile(nil, "", []core.Header{{"f.h", r.source("uint f(void);")}, {"f.h", r.source("#error")}}, nil))
	r.code(errOf(r.Link(nil, "", []*core.Program{user, part})), driver.INVALID_OPERATION)
	r.ok(part.Compile(nil, "", nil, nil))
	r.code(errOf(r.Link(nil, "-no-such-option", []*core.Program{part})), driver.INVALID_LINKER_OPTIONS)

	failed, err := r.Link(nil, "", []*core.Program{user})
	r.code(err, driver.LINK_PROGRAM_FAILURE)
	r.equal(must(failed.BuildInfo(r.device, driver.PROGRAM_BUILD_LOG)) != "", true)

	library := must(r.Link(nil, "-create-library", []*core.Program{part}))
	r.equal(must(library.BuildInfo(r.device, driver.PROGRAM_BINARY_TYPE)), uint32(driver.PROGRAM_BINARY_TYPE_LIBRARY))
	r.equal(r.result(must(r.Link(nil, "", []*core.Program{user, library}))), uint32(9))
}

func TestSubDevices(t *testing.T) {
	r := goRig(t)
	units := uint64(r.device.Describe().ComputeUnits)
	if units == 1 {
		t.Skip("the device has one compute unit")
	}
	const equally, byCounts = driver.DEVICE_PARTITION_EQUALLY, driver.DEVICE_PARTITION_BY_COUNTS
	r.code(errOf(r.device.Partition(nil)), driver.INVALID_VALUE)
	r.code(errOf(r.device.Partition([]uint64{equally, units, 0})), driver.DEVICE_PARTITION_FAILED)
	r.code(errOf(r.device.Partition([]uint64{byCounts, units, 1, 0, 0})), driver.INVALID_DEVICE_PARTITION_COUNT)
	r.code(errOf(r.device.Partition([]uint64{byCounts, 1, math.MaxUint64, 0, 0})), driver.INVALID_DEVICE_PARTITION_COUNT)
	r.equal(len(must(r.device.Partition([]uint64{equally, 1, 0}))), int(units))
	parts := must(r.device.Partition([]uint64{byCounts, 1, units - 1, 0, 0}))
	r.equal(must(parts[1].Info(driver.DEVICE_PARTITION_TYPE)), []uint64{byCounts, 1, units - 1, 0, 0})
	r.code(errOf(r.NewQueue(parts[0], 0)), driver.INVALID_DEVICE)

	// Each device of a context has its own build.
	r = &rig{TB: t, Context: must(platform().NewContextWith(parts, core.ContextOptions{})), device: parts[1]}
	r.q = r.queue(inOrder)
	p := r.source("kernel void k(global T *p) { *p = VALUE; }")
	must(p.BuildFor(parts[:1], "-DT=uint -DVALUE=1", nil))
	k := must(p.NewKernel("k"))
	r.code(errOf(r.q.Task(k, blocking)), driver.INVALID_PROGRAM_EXECUTABLE)
	k.Release()
	must(p.BuildFor(parts[1:], "-DT=char -DVALUE=2", nil))
	r.code(errOf(p.NewKernel("k")), driver.INVALID_KERNEL_DEFINITION)
	must(p.BuildFor(parts[1:], "-DT=uint -DVALUE=2", nil))
	r.equal(r.result(p), uint32(2))

	// A sub-device follows its parent's build until it has one of its own.
	root := must(platform().DevicesOfType(driver.DEVICE_TYPE_ALL))
	r = &rig{TB: t, Context: must(platform().NewContextWith(append(parts, root...), core.ContextOptions{})), device: parts[1]}
	r.q = r.queue(inOrder)
	p = r.source("kernel void k(global uint *p) { *p = VALUE; }")
	for _, step := range []struct {
		devices []*core.Device
		options string
		want    uint32
	}{{root, "-DVALUE=3", 3}, {root, "-DVALUE=4", 4}, {parts[1:], "-DVALUE=5", 5}, {root, "-DVALUE=6", 5}} {
		must(p.BuildFor(step.devices, step.options, nil))
		r.equal(r.result(p), step.want)
	}
}
