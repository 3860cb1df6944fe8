package analysis

import (
	"fmt"
	"slices"
)

// lanes are the tracks of one queue or thread. Spans that overlap go on different ones.
type lanes struct {
	name   string
	tracks []lane
}

type lane struct {
	track int
	end   int64
}

const maxLanes = 16

func (r *reading) place(on *lanes, start, duration int64) (track int) {
	at := slices.IndexFunc(on.tracks, func(l lane) bool { return l.end <= start })
	if at < 0 && len(on.tracks) < maxLanes {
		on.tracks = append(on.tracks, lane{track: len(r.process.Tracks)})
		r.process.Tracks = append(r.process.Tracks, on.name)
	}
	if at < 0 {
		at = len(on.tracks) - 1
	}
	on.tracks[at].end = max(on.tracks[at].end, start+duration)
	return on.tracks[at].track
}

// hostLanes takes 0 for all of a Go program's goroutines.
func (r *reading) hostLanes(thread int) *lanes {
	if r.threads[thread] == nil {
		r.threads[thread] = &lanes{name: "host"}
		if thread != 0 {
			r.threads[thread].name = fmt.Sprintf("host thread %d", thread)
		}
	}
	return r.threads[thread]
}

func (r *reading) emit(s Span) {
	r.process.Elapsed = max(r.process.Elapsed, s.Start+s.Duration)
	if r.Span != nil {
		escaping := s
		escaping.Process = r.index
		r.Span(r.process, &escaping)
	}
}

// startOf gives a command's start on the host's clock. The offset between the clocks moves no further than it must:
// to put the device's first stamp within the call, and the start after the end of all that the command follows.
func startOf(n *node) int64 {
	c, d, q := n.command, n.done, n.queue
	earliest := c.Begin
	for _, p := range n.before {
		earliest = max(earliest, p.span.Start+p.span.Duration)
	}
	if d.Started == 0 {
		return max(earliest, c.Begin+c.Duration)
	}
	if d.Queued != 0 {
		least := c.Begin - int64(d.Queued)
		q.offset = min(max(q.offset, least), least+c.Duration)
	}
	q.offset = max(q.offset, earliest-int64(d.Started))
	return int64(d.Started) + q.offset
}

// emitCommand is called for a command that has ended, after those before it.
func (r *reading) emitCommand(n *node) {
	s := Span{Name: n.name, Start: startOf(n), Duration: max(n.done.Length, 0), Site: n.site, Failure: failure(n.done.Status)}
	s.Track = r.place(&n.queue.lanes, s.Start, s.Duration)
	n.span = Link{s.Track, s.Start, s.Duration}
	for _, p := range n.before[:n.listed] {
		if p.queue != nil && p.ended {
			s.After = append(s.After, p.span)
		}
	}
	r.emit(s)
}
