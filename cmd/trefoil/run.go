package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

type runFlags struct {
	devices                       []string
	target, options               string
	runs                          int
	timeout                       time.Duration
	check, asJSON, noBoundsChecks bool
	sanitize                      bool
}

func runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run FILE.cl...",
		Short: "Run and time files that describe their own launch",
		Long: `Run and time files that describe their own launch in a header:

  // @kernel saxpy
  // @global 1024*1024
  // @arg y inout float 1024*1024 fill=-1:1 tol=1e-6
  // @arg x in float 1024*1024 fill=-1:1
  // @arg a scalar float 2.5`,
		Example: "  trefoil run saxpy.cl --check\n  trefoil run --device cpu --device gpu saxpy.cl\n  trefoil run --json bench/kernels/*.cl",
		Args:    needFiles,
		RunE:    f.run,
	}
	flags := c.Flags()
	flags.BoolVar(&f.check, "check", false, "compare the outputs with the interpreter's")
	flags.BoolVar(&f.sanitize, "sanitize", false, "run once, looking for data races and other undefined behaviour")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON in place of a table")
	flags.StringArrayVar(&f.devices, "device", nil, "the `device`: an index, a type, part of a name, or all; repeat it to compare several")
	flags.StringVar(&f.target, "target", "", "the instruction `set`: avx512, avx2, neon or interp (default: the fastest)")
	flags.StringVar(&f.options, "options", "", "OpenCL build `options`, after those of the header")
	flags.BoolVar(&f.noBoundsChecks, "no-bounds-checks", false, "leave out bounds checks")
	flags.IntVar(&f.runs, "runs", 0, "time this `number` of runs (default: 5 or more, fewer if they are slow)")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop a file that takes longer than this, such as 10s")
	offer(c, "target", append(compiledTargets, "interp")...)
	cobra.CheckErr(c.RegisterFlagCompletionFunc("device", completeDevices))
	return c
}

func (f *runFlags) run(c *cobra.Command, paths []string) error {
	if f.runs < 0 || f.timeout < 0 {
		return errors.New("--runs and --timeout cannot be negative")
	}
	s := session{runFlags: f, printed: &redirect{io.Discard}}
	devices, err := f.openDevices(c, cl.PrintTo(s.printed))
	for _, dev := range devices {
		defer dev.Close()
	}
	if err != nil {
		return err
	}

	progress := newProgress(os.Stderr, paths)
	s.messages, s.several = progress, len(devices) > 1
	var results []result
	var failed error
	for _, path := range paths {
		s.reference = nil
		for _, s.dev = range devices {
			r := result{File: path, Device: label(s.dev), Outputs: []output{}}
			if err := s.runFile(c.Context(), &r); err != nil {
				if r.Error, failed = explain(path, err), errReported; s.several {
					fmt.Fprintf(s.messages, "On device %s:\n", r.Device)
				}
				fmt.Fprintln(s.messages, r.Error)
			}
			results = append(results, r)
		}
		progress.advance()
	}
	progress.finish()
	if f.asJSON {
		err = writeJSON(c.OutOrStdout(), map[string]any{"results": results})
	} else {
		err = writeTable(c.OutOrStdout(), results, f.check, s.several)
	}
	if err != nil {
		return err
	}
	return failed
}

// openDevices opens those that the flags choose. It returns the ones that it has opened even with an error.
func (f *runFlags) openDevices(c *cobra.Command, options ...cl.Option) (devices []*cl.Device, err error) {
	if f.target != "" {
		options = append(options, cl.Target(f.target))
	}
	if f.sanitize {
		options = append(options, cl.Sanitize())
	}
	choices := f.devices
	if len(choices) == 0 {
		choices = []string{os.Getenv("TREFOIL_DEVICE")}
	} else if slices.Contains(choices, "all") {
		choices = nil
		for _, d := range listDevices(c) {
			choices = append(choices, strconv.Itoa(d.Index))
		}
	}
	for _, choice := range choices {
		dev, err := cl.Open(append(options, cl.Choose(choice))...)
		if err != nil {
			return devices, withoutCall(err)
		}
		devices = append(devices, dev)
	}
	return devices, nil
}

func label(dev *cl.Device) string {
	info := dev.Info()
	return fmt.Sprintf("%d (%s)", info.Index, info.Name)
}

// explain words an error as a diagnostic about a file.
func explain(path string, err error) string {
	if e, ok := errors.AsType[*cl.Error](err); ok && errors.Is(e, cl.ErrBuild) && e.Log != "" {
		return strings.TrimRight(e.Log, "\n")
	}
	err = withoutCall(err)
	if _, positioned := errors.AsType[*workload.Error](err); positioned {
		return err.Error()
	}
	if e, ok := errors.AsType[*os.PathError](err); ok && e.Path == path {
		err = e.Err
	}
	return fmt.Sprintf("%s: error: %v", path, err)
}
