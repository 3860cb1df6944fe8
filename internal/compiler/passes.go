package compiler

import (
	"fmt"
	"runtime/debug"

	"github.com/trefoil-cl/trefoil/internal/compiler/codegen"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/amd64"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/arm64"
	"github.com/trefoil-cl/trefoil/internal/compiler/codegen/poll"
	"github.com/trefoil-cl/trefoil/internal/compiler/ir"
	"github.com/trefoil-cl/trefoil/internal/compiler/opt"
	"github.com/trefoil-cl/trefoil/internal/compiler/spmd"
	"github.com/trefoil-cl/trefoil/internal/compiler/target"
)

// Job compiles one kernel for the launches of which some facts hold.
type Job struct {
	Kernel int
	Facts  spmd.Facts
	Known  opt.Facts
	Last   ir.Stage // the form to stop at; only the legal one comes with code
	Polls  bool     // loops watch for cancellation, where nothing can interrupt them
	Yields bool     // items that wait for each other take turns
	// After, if set, sees the result of each pass, and may stop the job by returning false.
	After func(pass string, stage ir.Stage, m *ir.Module) bool

	module *ir.Module
	result Generated
}

// Generated is a kernel's machine code, and how to launch it.
type Generated struct {
	spmd.Layout
	Code   *codegen.Code
	Module *ir.Module // in the job's last form
}

// pass is one row of the pipeline. The stage is that of its result.
type pass struct {
	name  string
	stage ir.Stage
	run   func(*Job) error
}

func pipeline() []pass {
	var table []pass
	add := func(passes []opt.Pass, stage ir.Stage) {
		for _, p := range passes {
			table = append(table, pass{p.Name, stage, func(j *Job) error {
				if p.Name != "scalarise" || !spmd.KeepsVectors(j.module, &j.Facts) {
					p.Run(j.module, &j.Known)
				}
				return nil
			}})
		}
	}
	add(opt.ItemPasses, ir.Item)
	table = append(table, pass{"widen", ir.Gang, widen})
	add(opt.GangPasses, ir.Gang)
	return append(table, pass{"generate", ir.Legal, generate})
}

func widen(j *Job) error {
	j.module, j.result.Layout = spmd.Run(j.module, j.Facts)
	j.Known = opt.Facts{}
	return nil
}

func generate(j *Job) (err error) {
	if j.Polls {
		poll.Insert(j.module)
	}
	switch t := j.Facts.Target; t {
	case target.AVX2, target.AVX512:
		j.result.Code, err = amd64.Compile(j.module, t)
	case target.NEON:
		j.result.Code, err = arm64.Compile(j.module, t)
	default:
		err = fmt.Errorf("there is no code generator for %s", t)
	}
	return err
}

// Assemble generates the code of a module in gang form that comes from outside the pipeline.
func Assemble(source func() *ir.Module, t target.Target) (code *codegen.Code, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("assembling failed: %v\n%s", fault, debug.Stack())
		}
	}()
	j := Job{Facts: spmd.Facts{Target: t}, module: source()}
	err = generate(&j)
	return j.result.Code, err
}

// Tuning names what, besides the target, the code for this processor depends on.
func Tuning(t target.Target) string {
	if t == target.AVX2 || t == target.AVX512 {
		return amd64.Tuning(t)
	}
	return arm64.Tuning()
}

// Generate runs a job.
func (p *Program) Generate(j Job) (result Generated, err error) {
	current := "extract"
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("pass %s failed: %v\n%s", current, fault, debug.Stack())
		}
	}()
	j.Known.Unchecked, j.Known.LastID = !j.Facts.Bounds, j.Facts.LastID
	j.Known.Alone, j.Known.SmallBuffers, j.Facts.Unaliased = j.Facts.RunsAlone(), j.Facts.SmallBuffers, j.Known.Unaliased
	if j.module = opt.Extract(p.Module(), j.Kernel); j.Yields {
		opt.AddYields(j.module)
	}
	for _, pass := range pipeline() {
		if current = pass.name; pass.stage > j.Last {
			break
		}
		if err := pass.run(&j); err != nil {
			return j.result, err
		}
		if j.After != nil && !j.After(pass.name, pass.stage, j.module) {
			break
		}
	}
	j.result.Module = j.module
	return j.result, nil
}
