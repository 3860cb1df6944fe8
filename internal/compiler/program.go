// Package compiler turns OpenCL C and SPIR-V into programs, and their kernels into code.
package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/trefoil-cl/trefoil/internal/compiler/abi"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/ast"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/cpp"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/parse"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/spirv"
)

// Every error of Compile, Link, Build and Open wraps one of these.
var (
	ErrOptions = errors.New("invalid build options")
	ErrSource  = errors.New("the source does not compile")
	ErrLink    = errors.New("the program does not link")
	ErrBinary  = errors.New("invalid program binary")
)

// Source is OpenCL C text, or the bytes of a SPIR-V module. Name appears in diagnostics, and may be empty.
type Source struct{ Name, Text string }

// Kind says how far a program has been built.
type Kind uint8

// The kinds of program. Only an Executable has kernels.
const (
	Object Kind = iota + 1
	Library
	Executable
)

// Program is compiled source. It is immutable, and safe for concurrent use.
type Program struct {
	kind     Kind
	settings Settings
	texts    []*unitText
	units    []*ast.Unit // parallel to texts; an Executable has no more use for them
	module   *ir.Module
	portable
}

// Compile makes an Object. Headers maps the names of embedded headers to their text.
// The log holds the diagnostics, whether or not there is an error.
func Compile(src Source, options string, headers map[string]string) (p *Program, log string, err error) {
	return compile(src, options, headers, Object)
}

// Build makes an Executable from one source.
func Build(src Source, options string) (p *Program, log string, err error) {
	return compile(src, options, nil, Executable)
}

func compile(src Source, optionText string, headers map[string]string, kind Kind) (*Program, string, error) {
	o, err := parseOptions(optionText, false)
	if err != nil {
		return nil, "error: " + err.Error() + "\n", err
	}
	p, log := &Program{kind: kind, settings: o.Settings}, &source.Log{Quiet: o.quiet, Strict: o.strict}
	return p.produce(log, ErrSource, func() {
		if spirv.Is(src.Text) {
			p.addModule(cmp.Or(src.Name, "<spirv>"), src.Text, log)
			return
		}
		p.addUnit(clc.Preprocess(cmp.Or(src.Name, "<source>"), src.Text, &o.Options, headers, log), o.Config, log)
	})
}

func (p *Program) addUnit(tokens *cpp.Output, dialect parse.Config, log *source.Log) *unitText {
	text := &unitText{dialect: dialect, tokens: tokens}
	p.texts, p.units = append(p.texts, text), append(p.units, parse.Unit(tokens, dialect, log))
	return text
}

func (p *Program) addModule(name, text string, log *source.Log) {
	var unit *ast.Unit
	module, err := spirv.Parse(text)
	if err == nil {
		unit, err = module.Unit(name)
	}
	if err != nil {
		source.Reporter{Log: log}.Fatalf(0, "%s: %v", name, err)
	}
	p.texts, p.units = append(p.texts, &unitText{module: name, text: []byte(text)}), append(p.units, unit)
}

// Kind says how far the program has been built.
func (p *Program) Kind() Kind { return p.kind }

// Settings returns the options that later stages honour.
func (p *Program) Settings() Settings { return p.settings }

// NeedsUniformGroups reports whether a local size must divide the global size, once the program has been built with these options.
func (p *Program) NeedsUniformGroups(options string) bool {
	o, err := parseOptions(options, true)
	return p.settings.UniformGroups || err == nil && o.UniformGroups ||
		slices.ContainsFunc(p.texts, func(u *unitText) bool { return u.module == "" && u.dialect.Version < 200 })
}

// Module returns the program in item form, which is empty unless it is an Executable. It must not be changed.
func (p *Program) Module() *ir.Module { return p.module }

// Kernels describes the kernels, in the order of Module().Kernels.
func (p *Program) Kernels() []*abi.Signature {
	signatures := make([]*abi.Signature, len(p.module.Kernels))
	for i := range signatures {
		signatures[i] = &p.module.Kernels[i].Signature
	}
	return signatures
}

// MaxVariableBytes bounds one variable in the global address space.
const MaxVariableBytes = parse.MaxVariableBytes

// Extensions lists the language extensions, for a device to report.
func Extensions() []string { return slices.Clone(clc.Extensions) }

// Features lists the optional features of OpenCL C 3.0, for a device to report.
func Features() []string { return slices.Clone(clc.Features) }

func failure(class error, log *source.Log) error {
	return fmt.Errorf("%w: %s", class, log.FirstError())
}
