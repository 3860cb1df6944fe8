package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trefoil-cl/trefoil/internal/trace"
	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
	"github.com/trefoil-cl/trefoil/internal/trace/report"
)

const strictUsage = "fail if there are findings, or a trace is damaged"

func reportCommand() *cobra.Command {
	var output string
	var chrome, strict bool
	c := &cobra.Command{
		Use:   "report TRACE...",
		Short: "Turn traces into a web page, or a timeline for Perfetto",
		Args:  needFiles,
		RunE: func(c *cobra.Command, args []string) error {
			paths, err := tracesOf(args)
			if err != nil {
				return err
			}
			write, extension := report.HTML, ".html"
			if chrome {
				write, extension = report.Chrome, ".json"
			}
			if output == "" {
				output = args[0] + extension
			}
			result, err := writeReport(output, write, paths)
			if err != nil {
				return err
			}
			if err := report.Text(c.OutOrStdout(), result); err != nil {
				return err
			}
			fmt.Fprintln(c.ErrOrStderr(), "trefoil: wrote", output)
			return judge(result, strict)
		},
	}
	c.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: the first trace's name with .html or .json)")
	c.Flags().BoolVar(&chrome, "chrome", false, "write Chrome trace JSON, which Perfetto opens")
	c.Flags().BoolVar(&strict, "strict", false, strictUsage)
	return c
}

func writeReport(output string, write func(io.Writer, []string) (*analysis.Result, error), paths []string) (*analysis.Result, error) {
	if trace.IsTrace(output) {
		return nil, fmt.Errorf("%s is a trace, which the report would replace", output)
	}
	// A trace that cannot be read must not cost an earlier report.
	if _, err := trace.Earliest(paths); err != nil {
		return nil, err
	}
	file, err := os.Create(output)
	if err != nil {
		return nil, err
	}
	result, err := write(file, paths)
	return result, errors.Join(err, file.Close())
}

// tracesOf adds to each name the traces of the run's other processes.
func tracesOf(names []string) (paths []string, err error) {
	for _, name := range names {
		family, err := trace.Family(filepath.Clean(name))
		if err != nil {
			return nil, err
		}
		if len(family) == 0 {
			if _, err := os.Stat(name); err != nil {
				return nil, err
			}
			return nil, fmt.Errorf("%s: %w", name, trace.ErrNotTrace)
		}
		for _, path := range family {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

func judge(result *analysis.Result, strict bool) error {
	if strict && (len(result.Findings) > 0 || result.Damaged) {
		return errReported
	}
	return nil
}
