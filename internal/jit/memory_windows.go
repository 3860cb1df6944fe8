package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const hasMemory = true

func reserve(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&start)), size), nil
}

func commit(memory []byte) error {
	_, err := windows.VirtualAlloc(address(memory), uintptr(len(memory)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func makeExecutable(memory []byte) error {
	var old uint32
	return windows.VirtualProtect(address(memory), uintptr(len(memory)), windows.PAGE_EXECUTE_READ, &old)
}

func release(memory []byte) { _ = windows.VirtualFree(address(memory), 0, windows.MEM_RELEASE) }
