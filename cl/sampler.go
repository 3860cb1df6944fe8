package cl

import "github.com/trefoil-cl/trefoil/internal/driver"

// Sampler is the argument for a sampler_t: it says how a kernel reads an image.
// The zero value takes the nearest pixel, counts in pixels, and clamps to the edge.
type Sampler struct {
	Filter     Filter
	Addressing Addressing
	Normalized bool // coordinates run from 0 to 1
}

// Filter says how pixels are combined.
type Filter uint8

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Addressing says what lies outside an image.
type Addressing uint8

// The addressing modes. Repeat and MirroredRepeat need normalized coordinates.
const (
	ClampToEdge Addressing = iota
	ClampToBorder
	Repeat
	MirroredRepeat
	NoAddressing // the kernel promises to stay inside
)

var addressingModes = [...]uint32{
	driver.ADDRESS_CLAMP_TO_EDGE, driver.ADDRESS_CLAMP, driver.ADDRESS_REPEAT, driver.ADDRESS_MIRRORED_REPEAT, driver.ADDRESS_NONE,
}

// sampler returns the driver's object for s. There are few, so a device keeps them.
func (c *call) sampler(d *Device, s Sampler) driver.Sampler {
	if int(s.Addressing) >= len(addressingModes) {
		c.fail(invalid("%d is not an addressing mode", s.Addressing))
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.samplers[s] == nil {
		context, open := c.hold(d.context).(driver.Context)
		if !open {
			return nil
		}
		sampler, err := context.NewSampler(s.Normalized, addressingModes[s.Addressing], driver.FILTER_NEAREST+uint32(s.Filter))
		if err != nil {
			c.fail(err)
			return nil
		}
		d.samplers[s] = newHandle(sampler, samplerClass)
	}
	return c.hold(d.samplers[s])
}
