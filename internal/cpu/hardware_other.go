//go:build !linux && !darwin && !windows

package cpu

// The defaults stand.
func (h *hardware) askSystem() {}
