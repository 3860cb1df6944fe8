// Trefoil builds, runs and times OpenCL C kernels, runs programs on its OpenCL platform,
// and traces them on any. docs/command.md is its manual.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/core"
	"github.com/trefoil-cl/trefoil/internal/sched"
)

// errReported ends the program with a failure that has been explained already.
var errReported = errors.New("failed")

func main() {
	sched.SpareProcessor()
	root := &cobra.Command{
		Use:           "trefoil",
		Short:         "Build, run and time OpenCL C kernels, and trace OpenCL programs",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
	})
	root.AddCommand(buildCommand(), devicesCommand(), execCommand(), installCommand(),
		reportCommand(), runCommand(), traceCommand(), uninstallCommand())
	if err := root.Execute(); err != nil {
		complain(os.Stderr, err)
		os.Exit(1)
	}
}

// complain prints an error, unless there is none or it has been explained.
func complain(w io.Writer, err error) {
	if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(w, "trefoil:", err)
	}
}

// version is the release, and the module's version where Go knows one, which names the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return fmt.Sprintf("%s (%s)", core.Release, info.Main.Version)
	}
	return core.Release
}

func needFiles(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no file was given; usage: %s", c.UseLine())
	}
	return nil
}

func needProgram(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no program was given; usage: %s", c.UseLine())
	}
	return nil
}

// withoutCall drops the name of the Go function from an error of package cl, since the user has called none.
func withoutCall(err error) error {
	if e, ok := errors.AsType[*cl.Error](err); ok {
		return e.Err
	}
	return err
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
