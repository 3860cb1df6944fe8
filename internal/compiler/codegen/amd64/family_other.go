//go:build !amd64

package amd64

func amdFamily() uint32 { return 0 }

func underQEMU() bool { return false }
