// Package compiler turns OpenCL C into programs, and their kernels into code.
package compiler

import (
	"crypto/sha256"
	"errors"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Every error of Compile, Link, Build and Open wraps one of these.
var (
	ErrOptions = errors.New("invalid build options")
	ErrSource  = errors.New("the source does not compile")
	ErrLink    = errors.New("the program does not link")
	ErrBinary  = errors.New("invalid program binary")
)

// Source is OpenCL C text. Name appears in diagnostics, and may be empty.
type Source struct{ Name, Text string }

// Kind says how far a program has been built.
type Kind uint8

// The kinds of program. Only an Executable has kernels that can run.
const (
	Object Kind = iota + 1
	Library
	Executable
)

// Settings are the build options that matter after the front end.
type Settings struct {
	NoOptimise     bool // -cl-opt-disable
	ArgInfo        bool // -cl-kernel-arg-info
	FlushDenormals bool // -cl-denorms-are-zero
	NoBoundsChecks bool // -trefoil-no-bounds-checks
}

// Program is compiled source. It is immutable, and safe for concurrent use.
type Program struct {
	kind     Kind
	module   *ir.Module
	settings Settings
}

// Compile makes an Object. Headers maps the names of embedded headers to their text.
// The log holds the diagnostics, whether or not there is an error.
func Compile(src Source, options string, headers map[string]string) (p *Program, log string, err error) {
	return nil, "", ErrSource
}

// Link joins objects and libraries into an Executable, or with -create-library a Library.
func Link(inputs []*Program, options string) (p *Program, log string, err error) {
	return nil, "", ErrLink
}

// Build makes an Executable from one source.
func Build(src Source, options string) (p *Program, log string, err error) {
	return nil, "", ErrSource
}

// CheckOptions reports whether Build would accept the options.
func CheckOptions(options string) error { return nil }

// Open reads what Binary gave, in this release or an earlier one.
func Open(binary []byte) (*Program, error) { return nil, ErrBinary }

// Kind says how far the program has been built.
func (p *Program) Kind() Kind { return p.kind }

// Settings returns the options that later stages honour.
func (p *Program) Settings() Settings { return p.settings }

// Module returns the program in item form. It must not be changed.
func (p *Program) Module() *ir.Module { return p.module }

// Kernels describes the kernels, in the order of Module().Kernels.
func (p *Program) Kernels() []*abi.Signature {
	signatures := make([]*abi.Signature, len(p.module.Kernels))
	for i := range signatures {
		signatures[i] = &p.module.Kernels[i].Signature
	}
	return signatures
}

// Binary returns the portable form, which must not be changed.
func (p *Program) Binary() []byte { return nil }

// Hash identifies the program: equal hashes mean equal modules and settings.
func (p *Program) Hash() [sha256.Size]byte { return [sha256.Size]byte{} }

// Extensions lists the language extensions, for a device to report.
func Extensions() []string { return nil }

// Features lists the optional features of OpenCL C 3.0, for a device to report.
func Features() []string { return nil }
