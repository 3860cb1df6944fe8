package main

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/internal/trace"
	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
	"github.com/trefoil-cl/trefoil/internal/trace/report"
)

// A tracing is one run of "trefoil trace".
type tracing struct {
	path, capture          string
	strict, preload, calls bool
	messages               io.Writer
}

func traceCommand() *cobra.Command {
	var t tracing
	c := &cobra.Command{
		Use:   "trace [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Show any OpenCL program's times, leaks, missing dependencies and hangs",
		Args:  needProgram,
		RunE: func(c *cobra.Command, args []string) error {
			t.messages = c.ErrOrStderr()
			return t.run(exec.Command(args[0], args[1:]...))
		},
	}
	flags := c.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&t.path, "output", "o", "trefoil.trace", "the trace `file`")
	flags.BoolVar(&t.strict, "strict", false, strictUsage)
	flags.BoolVar(&t.preload, "preload", false, "use LD_PRELOAD, for a loader without layers")
	flags.BoolVar(&t.calls, "calls", false, "print each call with its arguments")
	flags.StringVar(&t.capture, "capture", "", "save the first or Nth launch of `KERNEL[:N]` for trefoil run")
	return c
}

func (t *tracing) run(program *exec.Cmd) (err error) {
	if err := errors.Join(program.Err, trace.CheckCapture(t.capture)); err != nil {
		return err
	}
	t.path = trace.Ranked(t.path)
	if program.Env, err = t.environment(program); err != nil {
		return err
	}
	if err := t.makeRoom(); err != nil {
		return err
	}
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := t.watch(program); err != nil {
		return err
	}
	err = t.summarise(false)
	status := program.ProcessState.ExitCode()
	if ending, ok := program.ProcessState.Sys().(syscall.WaitStatus); ok && ending.Signaled() {
		status = 128 + int(ending.Signal())
	}
	if status == 0 {
		return err
	}
	complain(t.messages, err)
	os.Exit(status)
	return nil
}

func (t *tracing) environment(program *exec.Cmd) ([]string, error) {
	path, err := filepath.Abs(t.path)
	if err != nil {
		return nil, err
	}
	env := append(os.Environ(), trace.PathVariable+"="+path, trace.CaptureVariable+"="+t.capture)
	if t.calls {
		env = append(env, trace.CallsVariable+"=1")
	}
	if tracesItself(program) {
		return env, nil
	}
	dir, err := findLibraries()
	if err != nil {
		return nil, err
	}
	variable, layer := "OPENCL_LAYERS", filepath.Join(dir, layerLibrary)
	if t.preload {
		variable = "LD_PRELOAD"
	}
	// The last layer is the nearest to the program.
	return append(env, variable+"="+strings.TrimPrefix(os.Getenv(variable)+":"+layer, ":")), nil
}

// tracesItself reports whether a program is written in Go on package cl. "trefoil exec" is, but becomes another.
func tracesItself(program *exec.Cmd) bool {
	const module = "github.com/trefoil-cl/trefoil"
	info, err := buildinfo.ReadFile(program.Path)
	if err != nil || info.Path == module+"/cmd/trefoil" && len(program.Args) > 1 && program.Args[1] == "exec" {
		return false
	}
	return slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool { return m.Path == module })
}

// makeRoom removes the traces of an earlier run, and nothing else.
func (t *tracing) makeRoom() error {
	if _, err := os.Lstat(t.path); err == nil && !trace.IsTrace(t.path) {
		return fmt.Errorf("%s exists and is not a trace; choose another name with -o", t.path)
	}
	old, err := trace.Family(t.path)
	for _, path := range old {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// watch runs the program to its end, which it outlives in order to explain it.
func (t *tracing) watch(program *exec.Cmd) error {
	signals, ended := make(chan os.Signal, 4), make(chan error, 1)
	for _, s := range append([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}, summarySignals...) {
		if !signal.Ignored(s) { // which the program must inherit
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := program.Start(); err != nil {
		return err
	}
	go func() { ended <- program.Wait() }()
	for {
		select {
		case err := <-ended:
			if program.ProcessState == nil {
				return err
			}
			return nil
		case s := <-signals:
			if slices.Contains(summarySignals, s) {
				complain(t.messages, t.summarise(true))
			} else if s != os.Interrupt { // the terminal sends that to the program too
				_ = program.Process.Signal(s) // it may have just ended
			}
		}
	}
}

func (t *tracing) summarise(running bool) error {
	paths, err := trace.Family(t.path)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		fmt.Fprintln(t.messages, "trefoil: no OpenCL call was seen; if the program's loader has no layers, use --preload")
		if t.strict {
			return errReported // nothing was checked
		}
		return nil
	}
	result, err := analysis.Files(paths, analysis.Options{Running: running})
	if err != nil {
		return err
	}
	if t.capture != "" && !running && result.Captures == 0 {
		result.Notes = append(result.Notes, "there was no launch "+t.capture+" to capture")
	}
	// One write keeps the summaries of several ranks apart.
	var text strings.Builder
	if err := report.Text(&text, result); err != nil {
		return err
	}
	fmt.Fprintf(t.messages, "\n%sFor the timeline: trefoil report %s\n", &text, t.path)
	return judge(result, t.strict)
}
