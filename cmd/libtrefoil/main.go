//go:build cgo && linux

// Libtrefoil is the core of the OpenCL platform for C: a shared library that the
// front, in directory front, loads on first use.
//
// Each entry point of the front puts its arguments in a frame of words, checks the
// handle that comes first, and crosses to trefoilCall. The frame is seen here as a
// struct named after the entry point, whose call method translates for package core.
// The entry points and the structs are generated; see directory gen.
package main

// #include "front/shared.h"
import "C"

import (
	"fmt"
	"os"
	"runtime/debug"
	"unsafe"

	"github.com/trefoil-cl/trefoil/cmd/libtrefoil/face"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/cpu"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

var (
	shared     *C.struct_shared
	platform   *core.Platform
	rootDevice *core.Device // nil if the platform is unusable
)

type entryPoint struct {
	name string
	call func(frame unsafe.Pointer) error
}

// firstWords is how every frame begins that has an argument.
type firstWords struct {
	result
	subject uintptr
}

func main() {}

//export trefoilStart
func trefoilStart(s *C.struct_shared) {
	shared, core.HandleFreed = s, freeHandle
	defer func() {
		if v := recover(); v != nil {
			platform = core.BrokenPlatform(internalError("starting", v))
		}
	}()
	sched.SpareProcessor()
	adoptEnvironment("HOME", "XDG_CACHE_HOME")
	platform = face.Platform(cpu.Environment(getenv))
	platform.Handle = uintptr(unsafe.Pointer(&s.platform))
	devices, err := platform.DevicesOfType(driver.DEVICE_TYPE_DEFAULT)
	if err != nil {
		// There is no context yet whose callback could say why.
		fmt.Fprintln(os.Stderr, "trefoil:", err)
		return
	}
	rootDevice = devices[0]
	rootDevice.Handle = uintptr(unsafe.Pointer(&s.device))
}

// trefoilEnter prepares a thread of the host's. A signal handler that was installed
// without SA_ONSTACK runs on whatever stack it interrupts, so the goroutine's must
// have room for it. The core is linked so that stacks never shrink.
//
//export trefoilEnter
func trefoilEnter() { growStack(-1) }

//go:noinline
func growStack(touch int) byte {
	if touch < 0 {
		return 0
	}
	var room [120 << 10]byte
	room[touch]++
	return room[touch/2]
}

//export trefoilCall
func trefoilCall(index uint32, frame unsafe.Pointer) (code int32) {
	entry := &calls[index]
	returned := false
	defer func() {
		if !returned {
			code = int32(driver.CodeOf(internalError(entry.name, recover())))
		}
	}()
	if ended := makePostponedRelease(); ended != 0 && ended == (*firstWords)(frame).subject {
		code = int32(driver.INVALID_MEM_OBJECT) // as the front would have said
	} else if err := entry.call(frame); err != nil {
		code = refuse(entry.name, (*firstWords)(frame).subject, err)
	}
	returned = true
	return code
}

func internalError(during string, cause any) error {
	err := driver.Errorf(driver.OUT_OF_RESOURCES, "internal error in %s: %v", during, cause)
	fmt.Fprintf(os.Stderr, "trefoil: %v\n%s", err, debug.Stack())
	return err
}

// refuse gives an error's sentence to the context of the call's first argument, and returns its code.
func refuse(name string, subject uintptr, err error) int32 {
	o := find(subject)
	context, _ := o.(*core.Context)
	if child, ok := o.(interface{ Context() *core.Context }); ok {
		context = child.Context()
	}
	if context != nil {
		context.Notify(fmt.Errorf("%s: %w", name, err))
	}
	return int32(driver.CodeOf(err))
}

func lacking(feature string) error {
	return driver.Errorf(driver.INVALID_OPERATION, "the platform does not support %s", feature)
}
