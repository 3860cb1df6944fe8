package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// A result is what became of one file. Times are in milliseconds.
type result struct {
	File    string   `json:"file"`
	Device  string   `json:"device"`
	Build   float64  `json:"build_ms"`
	First   float64  `json:"first_ms"`
	Median  float64  `json:"median_ms"`
	Runs    int      `json:"runs"`
	Outputs []output `json:"outputs"`
	Error   string   `json:"error,omitempty"`
}

type output struct {
	Name string `json:"name"`
	workload.Summary
	Check string `json:"check,omitempty"` // "ok" or "wrong"
}

// A session runs each file on each device in turn.
type session struct {
	*runFlags
	dev       *cl.Device
	several   bool
	reference *reference // for the current file
	messages  io.Writer
	printed   *redirect // what kernels print
}

// A redirect is a writer whose destination changes between runs.
type redirect struct{ io.Writer }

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
			return devices, err
		}
		devices = append(devices, dev)
	}
	return devices, nil
}

func label(dev *cl.Device) string {
	info := dev.Info()
	return fmt.Sprintf("%d (%s)", info.Index, info.Name)
}

// explain words an error for someone who has a file, and has made no call in Go.
func explain(path string, err error) string {
	if e, ok := errors.AsType[*cl.Error](err); ok {
		if errors.Is(e, cl.ErrBuild) && e.Log != "" {
			return strings.TrimRight(e.Log, "\n")
		}
		err = e.Err
	}
	if _, positioned := errors.AsType[*workload.Error](err); positioned {
		return err.Error()
	}
	if e, ok := errors.AsType[*os.PathError](err); ok {
		err = e.Err
	}
	return fmt.Sprintf("%s: error: %v", path, err)
}

func (s *session) runFile(ctx context.Context, r *result) error {
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("it took longer than %v", s.timeout))
		defer cancel()
	}
	w, err := workload.Load(r.File)
	if err != nil {
		return err
	}
	options := []cl.BuildOption{cl.CompilerFlags(s.options)}
	if s.noBoundsChecks {
		options = append(options, cl.NoBoundsChecks())
	}
	instance, err := w.Prepare(s.dev, options...)
	if err != nil {
		return err
	}
	defer instance.Close()
	fmt.Fprint(s.messages, instance.Log)

	// Only the first run is heard, and only its outputs are examined.
	s.printed.Writer = s.messages
	first, err := instance.Run(ctx)
	s.printed.Writer = io.Discard
	if err != nil {
		return err
	}
	wrong, err := s.examine(ctx, instance, r)
	if err != nil {
		return err
	}
	times := []time.Duration{first}
	if !s.sanitize || s.runs > 0 {
		if times, err = s.time(ctx, instance); err != nil {
			return err
		}
	}
	r.Build, r.First, r.Median, r.Runs = ms(instance.BuildTime), ms(first), ms(times[len(times)/2]), len(times)
	return wrong
}

func ms(d time.Duration) float64 { return d.Seconds() * 1e3 }

// A reference is the outputs, by argument, that others are compared with.
type reference struct {
	source  string
	outputs []workload.Data
}

func readOutputs(instance *workload.Instance) (outputs []workload.Data, err error) {
	outputs = make([]workload.Data, len(instance.Args))
	for i, a := range instance.Args {
		if a.Role.IsOutput() && err == nil {
			outputs[i], err = instance.Read(i)
		}
	}
	return outputs, err
}

func (s *session) interpret(ctx context.Context, w *workload.Workload) ([]workload.Data, error) {
	interpreter, err := cl.Open(cl.Choose("0"), cl.Target("interp"), cl.PrintTo(io.Discard))
	if err != nil {
		return nil, err
	}
	defer interpreter.Close()
	instance, err := w.Prepare(interpreter, cl.CompilerFlags(s.options))
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	if _, err := instance.Run(ctx); err != nil {
		return nil, err
	}
	return readOutputs(instance)
}

// examine summarises the outputs. It compares them with the interpreter's if asked to, and otherwise with an earlier device's.
func (s *session) examine(ctx context.Context, instance *workload.Instance, r *result) (wrong, err error) {
	if s.check && s.reference == nil {
		want, err := s.interpret(ctx, instance.Workload)
		if err != nil {
			return nil, err
		}
		s.reference = &reference{"the interpreter", want}
	}
	outputs, err := readOutputs(instance)
	if err != nil {
		return nil, err
	}
	for i, got := range outputs {
		if got == nil {
			continue
		}
		a := &instance.Args[i]
		o := output{Name: a.Name, Summary: workload.Summarise(got)}
		if s.reference != nil {
			o.Check = "ok"
			if err := a.Compare(got, s.reference.outputs[i]); err != nil {
				o.Check, wrong = "wrong", errors.Join(wrong, fmt.Errorf("against %s, %w", s.reference.source, err))
			}
		}
		r.Outputs = append(r.Outputs, o)
	}
	if s.reference == nil && s.several {
		s.reference = &reference{"device " + r.Device, outputs}
	}
	if s.check && len(r.Outputs) == 0 {
		wrong = errors.New("there is no out or inout argument to check")
	}
	return wrong, nil
}

// time returns the times of further runs, in order of length.
func (s *session) time(ctx context.Context, instance *workload.Instance) ([]time.Duration, error) {
	var times []time.Duration
	start := time.Now()
	enough := func() bool {
		if spent := time.Since(start); s.runs == 0 {
			return spent > 2*time.Second || len(times) >= 5 && spent > 200*time.Millisecond || len(times) == 1000
		}
		return len(times) == s.runs
	}
	for len(times) == 0 || !enough() {
		t, err := instance.Run(ctx)
		if err != nil {
			return nil, err
		}
		times = append(times, t)
	}
	slices.Sort(times)
	return times, nil
}

func shortName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".cl") }
