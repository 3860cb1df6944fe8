//go:build cgo && linux

package main

import (
	"cmp"

	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func newContext(list *uint64, devices []*core.Device, notify callback, userData uintptr) (*core.Context, error) {
	if err := notify.check(userData); err != nil {
		return nil, err
	}
	options := core.ContextOptions{ForC: true, Properties: properties(list)}
	if err := options.SetChecks(getenv("TREFOIL_CHECK")); err != nil {
		return nil, err
	}
	options.Output, options.Report = standardOutput{}, reportFinding
	if notify != 0 {
		options.Notify = func(message string) { notify.notify(message, userData) }
	}
	return platform.NewContextWith(devices, options)
}

func (a *clCreateContext) call() error {
	return a.created(newContext(a.properties, getAll(a.devices, a.numDevices), a.pfnNotify, a.userData))
}

func (a *clCreateContextFromType) call() error {
	devices, err := platform.DevicesOfType(a.deviceType)
	if err = cmp.Or(platform.CheckContextProperties(properties(a.properties)), a.pfnNotify.check(a.userData), err); err != nil {
		return err
	}
	return a.created(newContext(a.properties, devices, a.pfnNotify, a.userData))
}

func (a *clGetContextInfo) call() error {
	return describe(&a.answer, a.context, a.paramName, driver.CONTEXT_REFERENCE_COUNT)
}

func onDestroy(register func(func()), f func()) error {
	if f == nil {
		return null("pfn_notify")
	}
	register(f)
	return nil
}

func (a *clSetContextDestructorCallback) call() error {
	return onDestroy(a.context.get().OnDestroy, a.pfnNotify.bound(uintptr(a.context), a.userData))
}

func (a *clCreateSampler) call() error {
	return a.created(a.context.get().NewSampler(a.normalizedCoords != 0, a.addressingMode, a.filterMode))
}

func (a *clCreateSamplerWithProperties) call() error {
	return a.created(a.context.get().NewSamplerWith(properties(a.samplerProperties)))
}

func (a *clGetSamplerInfo) call() error {
	return describe(&a.answer, a.sampler, a.paramName, driver.SAMPLER_REFERENCE_COUNT)
}
