package installed

import "unsafe"

// purego copies 32 integers and 32 floats several times for each call, which takes
// a quarter of all that we add to a command. Entries that return a code need less.

// A frame is read before its function is called, and so may be on a stack that a callback then moves.
type frame struct {
	function uintptr
	words    []uintptr
}

// These are the addresses of functions in assembly, which C's convention gives a frame.
var callOnceAt, callEachAt uintptr

//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(function uintptr, argument unsafe.Pointer) int32

// callForCode takes up to 14 arguments.
func callForCode(function uintptr, args []uintptr) int32 {
	return cgocall(callOnceAt, unsafe.Pointer(&frame{function, args}))
}

// callEach calls a function on each object of a list, which must be on the heap.
func callEach(function uintptr, objects []uintptr) {
	cgocall(callEachAt, unsafe.Pointer(&frame{function, objects}))
}
