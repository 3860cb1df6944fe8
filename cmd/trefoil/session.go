package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/workload"
)

// A session runs each file on each device in turn.
type session struct {
	*runFlags
	dev       *cl.Device
	several   bool
	reference *reference // for the current file
	messages  io.Writer
	printed   *redirect // what kernels print
}

// A redirect is a writer whose destination changes between runs.
type redirect struct{ io.Writer }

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
