package array

import (
	"io"
	"slices"
	"sync"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/internal/attach"
	"github.com/trefoil-cl/trefoil/internal/driver"
)

// A spare is the scratch memory of a plan's latest run. New memory takes longer to get than most runs take.
type spare struct {
	mu      sync.Mutex
	buffers []io.Closer
	freed   cl.Event      // ends the run that has them
	line    driver.Object // that run's queue, if it is in order
	closed  bool
}

// lineOf returns what all views of an in-order queue have in common, or nil.
func lineOf(q *cl.Queue) (line driver.Object) {
	if flags, err := q.Flags(); err == nil && flags&cl.OutOfOrder == 0 {
		_ = attach.CL.With("", q, func(queue driver.Object) error { line = queue; return nil })
	}
	return line
}

// take hands over the buffers if their run has completed, or is ahead in the same line.
// Waiting for it in any other case would tie runs together that the caller has kept apart.
func (s *spare) take(line driver.Object) (buffers []io.Closer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if line != nil && line == s.line || s.freed.Status() == cl.Complete {
		buffers, s.buffers = s.buffers, nil
	}
	return buffers
}

// keep takes a run's buffers, and returns those that are now to be closed.
func (s *spare) keep(buffers []io.Closer, freed cl.Event, line driver.Object) []io.Closer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.buffers, buffers, s.freed, s.line = buffers, s.buffers, freed, line
	}
	return buffers
}

func (s *spare) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	buffers := s.buffers
	s.buffers, s.closed = nil, true
	return closeAll(buffers)
}

// scratch returns a buffer of at least n elements, with any contents, for the chain's commands.
func scratch[T any](c *chain, n int) (b *cl.Buffer[T]) {
	if c.err != nil {
		return nil
	}
	if c.scratch == nil {
		c.line = lineOf(c.queue)
		c.unused = c.spare.take(c.line)
	}
	if i := slices.IndexFunc(c.unused, func(spare io.Closer) bool {
		b, _ = spare.(*cl.Buffer[T])
		return b != nil && n <= b.Len() && b.Len() <= 2*n
	}); i >= 0 {
		c.unused = slices.Delete(c.unused, i, i+1)
	} else if b, c.err = cl.NewBuffer[T](c.queue.Device(), n); c.err != nil {
		return nil
	}
	c.scratch = append(c.scratch, b)
	return b
}

// returnScratch leaves the chain's buffers to the next run. One that was recorded has no event, and keeps them.
func (c *chain) returnScratch(freed cl.Event) {
	if c.scratch != nil && freed != (cl.Event{}) {
		c.scratch = c.spare.keep(c.scratch, freed, c.line)
	}
	_ = closeAll(append(c.unused, c.scratch...))
}
