// Package array has the common algorithms on buffers: map, reduce, scan,
// filter, sort, histogram, random numbers, matrix product and FFT.
//
// Each is a plan, built once for a device and then run any number of times,
// from any goroutine. A run enqueues commands and returns one event for them
// all. It honours its queue's view, so q.After(e) gives it a wait list, and it
// works on out-of-order queues. Buffers may have up to 2³¹−1 elements.
//
// A plan keeps its latest run's scratch memory for the next, until it is closed.
package array

import (
	"fmt"
	"reflect"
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

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

// declare describes T to the kernels, as element_t.
func declare[T Number]() string {
	var zero T
	return fmt.Sprintf("typedef %s element_t;\ntypedef %s bits_t;\n#define AS_BITS as_%[2]s\n", scalarOf[T]().name, scalarOf[T]().bits) +
		define("IS_FLOAT", truth((zero+1)/2 != 0)) + define("IS_SIGNED", truth(zero-1 < 0))
}

func define(macro string, value any) string { return fmt.Sprintf("#define %s %v\n", macro, value) }

func truth(b bool) int {
	if b {
		return 1
	}
	return 0
}

// function defines a function whose body is the caller's expression, which is where any diagnostic points.
func function(header, expression string) string {
	return header + " { return (\n#line 1 \"expression\"\n" + expression + "\n); }\n"
}
