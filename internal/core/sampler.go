package core

import (
	"math"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// Sampler implements driver.Sampler.
type Sampler struct {
	object
	context            *Context
	normalized         bool
	addressing, filter uint32
	bits               uint32 // as kernels see it
	properties         []uint64
}

var addressingBits = map[uint32]uint32{
	driver.ADDRESS_NONE:            abi.SamplerAddressNone,
	driver.ADDRESS_CLAMP_TO_EDGE:   abi.SamplerClampToEdge,
	driver.ADDRESS_CLAMP:           abi.SamplerClamp,
	driver.ADDRESS_REPEAT:          abi.SamplerRepeat,
	driver.ADDRESS_MIRRORED_REPEAT: abi.SamplerMirroredRepeat,
}

// NewSampler implements driver.Context.
func (c *Context) NewSampler(normalized bool, addressing, filter uint32) (driver.Sampler, error) {
	encoded, ok := addressingBits[addressing]
	if !ok {
		return nil, driver.Errorf(driver.INVALID_VALUE, "%#x is not an addressing mode", addressing)
	}
	switch filter {
	case driver.FILTER_NEAREST:
		encoded |= abi.SamplerNearest
	case driver.FILTER_LINEAR:
		encoded |= abi.SamplerLinear
	default:
		return nil, driver.Errorf(driver.INVALID_VALUE, "%#x is not a filter mode", filter)
	}
	if normalized {
		encoded |= abi.SamplerNormalized
	}
	c.Retain()
	return &Sampler{context: c, normalized: normalized, addressing: addressing, filter: filter, bits: encoded}, nil
}

// NewSamplerWith takes a list of properties, with its terminator.
func (c *Context) NewSamplerWith(list []uint64) (driver.Sampler, error) {
	normalized, addressing, filter := true, uint32(driver.ADDRESS_CLAMP), uint32(driver.FILTER_NEAREST)
	err := parseProperties(list, driver.INVALID_VALUE, func(name, value uint64) bool {
		switch name {
		case driver.SAMPLER_NORMALIZED_COORDS:
			normalized = value == driver.TRUE
			return value <= driver.TRUE
		case driver.SAMPLER_ADDRESSING_MODE:
			addressing = uint32(value)
		case driver.SAMPLER_FILTER_MODE:
			filter = uint32(value)
		default:
			return false
		}
		return value <= math.MaxUint32
	})
	if err != nil {
		return nil, err
	}
	s, err := c.NewSampler(normalized, addressing, filter)
	if err == nil {
		s.(*Sampler).properties = slices.Clone(list)
	}
	return s, err
}

// Release implements driver.Object.
func (s *Sampler) Release() {
	if s.Drop() {
		s.freeHandle()
		s.context.Release()
	}
}

// Context returns the sampler's context, without a reference.
func (s *Sampler) Context() *Context { return s.context }

// Info answers clGetSamplerInfo.
func (s *Sampler) Info(param uint32) (any, error) {
	switch param {
	case driver.SAMPLER_REFERENCE_COUNT:
		return s.References(), nil
	case driver.SAMPLER_CONTEXT:
		return handle(s.context.Handle), nil
	case driver.SAMPLER_NORMALIZED_COORDS:
		return s.normalized, nil
	case driver.SAMPLER_ADDRESSING_MODE:
		return s.addressing, nil
	case driver.SAMPLER_FILTER_MODE:
		return s.filter, nil
	case driver.SAMPLER_PROPERTIES:
		return s.properties, nil
	}
	return unknownQuery("a sampler", param)
}
