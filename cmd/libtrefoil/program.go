//go:build cgo && linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// sourceName is what diagnostics call a program's source.
const sourceName = "<source>"

func (a *clCreateProgramWithSource) call() error {
	source, err := a.source()
	if err != nil {
		return err
	}
	return a.created(a.context.get().NewProgram(sourceName, source))
}

func (a *clCreateProgramWithSource) source() (string, error) {
	if a.count == 0 || a.strings == nil {
		return "", driver.Errorf(driver.INVALID_VALUE, "a program needs at least one string of source")
	}
	var source strings.Builder
	lengths := array(a.lengths, a.count)
	for i, text := range array(a.strings, a.count) {
		switch {
		case text == nil:
			return "", null(fmt.Sprint("string ", i))
		case lengths == nil || lengths[i] == 0:
			source.WriteString(goString(text))
		default: // lengths from sizeof count the terminator
			source.Write(bytes.TrimRight(array(text, lengths[i]), "\x00"))
		}
	}
	return source.String(), nil
}

func (a *clCreateProgramWithBinary) call() error {
	if a.lengths == nil {
		return null("lengths")
	}
	var images [][]byte
	for i, image := range array(a.binaries, a.numDevices) {
		images = append(images, bytes.Clone(array(image, array(a.lengths, a.numDevices)[i])))
	}
	p, statuses, err := a.context.get().OpenBinaries(getAll(a.deviceList, a.numDevices), images)
	if a.binaryStatus != nil {
		for i, status := range statuses {
			array(a.binaryStatus, a.numDevices)[i] = int32(status)
		}
	}
	return a.created(p, err)
}

func (a *clCreateProgramWithBuiltInKernels) call() error {
	return a.context.get().BuiltInProgram(getAll(a.deviceList, a.numDevices), goString(a.kernelNames))
}

func (a *clBuildProgram) call() error {
	devices, err := optional(a.deviceList, a.numDevices, "device_list")
	if err = cmp.Or(err, a.pfnNotify.check(a.userData)); err == nil {
		_, err = a.program.get().BuildFor(devices, goString(a.options), a.pfnNotify.bound(uintptr(a.program), a.userData))
	}
	return err
}

func (a *clCompileProgram) headers() (headers []core.Header, err error) {
	programs, err := optional(a.inputHeaders, a.numInputHeaders, "input_headers")
	if err != nil || (a.headerIncludeNames == nil) != (programs == nil) {
		return nil, cmp.Or(err, driver.Errorf(driver.INVALID_VALUE, "headers and their names must be given together"))
	}
	for i, name := range array(a.headerIncludeNames, a.numInputHeaders) {
		if name == nil {
			return nil, null(fmt.Sprint("the name of header ", i))
		}
		headers = append(headers, core.Header{Name: goString(name), Program: programs[i]})
	}
	return headers, nil
}

func (a *clCompileProgram) call() error {
	devices, devicesErr := optional(a.deviceList, a.numDevices, "device_list")
	headers, err := a.headers()
	if err = cmp.Or(devicesErr, err, a.pfnNotify.check(a.userData)); err != nil {
		return err
	}
	return a.program.get().Compile(devices, goString(a.options), headers, a.pfnNotify.bound(uintptr(a.program), a.userData))
}

// call returns a program even if the link fails, for the sake of its log.
func (a *clLinkProgram) call() error {
	devices, err := optional(a.deviceList, a.numDevices, "device_list")
	if err = cmp.Or(err, a.pfnNotify.check(a.userData)); err != nil {
		return err
	}
	p, failure := a.context.get().Link(devices, goString(a.options), getAll(a.inputPrograms, a.numInputPrograms))
	if p == nil {
		return failure
	}
	if err := a.created(p, nil); err != nil {
		return err
	}
	if done := a.pfnNotify.bound(a.pointer, a.userData); done != nil {
		done()
	}
	return failure
}

func (a *clGetProgramInfo) call() error {
	return describe(&a.answer, a.program, a.paramName, driver.PROGRAM_REFERENCE_COUNT)
}

func (a *clGetProgramBuildInfo) call() error {
	return a.give(a.program.get().BuildInfo(a.device.get(), a.paramName))
}
