package cpu

import "golang.org/x/sys/unix"

func (h *hardware) askSystem() {
	if model, err := unix.Sysctl("machdep.cpu.brand_string"); err == nil {
		h.model = model
	}
	if size, err := unix.SysctlUint64("hw.memsize"); err == nil {
		h.memoryBytes = size
	}
	if hertz, err := unix.SysctlUint64("hw.cpufrequency"); err == nil {
		h.megahertz = int(hertz / 1e6)
	}
}
