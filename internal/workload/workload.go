// Package workload runs OpenCL C files that describe their own launch in
// comment lines starting "// @". docs/command.md gives the format.
package workload

import (
	"fmt"
	"os"
)

// Workload is a kernel with its launch and its inputs.
type Workload struct {
	Path, Source    string
	Kernel, Options string
	Global, Local   []int // Local is nil if the device chooses
	Launches        int   // in one run
	Args            []Arg
}

// Role says how a kernel uses an argument.
type Role uint8

// The roles.
const (
	In Role = iota
	Out
	InOut
	Scalar
	Local
	Value // a vector or struct, or a scalar given by its bytes
)

var roleNames = []string{In: "in", Out: "out", InOut: "inout", Scalar: "scalar", Local: "local", Value: "value"}

// IsMemory reports whether the argument is a buffer or an image.
func (r Role) IsMemory() bool { return r <= InOut }

// IsOutput reports whether the argument holds a result.
func (r Role) IsOutput() bool { return r == Out || r == InOut }

// Arg is one argument of the kernel.
type Arg struct {
	Name  string
	Role  Role
	Type  Type
	Count int     // of elements; 1 for a scalar
	Value float64 // of a scalar, in the first launch
	Step  float64 // added for each element of a buffer, or each launch to a scalar
	Fill  []Range // applied in rotation
	File  string  // of the contents, relative to the workload
	// ImageWidth, unless zero, makes the memory a 2D RGBA image.
	ImageWidth          int
	Tolerance, Outliers float64
}

// Range is the numbers from Low up to, but not including, High.
type Range struct{ Low, High float64 }

// Error is a fault in a header.
type Error struct {
	Path         string
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: error: %s", e.Path, e.Line, e.Column, e.Message)
}

// Load reads and parses a file.
func Load(path string) (*Workload, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, string(source))
}
