package analysis

import (
	"math/rand/v2"
	"testing"

	"github.com/trefoil-cl/trefoil/internal/trace"
)

// Perfetto drops an arrow that points back in time, and nests spans that overlap on a track.
func TestArrowsPointForwardAndSpansDoNotOverlap(t *testing.T) {
	s, random := newScript(t), rand.New(rand.NewPCG(1, 2))
	var queues [2]trace.ID
	for i := range queues {
		queues[i] = s.Created(0, nil, trace.Object{Kind: trace.Queue, Flags: uint64(i)}).ID
	}
	const commands = 200
	for i := range int64(commands) {
		// The calls overlap, as goroutines' do, and the device stamps a command at any time within one.
		id, call := trace.ID(10+i), trace.Call{Begin: 1000 * i, Duration: 2500}
		queued := uint64(5e9 + call.Begin + random.Int64N(call.Duration))
		s.Put(&trace.Command{Call: call, ID: id, Queue: queues[random.IntN(2)], After: []trace.ID{id - 1}})
		s.Put(&trace.Done{ID: id, Queued: queued, Started: uint64(5e9 + call.Begin + 2500), Length: 900})
	}
	ends, arrows := map[int]int64{}, 0
	_, err := Files([]string{s.path}, Options{Span: func(_ *Process, span *Span) {
		if span.Start < ends[span.Track] || span.Duration != 900 && span.Duration != 2500 {
			t.Fatalf("%+v follows a span that ends at %d", span, ends[span.Track])
		}
		ends[span.Track] = span.Start + span.Duration
		for _, from := range span.After {
			if arrows++; from.Start+from.Duration > span.Start {
				t.Fatalf("%+v starts before %+v ends", span, from)
			}
		}
	}})
	if err != nil || arrows != commands-1 {
		t.Errorf("%d arrows, and %v", arrows, err)
	}
}
