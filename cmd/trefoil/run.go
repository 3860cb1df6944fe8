package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

type runFlags struct {
	device, target, options       string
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
		Example: "  trefoil run saxpy.cl --check\n  trefoil run --json bench/kernels/*.cl",
		Args:    needFiles,
		RunE:    f.run,
	}
	flags := c.Flags()
	flags.BoolVar(&f.check, "check", false, "compare the outputs with the interpreter's")
	flags.BoolVar(&f.sanitize, "sanitize", false, "run once, looking for data races and other undefined behaviour")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON in place of a table")
	flags.StringVar(&f.device, "device", "", "the `device`: an index, a type or part of a name")
	flags.StringVar(&f.target, "target", "", "the instruction `set`: avx512, avx2, neon or interp (default: the fastest)")
	flags.StringVar(&f.options, "options", "", "OpenCL build `options`, after those of the header")
	flags.BoolVar(&f.noBoundsChecks, "no-bounds-checks", false, "leave out bounds checks")
	flags.IntVar(&f.runs, "runs", 0, "time this `number` of runs (default: 5 or more, fewer if they are slow)")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop a file that takes longer than this, such as 10s")
	return c
}

// A result is what became of one file. Times are in milliseconds.
type result struct {
	File    string   `json:"file"`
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

// A session runs files on one device.
type session struct {
	*runFlags
	dev      *cl.Device
	messages io.Writer
	printed  *redirect // what kernels print
}

// A redirect is a writer whose destination changes between runs.
type redirect struct{ io.Writer }

func (f *runFlags) run(c *cobra.Command, paths []string) error {
	if f.runs < 0 || f.timeout < 0 {
		return errors.New("--runs and --timeout cannot be negative")
	}
	s := session{runFlags: f, printed: &redirect{io.Discard}}
	options := []cl.Option{cl.PrintTo(s.printed)}
	if f.target != "" {
		options = append(options, cl.Target(f.target))
	}
	if f.sanitize {
		options = append(options, cl.Sanitize())
	}
	if f.device != "" {
		options = append(options, cl.Choose(f.device))
	}
	var err error
	if s.dev, err = cl.Open(options...); err != nil {
		return err
	}
	defer s.dev.Close()

	progress := newProgress(os.Stderr, paths)
	s.messages = progress
	results := make([]result, len(paths))
	var failed error
	for i, path := range paths {
		results[i] = result{File: path, Outputs: []output{}}
		if err := s.runFile(c.Context(), &results[i]); err != nil {
			results[i].Error, failed = explain(path, err), errReported
			fmt.Fprintln(s.messages, results[i].Error)
		}
		progress.advance()
	}
	progress.finish()
	if f.asJSON {
		err = writeJSON(c.OutOrStdout(), map[string]any{"device": s.dev.Info().Name, "results": results})
	} else {
		err = writeTable(c.OutOrStdout(), results, f.check)
	}
	if err != nil {
		return err
	}
	return failed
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

// examine summarises the outputs and, if asked to, compares them with the interpreter's.
func (s *session) examine(ctx context.Context, instance *workload.Instance, r *result) (wrong, err error) {
	var reference *workload.Instance
	if s.check {
		interpreter, err := cl.Open(cl.Choose("0"), cl.Target("interp"), cl.PrintTo(io.Discard))
		if err != nil {
			return nil, err
		}
		defer interpreter.Close()
		if reference, err = instance.Prepare(interpreter, cl.CompilerFlags(s.options)); err != nil {
			return nil, err
		}
		defer reference.Close()
		if _, err := reference.Run(ctx); err != nil {
			return nil, err
		}
	}
	for i, a := range instance.Args {
		if !a.Role.IsOutput() {
			continue
		}
		got, err := instance.Read(i)
		if err != nil {
			return nil, err
		}
		o := output{Name: a.Name, Summary: workload.Summarise(got)}
		if reference != nil {
			want, err := reference.Read(i)
			if err != nil {
				return nil, err
			}
			o.Check = "ok"
			if err := a.Compare(got, want); err != nil {
				o.Check, wrong = "wrong", errors.Join(wrong, fmt.Errorf("against the interpreter, %w", err))
			}
		}
		r.Outputs = append(r.Outputs, o)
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
