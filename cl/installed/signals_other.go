//go:build !linux

package installed

func guardSignals() (restore func()) { return func() {} }
