package cpu

import "runtime"

const cacheLine = 64

// hardware is what this process may use of the machine.
type hardware struct {
	model                   string
	processors, megahertz   int
	memoryBytes, cacheBytes uint64
}

// probe starts from values that suit any machine, and lets the system correct them.
func probe() hardware {
	h := hardware{model: runtime.GOARCH + " processor", processors: runtime.NumCPU(), memoryBytes: 4 << 30, cacheBytes: 8 << 20}
	h.askSystem()
	return h
}
