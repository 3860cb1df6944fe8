//go:build !linux

package sched

// dormitory is always empty here, so a helper with no work exits.
type dormitory struct{}

func (*dormitory) doze() bool { return false }
func (*dormitory) call() bool { return false }
func (*dormitory) ring()      {}
