package cl

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/cpu"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// DeviceType is a kind of processor.
type DeviceType string

// The device types.
const (
	CPU         DeviceType = "cpu"
	GPU         DeviceType = "gpu"
	Accelerator DeviceType = "accelerator"
)

// DeviceInfo describes a device. Sizes are in bytes.
type DeviceInfo struct {
	Index            int        `json:"index"` // in the result of Devices
	Type             DeviceType `json:"type"`
	Name             string     `json:"name"`
	Vendor           string     `json:"vendor"`
	Platform         string     `json:"platform"`
	Version          string     `json:"version"`
	ComputeUnits     int        `json:"compute_units"`
	MaxGroupSize     int        `json:"max_group_size"`
	GlobalMemory     int        `json:"global_memory"`
	LocalMemory      int        `json:"local_memory"`
	MaxAllocation    int        `json:"max_allocation"`
	Alignment        int        `json:"alignment"` // of the start of a sub-buffer
	Images           bool       `json:"images"`
	Doubles          bool       `json:"doubles"`
	SharesHostMemory bool       `json:"shares_host_memory"`
	Extensions       []string   `json:"extensions"`
}

// A candidate is a device that can be opened.
type candidate struct {
	info     DeviceInfo
	platform driver.Platform
	device   driver.Device
}

func builtInSettings() cpu.Settings { return cpu.Environment(os.Getenv) }

// candidates lists the built-in device, and then the installed ones if it is asked to. It says why any are missing.
func candidates(builtIn cpu.Settings, installed bool) (found []candidate, broken error) {
	var others []driver.Platform
	if installed && attach.Platforms != nil {
		others, broken = attach.Platforms()
	}
	for _, platform := range append([]driver.Platform{cpu.PlatformFor(builtIn)}, others...) {
		name := platform.Describe().Name
		devices, err := platform.Devices()
		if err != nil {
			broken = errors.Join(broken, fmt.Errorf("platform %s: %w", name, err))
		}
		for _, device := range devices {
			found = append(found, candidate{describe(device.Describe(), name, len(found)), platform, device})
		}
	}
	return found, broken
}

func describe(d driver.DeviceInfo, platform string, index int) DeviceInfo {
	kind := Accelerator
	switch {
	case d.Type&driver.DEVICE_TYPE_CPU != 0:
		kind = CPU
	case d.Type&driver.DEVICE_TYPE_GPU != 0:
		kind = GPU
	}
	return DeviceInfo{
		Index: index, Type: kind, Name: d.Name, Vendor: d.Vendor, Platform: platform, Version: d.Version,
		ComputeUnits: d.ComputeUnits, MaxGroupSize: toInt(d.MaxGroupSize),
		GlobalMemory: toInt(d.GlobalMemory), LocalMemory: toInt(d.LocalMemory),
		MaxAllocation: toInt(d.MaxAllocation), Alignment: toInt(d.BaseAlignment),
		Images: d.Images, Doubles: d.Doubles, SharesHostMemory: d.SharesHostMemory,
		Extensions: slices.Clone(d.Extensions),
	}
}

func toInt(n uint64) int { return int(min(n, math.MaxInt)) }

// Devices lists the devices that Open can choose from. If a platform is
// broken it returns the others' devices, with an error that says why.
func Devices() ([]DeviceInfo, error) {
	found, err := candidates(builtInSettings(), true)
	infos := make([]DeviceInfo, len(found))
	for i, c := range found {
		infos[i] = c.info
	}
	return infos, failure("Devices", err)
}

func (d DeviceInfo) matches(choice string) bool {
	choice = strings.ToLower(strings.TrimSpace(choice))
	if index, err := strconv.Atoi(choice); err == nil {
		return index == d.Index
	}
	if kind := DeviceType(choice); kind == CPU || kind == GPU || kind == Accelerator {
		return kind == d.Type
	}
	return strings.Contains(strings.ToLower(d.Platform+"\n"+d.Name), choice)
}

func choose(choice string, builtIn cpu.Settings) (candidate, error) {
	// Drivers are slow to load, and not needed if the built-in device is meant.
	found, broken := candidates(builtIn, false)
	isDefault := strings.TrimSpace(choice) == ""
	switch {
	case broken != nil && builtIn.Target != "":
		return candidate{}, &driver.Error{Code: driver.DEVICE_NOT_FOUND, Reason: broken}
	case len(found) > 0 && found[0].info.matches(choice) && !isDefault:
		return found[0], nil
	}
	found, broken = candidates(builtIn, true)
	if gpu := slices.IndexFunc(found, func(c candidate) bool { return c.info.Type == GPU }); isDefault && gpu >= 0 {
		return found[gpu], nil
	}
	var names []string
	for _, c := range found {
		if c.info.matches(choice) {
			return c, nil
		}
		names = append(names, fmt.Sprintf("%d (%s, %s)", c.info.Index, c.info.Type, c.info.Name))
	}
	if len(found) > 0 {
		broken = errors.Join(fmt.Errorf("no device matches %q; the devices are: %s", choice, strings.Join(names, ", ")), broken)
	}
	return candidate{}, &driver.Error{Code: driver.DEVICE_NOT_FOUND, Reason: broken}
}
