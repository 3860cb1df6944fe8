package trace

import (
	"bytes"

	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
)

// Specialised follows a specialisation constant that the driver has accepted, for a capture.
func (r *Recorder) Specialised(program *Handle, id uint32, value []byte) {
	if program == nil || !r.Capturing() {
		return
	}
	program.mu.Lock()
	defer program.mu.Unlock()
	if program.constants == nil {
		program.constants = map[uint32][]byte{}
	}
	program.constants[id] = bytes.Clone(value)
}

// specialise writes the constants into the module that is being built. The caller holds the lock.
func (h *Handle) specialise() {
	if h.constants == nil {
		return
	}
	if module, err := spirv.Parse(h.text); err == nil {
		h.text = module.Specialise(h.constants)
	}
}
