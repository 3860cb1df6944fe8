//go:build cgo && linux

package main

import (
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

func (a *clGetPlatformInfo) call() error { return a.give(platform.Info(a.paramName)) }

func (a *clUnloadCompiler) call() error { return nil }

func (a *clUnloadPlatformCompiler) call() error {
	if a.platform == 0 {
		return driver.Errorf(driver.INVALID_PLATFORM, "the platform is null")
	}
	return nil
}

func (a *clGetDeviceIDs) call() error {
	if a.devices == nil && a.numDevices == nil || a.devices != nil && a.numEntries == 0 {
		return driver.Errorf(driver.INVALID_VALUE, "there is room for neither the devices nor their number")
	}
	devices, err := platform.DevicesOfType(a.deviceType)
	handles := make([]ref[core.Device], len(devices))
	for i, d := range devices {
		handles[i] = ref[core.Device](d.Handle)
	}
	fill(handles, a.numEntries, a.devices, a.numDevices)
	return err
}

func (a *clGetDeviceInfo) call() error {
	return describe(&a.answer, a.device, a.paramName, driver.DEVICE_REFERENCE_COUNT)
}

func (a *clCreateSubDevices) call() error {
	list := properties
	if a.properties != nil && *a.properties == driver.DEVICE_PARTITION_BY_COUNTS {
		list = func(first *uint64) []uint64 { return terminated(first, 1) }
	}
	devices, err := a.inDevice.get().Partition(list(a.properties))
	if err != nil {
		return err
	}
	return publishAll(devices, a.numDevices, a.outDevices, a.numDevicesRet)
}

func (a *clGetDeviceAndHostTimer) call() error {
	if a.deviceTimestamp == nil || a.hostTimestamp == nil {
		return null("a timestamp's address")
	}
	now := core.Now()
	*a.deviceTimestamp, *a.hostTimestamp = now, now
	return nil
}

func (a *clGetHostTimer) call() error {
	if a.hostTimestamp == nil {
		return null("host_timestamp")
	}
	*a.hostTimestamp = core.Now()
	return nil
}
