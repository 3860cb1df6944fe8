//go:build !linux || !(amd64 || arm64)

package jit

// Contained reports whether a fault in generated code is an error of its call. Here it ends the process.
const Contained = false

// KeepHandlers has none to keep here.
func KeepHandlers() {}

func keepHandlersNow()     {}
func keepHandlersCheaply() {}
