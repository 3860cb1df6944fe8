package installed

import (
	"cmp"
	"strings"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// StageEverywhere has every device stage all but the smallest transfers, in many chunks.
func StageEverywhere(t *testing.T) {
	all, _ := platforms()
	for _, p := range all {
		for _, d := range p.(*platform).devices {
			d := d.(*device)
			staged := d.staged
			d.staged = true
			t.Cleanup(func() { d.staged = staged })
		}
	}
	slot, least := slotSize, leastStaged
	slotSize, leastStaged = 4096, 4096
	t.Cleanup(func() { slotSize, leastStaged = slot, least })
}

// LoadVendors is the search for drivers, with the two variables' values.
func LoadVendors(libraries, vendors string) ([]driver.Platform, error) {
	defer guardSignals()()
	var l loader
	l.loadVendors(libraries, vendors)
	return l.platforms, l.broken
}

// CallC calls an entry of a context's driver, as a C library would.
//
//go:uintptrescapes
func CallC(c Context, name string, args ...uintptr) uintptr {
	return callC(orZero(findDevice(uintptr(c.Device))).platform.api[entryNamed(name)], args)
}

func entryNamed(name string) (e entry) {
	for entryNames[e] != name {
		e++
	}
	return e
}

// CountReferences wraps the entries that make, retain and release a device's objects, and reports each change.
func CountReferences(t *testing.T, c Context, count func(kind string, change int)) {
	a := &orZero(findDevice(uintptr(c.Device))).platform.api
	original := *a
	t.Cleanup(func() { *a = original })
	for e, name := range entryNames {
		kind, change, eventAt := referenceChange(name)
		if kind == "" {
			continue
		}
		a[e] = newCallback(func(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13 uintptr) uintptr {
			args := []uintptr{a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13}
			result := callC(original[e], args)
			if eventAt == 0 || args[eventAt] != 0 && int32(result) == 0 {
				count(kind, change)
			}
			return result
		})
	}
}

func referenceChange(name string) (kind string, change, eventAt int) {
	events := map[string]int{
		"clEnqueueReadBuffer": 8, "clEnqueueWriteBuffer": 8, "clEnqueueFillBuffer": 8, "clEnqueueNDRangeKernel": 8, "clEnqueueCopyBufferRect": 12,
		"clEnqueueMigrateMemObjects": 6, "clEnqueueUnmapMemObject": 5, "clEnqueueMarkerWithWaitList": 3, "clEnqueueBarrierWithWaitList": 3,
	}
	if at, ok := events[name]; ok {
		return "Event", 1, at
	}
	if change := map[string]int{"clSVMAlloc": 1, "clSVMFree": -1}[name]; change != 0 {
		return "SVM", change, 0
	}
	kinds := map[string]string{"Buffer": "MemObject", "SubBuffer": "MemObject", "Image": "MemObject", "ProgramWithSource": "Program", "UserEvent": "Event"}
	for verb, change := range map[string]int{"clCreate": 1, "clRetain": 1, "clRelease": -1} {
		if kind, ok := strings.CutPrefix(name, verb); ok {
			return cmp.Or(kinds[kind], kind), change, 0
		}
	}
	return "", 0, 0
}
