// Package report shows an analysis as text, as a web page, or as JSON for Perfetto.
package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
)

// A summary is all that the text and the page have in common.
type summary struct {
	Processes []string  `json:"processes"`
	Tables    []table   `json:"tables"`
	Findings  []finding `json:"findings"`
	Notes     []string  `json:"notes"`
}

// A table's first row is its heading.
type table [][]string

type finding struct {
	Title string   `json:"title"`
	Steps []string `json:"steps"`
}

func summarise(r *analysis.Result) summary {
	s := summary{[]string{}, []table{}, []finding{}, append([]string{}, r.Notes...)}
	add := func(tallies []*analysis.Tally, row func(*analysis.Tally) []string, heading ...string) {
		rows := table{heading}
		for _, t := range tallies {
			if cells := row(t); cells != nil {
				rows = append(rows, append([]string{t.Name, strconv.Itoa(t.Count)}, cells...))
			}
		}
		if len(rows) > 1 {
			s.Tables = append(s.Tables, rows)
		}
	}
	add(r.Commands, kernelRow, "KERNEL", "LAUNCHES", "TOTAL", "MEDIAN", "WORST", "GLOBAL/LOCAL")
	add(r.Commands, transferRow, "COMMAND", "COUNT", "TOTAL", "MEDIAN", "WORST", "MOVED", "RATE")
	add(r.Builds, times, "BUILD", "COUNT", "TOTAL", "MEDIAN", "WORST")
	add(r.Blocked, times, "BLOCKED IN", "COUNT", "TOTAL", "MEDIAN", "WORST")
	add(r.Failed, func(t *analysis.Tally) []string { return []string{t.Site.String()} }, "FAILED", "COUNT", "FIRST AT")
	for _, p := range r.Processes {
		var length int64
		for _, t := range p.Path {
			length += t.Total
		}
		s.Processes = append(s.Processes, fmt.Sprintf("%s: %d commands in %s, with a critical path of %s", p.Label, p.Commands, duration(p.Elapsed), duration(length)))
		heading := "CRITICAL PATH"
		if len(r.Processes) > 1 {
			heading += " of " + p.Label
		}
		add(p.Path, func(t *analysis.Tally) []string {
			return []string{duration(t.Total), fmt.Sprintf("%.0f%%", 100*float64(t.Total)/float64(max(length, 1)))}
		}, heading, "COUNT", "TOTAL", "SHARE")
	}
	for _, f := range r.Findings {
		s.Findings = append(s.Findings, explain(f, len(r.Processes) > 1))
	}
	return s
}

func explain(f *analysis.Finding, withProcess bool) finding {
	shown := finding{Title: f.Kind + ": " + f.Title}
	if f.Count > 1 {
		shown.Title += fmt.Sprintf(" (%d times)", f.Count)
	}
	if withProcess {
		shown.Title += ", in " + f.Process
	}
	for _, step := range f.Steps {
		if step.Site != nil {
			step.Text += " at " + step.Site.String()
		}
		shown.Steps = append(shown.Steps, step.Text)
	}
	return shown
}

func times(t *analysis.Tally) []string {
	return []string{duration(t.Total), duration(t.Median()), duration(t.Worst)}
}

func kernelRow(t *analysis.Tally) []string {
	if !t.Kernel {
		return nil
	}
	return append(times(t), strings.Join(t.Sizes, ", "))
}

func transferRow(t *analysis.Tally) []string {
	switch {
	case t.Kernel:
		return nil
	case t.Bytes == 0:
		return append(times(t), "-", "-")
	case t.Total == 0:
		return append(times(t), bytesText(float64(t.Bytes)), "-")
	}
	return append(times(t), bytesText(float64(t.Bytes)), bytesText(float64(t.Bytes)*1e9/float64(t.Total))+"/s")
}

func duration(ns int64) string   { return scaled(float64(ns), "ns", "µs", "ms", "s") }
func bytesText(n float64) string { return scaled(n, "B", "kB", "MB", "GB", "TB") }

// scaled gives three significant digits, in units that go up by thousands.
func scaled(value float64, units ...string) string {
	for ; value >= 999.5 && len(units) > 1; units = units[1:] {
		value /= 1000
	}
	if value >= 999.5 {
		return fmt.Sprintf("%.0f %s", value, units[0])
	}
	return fmt.Sprintf("%.3g %s", value, units[0])
}

// Text writes the summary for a terminal, with the findings last.
func Text(w io.Writer, r *analysis.Result) error {
	s, out := summarise(r), tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = strings.Map(printable, cell)
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	for _, p := range s.Processes {
		line(p)
	}
	for _, t := range s.Tables {
		line()
		for _, row := range t {
			line(row...)
		}
	}
	line()
	for _, note := range s.Notes {
		line("note: " + note)
	}
	for _, f := range s.Findings {
		line(f.Title)
		for _, step := range f.Steps {
			line("    " + step)
		}
	}
	if len(s.Findings) == 0 {
		line("no findings")
	}
	return out.Flush()
}

// printable keeps a name from the program from driving the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
