package jit

import (
	"golang.org/x/sys/windows"

	"github.com/trefoil-cl/trefoil/internal/pages"
)

const hasMemory = true

func makeExecutable(memory []byte) error {
	var old uint32
	return windows.VirtualProtect(pages.Address(memory), uintptr(len(memory)), windows.PAGE_EXECUTE_READ, &old)
}
