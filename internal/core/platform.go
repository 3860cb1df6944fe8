package core

import (
	"slices"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler"
	"github.com/trefoil-cl/trefoil/internal/driver"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// Release is Trefoil's version.
const Release = "0.2.0"

const (
	vendor  = "Trefoil"
	profile = "FULL_PROFILE"
	banner  = "OpenCL 3.1 Trefoil " + Release
)

var numericVersion = version(3, 1, 0)

// Platform has one root device.
type Platform struct {
	// Handle is the platform's name in C.
	Handle uintptr
	// Extensions are those that a face adds to the device's own, before any query.
	Extensions []Extension

	pool *sched.Pool
	root *Device
	err  error
}

// Extension is an extension's name and version.
type Extension struct {
	Name                string
	Major, Minor, Patch uint32
}

// NewPlatform makes a platform whose commands run on pool.
func NewPlatform(backend Backend, pool *sched.Pool) *Platform {
	p := &Platform{pool: pool}
	d := backend.Describe()
	p.root = &Device{platform: p, backend: backend, description: d, units: d.Units}
	return p
}

// BrokenPlatform makes a platform that has no device, because of err.
func BrokenPlatform(err error) *Platform {
	return &Platform{err: driver.Errorf(driver.DEVICE_NOT_FOUND, "%w", err)}
}

// extensions returns the names of the extensions, and the same with their versions.
func (p *Platform) extensions() (names []string, versions []nameVersion) {
	names = slices.Clone(compiler.Extensions())
	versions = versioned(version(1, 0, 0), names...)
	versions[slices.Index(names, "cl_khr_integer_dot_product")].Version = version(2, 0, 0) // which has the acceleration queries
	for _, e := range p.Extensions {
		names = append(names, e.Name)
		versions = append(versions, versioned(version(e.Major, e.Minor, e.Patch), e.Name)...)
	}
	return names, versions
}

// Describe implements driver.Platform.
func (p *Platform) Describe() driver.PlatformInfo {
	names, _ := p.extensions()
	return driver.PlatformInfo{Name: vendor, Vendor: vendor, Version: banner, Extensions: names}
}

// Devices implements driver.Platform.
func (p *Platform) Devices() ([]driver.Device, error) {
	if p.err != nil {
		return nil, p.err
	}
	return []driver.Device{p.root}, nil
}

// DevicesOfType takes DEVICE_TYPE_ bits. It fails rather than return none.
func (p *Platform) DevicesOfType(types uint64) ([]*Device, error) {
	const known = driver.DEVICE_TYPE_CUSTOM<<1 - 1
	switch {
	case types == 0 || types&^known != 0 && uint32(types) != driver.DEVICE_TYPE_ALL:
		return nil, driver.Errorf(driver.INVALID_DEVICE_TYPE, "%#x is not a device type", types)
	case p.err != nil:
		return nil, p.err
	case types&(p.root.description.Type|driver.DEVICE_TYPE_DEFAULT) == 0:
		return nil, driver.Errorf(driver.DEVICE_NOT_FOUND, "there is no device of type %#x", types)
	}
	return []*Device{p.root}, nil
}

// Now reads the clock of profiling, which serves as both the host's and the device's timer.
func Now() uint64 { return uint64(sched.Now()) }

// Info answers clGetPlatformInfo.
func (p *Platform) Info(param uint32) (any, error) {
	switch param {
	case driver.PLATFORM_PROFILE:
		return profile, nil
	case driver.PLATFORM_VERSION:
		return banner, nil
	case driver.PLATFORM_NUMERIC_VERSION:
		return numericVersion, nil
	case driver.PLATFORM_NAME, driver.PLATFORM_VENDOR, driver.PLATFORM_ICD_SUFFIX_KHR:
		return vendor, nil
	case driver.PLATFORM_EXTENSIONS:
		return strings.Join(p.Describe().Extensions, " "), nil
	case driver.PLATFORM_EXTENSIONS_WITH_VERSION:
		_, versions := p.extensions()
		return versions, nil
	case driver.PLATFORM_HOST_TIMER_RESOLUTION:
		return uint64(1), nil
	}
	return unknownQuery("a platform", param)
}
