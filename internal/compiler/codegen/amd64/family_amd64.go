package amd64

func cpuid(leaf uint32) (eax, ebx uint32)

// amdFamily is the processor's family if AMD or its licensee Hygon made it, and otherwise 0.
func amdFamily() uint32 {
	const auth, hygo = 0x68747541, 0x6f677948 // the first letters of their vendor strings
	if _, vendor := cpuid(0); vendor != auth && vendor != hygo {
		return 0
	}
	version, _ := cpuid(1)
	return version>>8&0xF + version>>20&0xFF
}

// underQEMU reports whether QEMU's translator is running this program.
func underQEMU() bool {
	const hypervisorLeaf, tcgt = 0x40000000, 0x54474354
	_, name := cpuid(hypervisorLeaf)
	return name == tcgt
}
