package compiler

import (
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/lower"
	"github.com/trefoil-cl/trefoil/internal/compiler/clc/source"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
)

// Link joins objects and libraries into an Executable, or with -create-library a Library.
func Link(inputs []*Program, options string) (p *Program, log string, err error) {
	o, err := parseOptions(options, true)
	if err != nil {
		return nil, "error: " + err.Error() + "\n", err
	}
	p = &Program{kind: Executable, settings: Settings{NoBoundsChecks: true, UniformGroups: o.UniformGroups}}
	if o.library {
		p.kind = Library
	}
	report := source.Reporter{Log: &source.Log{Quiet: o.quiet, Strict: o.strict}}
	return p.produce(report.Log, ErrLink, func() {
		if len(inputs) == 0 {
			report.Fatalf(0, "there is nothing to link")
		}
		for i, in := range inputs {
			if in.kind == Executable {
				report.Fatalf(0, "input %d is an executable, not an object or a library", i)
			}
			p.texts, p.units = append(p.texts, in.texts...), append(p.units, in.units...)
			// Bounds checks go only if the link, or every part, gives them up.
			p.settings.NoBoundsChecks = p.settings.NoBoundsChecks && (in.settings.NoBoundsChecks || o.NoBoundsChecks)
			p.settings.UniformGroups = p.settings.UniformGroups || in.settings.UniformGroups
		}
	})
}

// produce gathers the program's units, and then links them as its kind requires.
func (p *Program) produce(log *source.Log, class error, gather func()) (*Program, string, error) {
	ok := log.Run(gather) && log.Run(func() {
		if p.kind == Executable {
			p.module, p.units = lower.Module(p.units, log), nil
		} else {
			p.module = new(ir.Module)
			lower.Check(p.units, log)
		}
	})
	if !ok {
		return nil, log.String(), failure(class, log)
	}
	return p, log.String(), nil
}
