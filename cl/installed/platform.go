package installed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// platform implements driver.Platform.
type platform struct {
	api
	id      uintptr
	info    driver.PlatformInfo
	devices []driver.Device
	broken  error
}

// device implements driver.Device.
type device struct {
	platform        *platform
	id              uintptr
	info            driver.DeviceInfo
	queueProperties uint64
	staged          bool // large transfers go through pinned memory
	shares          bool // it has shared virtual memory
	uneven          bool // a local size need not divide the global one, in a program that allows it
}

func newPlatform(id uintptr, find func(platform uintptr, e entry) uintptr) *platform {
	p := &platform{id: id}
	if p.api[clGetPlatformInfo] = find(id, clGetPlatformInfo); p.api[clGetPlatformInfo] == 0 {
		p.broken = errors.New("the driver lacks clGetPlatformInfo")
		return p
	}
	text := func(name uintptr) string { return orZero(getText(&p.api, clGetPlatformInfo, id, name)) }
	p.info = driver.PlatformInfo{
		Name: text(driver.PLATFORM_NAME), Vendor: text(driver.PLATFORM_VENDOR), Version: text(driver.PLATFORM_VERSION),
		Extensions: strings.Fields(text(driver.PLATFORM_EXTENSIONS)),
	}
	// An older driver's dispatch table is shorter, so this comes first.
	var v version
	if v, p.broken = parseVersion(p.info.Version); p.broken != nil || p.info.Name == "Trefoil" {
		return p
	}
	for e, name := range entryNames {
		if name == "" || entry(e).since() > v {
			continue
		}
		if p.api[e] = find(id, entry(e)); p.api[e] == 0 && entry(e).since() == oldest {
			p.broken = fmt.Errorf("the driver lacks %s", name)
			return p
		}
	}
	p.broken = p.findDevices()
	return p
}

func parseVersion(text string) (version, error) {
	var major, minor version
	if _, err := fmt.Sscanf(text, "OpenCL %d.%d", &major, &minor); err != nil || 100*major+10*minor < oldest {
		return 0, fmt.Errorf("the version is %q, but OpenCL 1.2 or later is needed", text)
	}
	return 100*major + 10*minor, nil
}

func (p *platform) findDevices() (err error) {
	ids, count := make([]uintptr, 256), new(uint32)
	err = p.call(clGetDeviceIDs, p.id, driver.DEVICE_TYPE_ALL, uintptr(len(ids)), uintptr(unsafe.Pointer(&ids[0])), uintptr(unsafe.Pointer(count)))
	if err != nil {
		return fmt.Errorf("it has no device: %w", err)
	}
	for _, id := range ids[:min(int(*count), len(ids))] {
		d := p.newDevice(id)
		unusable := refusal(parseVersion(d.info.Version))
		if orZero(get[uint32](&p.api, clGetDeviceInfo, id, driver.DEVICE_AVAILABLE)) == 0 {
			unusable = errors.New("it is not available")
		}
		if unusable != nil {
			err = errors.Join(err, fmt.Errorf("device %s: %w", d.info.Name, unusable))
		} else {
			p.devices = append(p.devices, d)
		}
	}
	return err
}

func (p *platform) newDevice(id uintptr) *device {
	text := func(name uintptr) string { return orZero(getText(&p.api, clGetDeviceInfo, id, name)) }
	small := func(name uintptr) uint32 { return orZero(get[uint32](&p.api, clGetDeviceInfo, id, name)) }
	large := func(name uintptr) uint64 { return orZero(get[uint64](&p.api, clGetDeviceInfo, id, name)) }
	d := &device{platform: p, id: id, queueProperties: large(driver.DEVICE_QUEUE_PROPERTIES), info: driver.DeviceInfo{
		Name: text(driver.DEVICE_NAME), Vendor: text(driver.DEVICE_VENDOR),
		Version: text(driver.DEVICE_VERSION), DriverVersion: text(driver.DRIVER_VERSION),
		Type: large(driver.DEVICE_TYPE), ComputeUnits: int(small(driver.DEVICE_MAX_COMPUTE_UNITS)),
		MaxGroupSize: large(driver.DEVICE_MAX_WORK_GROUP_SIZE), GlobalMemory: large(driver.DEVICE_GLOBAL_MEM_SIZE),
		LocalMemory: large(driver.DEVICE_LOCAL_MEM_SIZE), MaxAllocation: large(driver.DEVICE_MAX_MEM_ALLOC_SIZE),
		BaseAlignment: uint64(max(small(driver.DEVICE_MEM_BASE_ADDR_ALIGN)/8, abi.Alignment)),
		Images:        small(driver.DEVICE_IMAGE_SUPPORT) != 0, Doubles: large(driver.DEVICE_DOUBLE_FP_CONFIG) != 0,
		SharesHostMemory: small(driver.DEVICE_HOST_UNIFIED_MEMORY) != 0,
		Extensions:       strings.Fields(text(driver.DEVICE_EXTENSIONS)),
	}}
	copy(d.info.MaxItemSizes[:], orZero(getAll[uint64](&p.api, clGetDeviceInfo, id, driver.DEVICE_MAX_WORK_ITEM_SIZES)))
	d.staged = !d.info.SharesHostMemory
	d.shares = large(driver.DEVICE_SVM_CAPABILITIES) != 0 && !slices.Contains([]uintptr{p.api[clSVMAlloc], p.api[clSVMFree], p.api[clSetKernelExecInfo]}, 0)
	d.uneven = orZero(parseVersion(d.info.Version))/100 == 2 || small(driver.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0
	return d
}

func (p *platform) Describe() driver.PlatformInfo     { return p.info }
func (p *platform) Devices() ([]driver.Device, error) { return p.devices, p.broken }
func (d *device) Describe() driver.DeviceInfo         { return d.info }

// NewContext takes one device.
func (p *platform) NewContext(devices []driver.Device, _ driver.ContextOptions) (driver.Context, error) {
	var d *device
	if len(devices) == 1 {
		d, _ = devices[0].(*device)
	}
	if d == nil || d.platform != p {
		return nil, driver.Errorf(driver.INVALID_DEVICE, "a context takes one device of its platform")
	}
	defer guardSignals()()
	properties := [...]uintptr{driver.CONTEXT_PLATFORM, p.id, 0}
	id, err := p.create(clCreateContext, uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&d.id)), 0, 0)
	if err != nil {
		return nil, err
	}
	return d.newContext(id)
}

// findDevice returns the device that a handle names, without calling through the handle.
func findDevice(id uintptr) (*device, error) {
	all, broken := platforms()
	for _, p := range all {
		for _, d := range p.(*platform).devices {
			if d := d.(*device); d.id == id {
				return d, nil
			}
		}
	}
	return nil, driver.Errorf(driver.INVALID_DEVICE, "%w", cmp.Or(broken, fmt.Errorf("%#x is not one of the installed devices", id)))
}
