package cpu

import (
	"cmp"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func (h *hardware) askSystem() {
	h.model = cmp.Or(os.Getenv("PROCESSOR_IDENTIFIER"), h.model)
	var status struct { // MEMORYSTATUSEX
		length, load uint32
		physical     uint64
		_            [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok != 0 {
		h.memoryBytes = status.physical
	}
}
