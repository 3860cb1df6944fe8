package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"github.com/trefoil-cl/trefoil/internal/trace"
	"github.com/trefoil-cl/trefoil/internal/trace/analysis"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.js
	pageScript string
)

// maxSpans keeps the page within what a browser opens quickly.
const maxSpans = 500_000

// A page is the Report of page.js.
type page struct {
	summary
	Tracks []string `json:"tracks"`
	Texts  []string `json:"texts"`
	// Spans has track, start, duration, name, site and failure for each, and Arrows the track and time of each end.
	Spans  []int64 `json:"spans"`
	Arrows []int64 `json:"arrows"`
}

// HTML writes a page that needs no other file.
func HTML(w io.Writer, paths []string) (*analysis.Result, error) {
	zero, err := trace.Earliest(paths)
	if err != nil {
		return nil, err
	}
	p := page{Tracks: []string{}, Texts: []string{""}, Spans: []int64{}, Arrows: []int64{}}
	numbers := map[string]int64{"": 0}
	text := func(s string) int64 {
		if _, ok := numbers[s]; !ok {
			numbers[s], p.Texts = int64(len(p.Texts)), append(p.Texts, s)
		}
		return numbers[s]
	}
	type trackKey struct{ process, track int }
	var tracks []trackKey
	rows := map[trackKey]int64{}
	row := func(key trackKey) int64 {
		if _, ok := rows[key]; !ok {
			rows[key], tracks = int64(len(tracks)), append(tracks, key)
		}
		return rows[key]
	}
	counts, limit := make([]int, len(paths)), maxSpans/max(len(paths), 1)
	result, err := analysis.Files(paths, analysis.Options{Span: func(process *analysis.Process, s *analysis.Span) {
		if counts[s.Process]++; counts[s.Process] > limit {
			return
		}
		shift, track := process.Began-zero, row(trackKey{s.Process, s.Track})
		p.Spans = append(p.Spans, track, shift+s.Start, s.Duration, text(s.Name), text(s.Site.String()), text(s.Failure))
		for _, from := range s.After {
			p.Arrows = append(p.Arrows, row(trackKey{s.Process, from.Track}), shift+from.Start+from.Duration, track, shift+s.Start)
		}
	}})
	if err != nil {
		return nil, err
	}
	p.summary = summarise(result)
	for i, count := range counts {
		if count > limit {
			p.Notes = append(p.Notes, fmt.Sprintf("%s: the timeline shows the first %d of %d calls and commands; the tables cover all", result.Processes[i].Label, limit, count))
		}
	}
	for _, key := range tracks {
		process := result.Processes[key.process]
		name := process.Tracks[key.track]
		if len(paths) > 1 {
			name = process.Label + " " + name
		}
		p.Tracks = append(p.Tracks, name)
	}
	layout, err := template.New("").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	return result, layout.Execute(w, map[string]any{"Report": p, "Script": template.JS(pageScript)})
}
