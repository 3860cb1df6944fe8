package array

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/trefoil-cl/trefoil/cl"
)

//go:embed kernels
var sources embed.FS

// source joins the files of this name that are for every device, and for this kind.
func (s shape) source(file string) string {
	folder := "gpu/"
	if s.cpu {
		folder = "cpu/"
	}
	var joined strings.Builder
	for _, path := range []string{file, folder + file} {
		if text, err := sources.ReadFile("kernels/" + path); err == nil {
			fmt.Fprintf(&joined, "#line 1 %q\n%s", path, text)
		}
	}
	return joined.String()
}

// A plan owns kernels, buffers and other plans.
type plan struct {
	shape
	dev     *cl.Device
	kernels map[string]*cl.Kernel
	parts   []io.Closer
	spare   spare
}

func newPlan(dev *cl.Device) plan { return plan{shape: shapeOf(dev.Info()), dev: dev} }

// build compiles one of the embedded files after some definitions. If that fails, it closes the plan.
func (p *plan) build(file string, definitions ...string) error {
	program, err := p.dev.Build(define("IS_CPU", truth(p.cpu)) + define("GROUP_SIZE", p.groupSize) +
		p.source("prelude.cl") + strings.Join(definitions, "") + p.source(file))
	if err != nil {
		return p.own(nil, err)
	}
	defer program.Close()
	p.kernels = map[string]*cl.Kernel{}
	for _, name := range program.KernelNames() {
		p.kernels[name], err = program.Kernel(name)
		if err = p.own(p.kernels[name], err); err != nil {
			return err
		}
	}
	return nil
}

// own gives the plan a part that has just been made or, if making it failed, closes the plan.
func (p *plan) own(part io.Closer, err error) error {
	if err != nil {
		p.Close()
		return err
	}
	p.parts = append(p.parts, part)
	return nil
}

// Close frees the plan. Its pending runs still complete.
func (p *plan) Close() error { return errors.Join(closeAll(p.parts), p.spare.close()) }

func closeAll(objects []io.Closer) (err error) {
	for _, object := range objects {
		err = errors.Join(err, object.Close())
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
