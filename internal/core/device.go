package core

import (
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Device is a root device, or a sub-device: a share of its parent's compute units.
type Device struct {
	object
	platform    *Platform
	backend     Backend
	description *Description
	units       int
	parent      *Device
	partition   []uint64 // the properties that made it
}

// Retain does nothing to a root device.
func (d *Device) Retain() {
	if d.parent != nil {
		d.object.Retain()
	}
}

// Release does nothing to a root device.
func (d *Device) Release() {
	if d.parent != nil && d.Drop() {
		d.freeHandle()
		d.parent.Release()
	}
}

// within reports whether d, which may be nil, is other or was partitioned from it.
func (d *Device) within(other *Device) bool {
	for d != nil && d != other {
		d = d.parent
	}
	return d != nil
}

func (d *Device) maxAllocation() uint64 { return d.description.Memory / 2 &^ (1<<20 - 1) }

// Describe implements driver.Device.
func (d *Device) Describe() driver.DeviceInfo {
	desc := d.description
	return driver.DeviceInfo{
		Name: desc.Name, Vendor: vendor, Version: banner, DriverVersion: Release, Type: desc.Type,
		ComputeUnits: d.units,
		MaxGroupSize: desc.MaxGroupSize, MaxItemSizes: [3]uint64{desc.MaxGroupSize, desc.MaxGroupSize, desc.MaxGroupSize},
		GlobalMemory: desc.Memory, LocalMemory: desc.LocalMemory, MaxAllocation: d.maxAllocation(),
		BaseAlignment: abi.Alignment,
		Images:        true, Doubles: true, SharesHostMemory: true,
		Extensions: d.platform.Describe().Extensions,
	}
}

// Partition makes the sub-devices that properties describe, which are read up to
// their terminating zero. To count them, release them.
func (d *Device) Partition(properties []uint64) ([]*Device, error) {
	counts, used, err := d.shares(properties)
	if err != nil {
		return nil, err
	}
	partition := append(slices.Clone(properties[:used]), 0)
	devices := make([]*Device, len(counts))
	for i, units := range counts {
		d.Retain()
		devices[i] = &Device{
			platform: d.platform, backend: d.backend, description: d.description,
			units: int(units), parent: d, partition: partition,
		}
	}
	return devices, nil
}

// shares returns the units of each sub-device, and how many of the properties said so.
func (d *Device) shares(properties []uint64) (counts []uint64, used int, err error) {
	units := uint64(d.units)
	if len(properties) < 2 || units == 1 ||
		properties[0] != driver.DEVICE_PARTITION_EQUALLY && properties[0] != driver.DEVICE_PARTITION_BY_COUNTS {
		return nil, 0, driver.Errorf(driver.INVALID_VALUE, "only a device of several compute units can be partitioned, equally or by counts")
	}
	if properties[0] == driver.DEVICE_PARTITION_EQUALLY {
		switch each := properties[1]; {
		case each == 0:
			return nil, 0, driver.Errorf(driver.INVALID_VALUE, "a sub-device needs at least one compute unit")
		case each > units:
			return nil, 0, driver.Errorf(driver.INVALID_DEVICE_PARTITION_COUNT, "%d compute units are more than the device's %d", int64(each), units)
		case each == units:
			return nil, 0, driver.Errorf(driver.DEVICE_PARTITION_FAILED, "%d compute units are the whole device", units)
		default:
			return slices.Repeat([]uint64{each}, int(units/each)), 2, nil
		}
	}
	counts = properties[1:]
	end := slices.Index(counts, driver.DEVICE_PARTITION_BY_COUNTS_LIST_END)
	if end <= 0 {
		return nil, 0, driver.Errorf(driver.INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty or unterminated")
	}
	left := units
	for _, n := range counts[:end] {
		if n > left {
			return nil, 0, driver.Errorf(driver.INVALID_DEVICE_PARTITION_COUNT, "the counts must be positive and total at most %d", units)
		}
		left -= n
	}
	return counts[:end], end + 2, nil
}
