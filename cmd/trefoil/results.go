package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/trefoil-cl/trefoil/internal/workload"
)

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

// writeTable prints a row for each output of the files that ran.
func writeTable(w io.Writer, results []result, checked, several bool) error {
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Runs == 0 })
	if len(results) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t")) }
	heading := []string{"WORKLOAD", "BUILD ms", "FIRST ms", "MEDIAN ms", "OUTPUT", "MIN", "MEAN", "MAX", ""}
	if checked || several {
		heading[len(heading)-1] = "CHECK"
	}
	if several {
		heading = slices.Insert(slices.Insert(heading, 4, "SPEED"), 1, "DEVICE")
	}
	var first result // of the current file
	row(heading...)
	for _, r := range results {
		lead := []string{shortName(r.File), figure(r.Build), figure(r.First), figure(r.Median)}
		if r.File != first.File {
			first = r
		}
		if several {
			lead = slices.Insert(append(lead, fmt.Sprintf("%.2fx", first.Median/r.Median)), 1, r.Device)
		}
		if len(r.Outputs) == 0 {
			row(append(lead, "-", "-", "-", "-")...)
		}
		for _, o := range r.Outputs {
			remark := o.Check
			if o.NotFinite > 0 {
				remark = strings.TrimSpace(fmt.Sprintf("%s (%d not finite)", remark, o.NotFinite))
			}
			row(append(lead, o.Name, fmt.Sprintf("%.6g", o.Min), fmt.Sprintf("%.6g", o.Mean), fmt.Sprintf("%.6g", o.Max), remark)...)
			clear(lead)
		}
	}
	return table.Flush()
}

// figure gives a time at least three significant digits, and no exponent.
func figure(ms float64) string {
	decimals := 0
	for scaled := ms; scaled < 100 && decimals < 6; scaled *= 10 {
		decimals++
	}
	return strconv.FormatFloat(ms, 'f', decimals, 64)
}

func shortName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".cl") }
