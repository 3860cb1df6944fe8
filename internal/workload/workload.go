// Package workload runs OpenCL C files that describe their own launch in
// comment lines starting "// @". docs/command.md gives the format.
package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
)

// Workload is a kernel with its launch and its inputs.
type Workload struct {
	Path, Source    string
	Kernel, Options string
	ModuleFile      string // of SPIR-V to build in place of Source, relative to the workload
	Module          string // its contents
	Global, Local   []int  // Local is nil if the device chooses
	Launches        int    // in one run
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
	Line  int
	Role  Role
	Type  Type
	Count int     // of elements; 1 for a scalar
	Value float64 // of a floating-point scalar, in the first launch
	Whole uint64  // of an integer one, in two's complement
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

// Load reads and parses a file. The launch of a SPIR-V module is in the ".cl" file beside it.
func Load(path string) (*Workload, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if spirv.Is(text) {
		return loadBeside(path, text)
	}
	w, err := Parse(path, text)
	if err == nil && w.ModuleFile != "" {
		w.Module, err = readText(w.Beside(w.ModuleFile))
	}
	return w, err
}

func loadBeside(path, module string) (*Workload, error) {
	header := strings.TrimSuffix(path, filepath.Ext(path)) + ".cl"
	text, err := readText(header)
	if err != nil {
		return nil, fmt.Errorf("a module needs a file that describes its launch: %w", err)
	}
	w, err := Parse(header, text)
	if err == nil {
		w.ModuleFile, w.Module = filepath.Base(path), module
	}
	return w, err
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	return string(data), err
}

// Beside is the path of a file that the header names.
func (w *Workload) Beside(name string) string {
	return filepath.Join(filepath.Dir(w.Path), filepath.FromSlash(name))
}
