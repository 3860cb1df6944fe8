//go:build cgo && linux

package main

// #include <stdio.h>
// #include <stdlib.h>
// #include "front/shared.h"
//
// static void call_back(struct shared *s, uintptr_t f, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
//     s->call_back(f, a, b, c, d);
// }
//
// static void call_native(uintptr_t f, void *arguments) { ((void (*)(void *))f)(arguments); }
//
// static size_t print(const void *text, size_t size) {
//     size_t written = fwrite(text, 1, size, stdout);
//     return fflush(stdout) ? 0 : written;
// }
import "C"

import (
	"io"
	"os"
	"sync/atomic"
	"unsafe"
)

func isExiting() bool { return atomic.LoadUint32((*uint32)(&shared.exiting)) != 0 }

// callback is a function of the program's, or zero.
type callback uintptr

func (f callback) call(a, b, c, d uintptr) {
	C.call_back(shared, C.uintptr_t(f), C.uintptr_t(a), C.uintptr_t(b), C.uintptr_t(c), C.uintptr_t(d))
}

// bound returns a function that calls f with an object and the program's data, or nil if f is null.
func (f callback) bound(object, userData uintptr) func() {
	if f == 0 {
		return nil
	}
	return func() { f.call(object, userData, 0, 0) }
}

// check refuses data for a callback that there is not.
func (f callback) check(userData uintptr) error {
	if f == 0 && userData != 0 {
		return null("pfn_notify, for which there is user_data,")
	}
	return nil
}

func (f callback) notify(message string, userData uintptr) {
	text := C.CString(message)
	defer C.free(unsafe.Pointer(text))
	f.call(uintptr(unsafe.Pointer(text)), 0, 0, userData)
}

// runNative differs from call in running even at exit: it is a command, whose event will say that it ran.
func (f callback) runNative(arguments []byte) {
	C.call_native(C.uintptr_t(f), unsafe.Pointer(unsafe.SliceData(arguments)))
}

func goString(p *byte) string { return C.GoString((*C.char)(unsafe.Pointer(p))) }

// getenv sees what the host has set since it started, which os.Getenv does not.
func getenv(name string) string {
	key := C.CString(name)
	defer C.free(unsafe.Pointer(key))
	return C.GoString(C.getenv(key))
}

// adoptEnvironment updates the variables that Go's own library reads.
func adoptEnvironment(names ...string) {
	for _, name := range names {
		if value := getenv(name); value != "" && value != os.Getenv(name) {
			os.Setenv(name, value)
		}
	}
}

// standardOutput is C's, so that what kernels print keeps its place among what the program prints.
type standardOutput struct{}

func (standardOutput) Write(text []byte) (int, error) {
	n := int(C.print(unsafe.Pointer(unsafe.SliceData(text)), C.size_t(len(text))))
	if n < len(text) {
		return n, io.ErrShortWrite
	}
	return n, nil
}
