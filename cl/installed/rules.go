package installed

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// A driver cannot know the length of a slice, lets sums wrap, and judges a command
// only once it is admitted. So each memory object has a twin in package core, on a
// backend that has no memory, and a command is first tried on the twins. It is then
// refused at the enqueue, by the same rules and in the same words on every device.

var pool = sync.OnceValue(func() *sched.Pool { return sched.NewPool(runtime.GOMAXPROCS(0)) })

// rules is the context of the twins.
type rules struct {
	driver.Context
	device driver.Device
}

func newRules() (r rules, err error) {
	p := core.NewPlatform(new(hollow), pool())
	devices, err := p.Devices()
	if err != nil {
		return r, err
	}
	r.device = devices[0]
	r.Context, err = p.NewContext(devices, driver.ContextOptions{})
	return r, err
}

// hollow is a core.Backend that hands out addresses with nothing behind them.
type hollow struct{ used atomic.Uint64 }

func (*hollow) Describe() *core.Description { return &core.Description{Units: 1, Memory: 1 << 50} }

func (h *hollow) Allocate(size uint64, _ bool) (unsafe.Pointer, error) {
	const unmappable = 1 << 62 // no real slice overlaps what lies above
	return foreign(uintptr(unmappable + (h.used.Add(size)-size)%unmappable)), nil
}

func (*hollow) Free(unsafe.Pointer, uint64) {}
func (*hollow) Transfer(*core.Transfer)     {}
func (*hollow) Interrupt(*atomic.Bool)      {}

func (*hollow) Load(*compiler.Program, driver.ContextOptions) (core.Executable, error) {
	return nil, driver.INVALID_OPERATION
}

// twin returns the twin of a memory object, or what core will refuse.
func twin(object driver.Mem) driver.Mem {
	if m, ok := object.(*mem); ok {
		return m.twin
	}
	return object
}
