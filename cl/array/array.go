// Package array has the common algorithms on buffers: map, reduce, scan,
// filter, sort, histogram, random numbers, matrix product and FFT.
//
// Each is a plan, built once for a device and then run any number of times,
// from any goroutine. A run enqueues commands and returns one event for them
// all. It honours its queue's view, so q.After(e) gives it a wait list, and it
// works on out-of-order queues. Buffers may have up to 2³¹−1 elements.
package array

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/trefoil-cl/trefoil/cl"
)

// Float is a floating-point element type.
type Float interface{ ~float32 | ~float64 }

// Number is an element type.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | Float
}

// A scalar is a Number in OpenCL C.
type scalar struct{ name, bits, least, greatest string }

var scalars = map[reflect.Kind]scalar{
	reflect.Int8:    {"char", "uchar", "CHAR_MIN", "CHAR_MAX"},
	reflect.Uint8:   {"uchar", "uchar", "0", "UCHAR_MAX"},
	reflect.Int16:   {"short", "ushort", "SHRT_MIN", "SHRT_MAX"},
	reflect.Uint16:  {"ushort", "ushort", "0", "USHRT_MAX"},
	reflect.Int32:   {"int", "uint", "INT_MIN", "INT_MAX"},
	reflect.Uint32:  {"uint", "uint", "0", "UINT_MAX"},
	reflect.Int64:   {"long", "ulong", "LONG_MIN", "LONG_MAX"},
	reflect.Uint64:  {"ulong", "ulong", "0", "ULONG_MAX"},
	reflect.Float32: {"float", "uint", "-INFINITY", "INFINITY"},
	reflect.Float64: {"double", "ulong", "-INFINITY", "INFINITY"},
}

func scalarOf[T Number]() scalar { return scalars[reflect.TypeFor[T]().Kind()] }

// declare describes T to the kernels, as element_t.
func declare[T Number]() string {
	s, truth := scalarOf[T](), map[bool]int{true: 1}
	var zero T
	return fmt.Sprintf("typedef %s element_t;\ntypedef %s bits_t;\n#define AS_BITS as_%[2]s\n#define IS_FLOAT %d\n#define IS_SIGNED %d\n",
		s.name, s.bits, truth[(zero+1)/2 != 0], truth[zero-1 < 0])
}

// function defines a function whose body is the caller's expression, which is where any diagnostic points.
func function(header, expression string) string {
	return header + " { return (\n#line 1 \"expression\"\n" + expression + "\n); }\n"
}

//go:embed kernels
var sources embed.FS

//go:embed kernels/prelude.cl
var prelude string

// A plan owns kernels, buffers and other plans.
type plan struct {
	dev     *cl.Device
	kernels map[string]*cl.Kernel
	parts   []io.Closer
}

// build compiles one of the embedded files after some definitions.
func (p *plan) build(dev *cl.Device, file string, definitions ...string) error {
	source, err := sources.ReadFile("kernels/" + file)
	if err != nil {
		return err
	}
	program, err := dev.Build(fmt.Sprintf("%s%s#line 1 %q\n%s", prelude, strings.Join(definitions, ""), file, source))
	if err != nil {
		return err
	}
	defer program.Close()
	p.dev, p.kernels = dev, map[string]*cl.Kernel{}
	for _, name := range program.KernelNames() {
		if p.kernels[name], err = program.Kernel(name); err != nil {
			return err
		}
		p.parts = append(p.parts, p.kernels[name])
	}
	return nil
}

// Close frees the plan. Its pending runs still complete.
func (p *plan) Close() (err error) {
	for _, part := range p.parts {
		err = errors.Join(err, part.Close())
	}
	return err
}

// built returns a plan, or nil if there was an error in building it.
func built[P any](p *P, err error) (*P, error) {
	if err != nil {
		return nil, err
	}
	return p, nil
}
