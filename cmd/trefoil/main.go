// Trefoil builds, runs and times OpenCL C kernels. docs/command.md is its manual.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/internal/core"
)

// subcommands has a line for each file of this package that adds one.
var subcommands = []func() *cobra.Command{
	buildCommand,
	devicesCommand,
	execCommand,
	installCommand,
	reportCommand,
	runCommand,
	traceCommand,
	uninstallCommand,
}

// errReported ends the program with a failure that has been explained already.
var errReported = errors.New("failed")

func main() {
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
	for _, subcommand := range subcommands {
		root.AddCommand(subcommand())
	}
	if err := root.ExecuteContext(context.Background()); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "trefoil:", err)
		}
		os.Exit(1)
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

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
