package main

import (
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A progress shows, on a terminal, which file is being worked on. What is written to it appears above that.
type progress struct {
	io.Writer
	display *mpb.Progress
	bar     *mpb.Bar
}

func newProgress(w *os.File, paths []string) *progress {
	if info, err := w.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return &progress{Writer: w}
	}
	current := func(s decor.Statistics) string { return shortName(paths[min(int(s.Current), len(paths)-1)]) }
	display := mpb.New(mpb.WithOutput(w), mpb.WithWidth(30), mpb.WithAutoRefresh())
	bar := display.AddBar(int64(len(paths)), mpb.BarRemoveOnComplete(),
		mpb.AppendDecorators(decor.CountersNoUnit("%d/%d "), decor.Any(current)))
	return &progress{display, display, bar}
}

func (p *progress) advance() {
	if p.bar != nil {
		p.bar.Increment()
	}
}

func (p *progress) finish() {
	if p.display != nil {
		p.display.Wait()
	}
}
