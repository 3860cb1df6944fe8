package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/trefoil-cl/trefoil/internal/trace"
	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
)

// Chrome writes the timeline of some traces in the Trace Event Format, as it reads them.
func Chrome(w io.Writer, paths []string) (*analysis.Result, error) {
	out := bufio.NewWriter(w)
	separator, arrows := "", 0
	event := func(phase string, process, track int, name, format string, args ...any) {
		fmt.Fprintf(out, "%s\n"+`{"ph":"%s","pid":%d,"tid":%d,"name":%s,`, separator, phase, process+1, track+1, quote(name))
		fmt.Fprintf(out, format+"}", args...)
		separator = ","
	}
	zero, err := trace.Earliest(paths)
	if err != nil {
		return nil, err
	}
	fmt.Fprint(out, `{"displayTimeUnit":"ns","traceEvents":[`)
	result, err := analysis.Files(paths, analysis.Options{Span: func(p *analysis.Process, s *analysis.Span) {
		micros := func(ns int64) float64 { return float64(p.Began-zero+ns) / 1000 }
		details := `"site":` + quote(s.Site.String())
		if s.Failure != "" {
			details += `,"error":` + quote(s.Failure)
		}
		event("X", s.Process, s.Track, s.Name, `"ts":%.3f,"dur":%.3f,"args":{%s}`, micros(s.Start), float64(s.Duration)/1000, details)
		for _, from := range s.After {
			arrows++
			event("s", s.Process, from.Track, "dependency", `"cat":"event","id":%d,"ts":%.3f`, arrows, micros(from.Start))
			event("f", s.Process, s.Track, "dependency", `"cat":"event","id":%d,"ts":%.3f,"bp":"e"`, arrows, micros(s.Start))
		}
	}})
	if err != nil {
		return nil, err
	}
	for i, p := range result.Processes {
		event("M", i, 0, "process_name", `"args":{"name":%s}`, quote(p.Label))
		for track, name := range p.Tracks {
			event("M", i, track, "thread_name", `"args":{"name":%s}`, quote(name))
		}
	}
	fmt.Fprintln(out, "]}")
	return result, out.Flush()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}
