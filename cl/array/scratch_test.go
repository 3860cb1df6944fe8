package array_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/trefoil-cl/trefoil/cl"
	"github.com/trefoil-cl/trefoil/cl/array"
)

func TestRunsThatOverlapDoNotShareScratchMemory(t *testing.T) {
	r := open(t)
	sort := cl.Must(array.NewSort[int32](r.dev))
	var all sync.WaitGroup
	for i, q := range []*cl.Queue{r.q, r.q.WithoutEvents(), r.dev.Queue(), r.dev.Queue(), cl.Must(r.dev.NewQueue())} {
		all.Go(func() {
			data := random[int32](70_000, 1<<(20+i))
			buffers := []*cl.Buffer[int32]{upload(r, data), upload(r, data), upload(r, data)}
			for _, keys := range buffers {
				cl.Must(sort.Run(q, keys))
			}
			slices.Sort(data)
			for _, keys := range buffers {
				if err := q.Finish(t.Context()); err != nil || !slices.Equal(download(r, keys), data) {
					t.Errorf("queue %d did not sort: %v", i, err)
				}
			}
		})
	}
	all.Wait()
}

func TestScratchMemoryIsUsedAgainAndFreed(t *testing.T) {
	r := open(t)
	sort, keys := cl.Must(array.NewSort[int32](r.dev)), zeros[int32](r, 100)
	run := func(q *cl.Queue) (cl.Event, *cl.Buffer[int32]) {
		return cl.Must(sort.Run(q, keys)), array.Spare(sort)
	}
	gate := cl.Must(r.dev.NewUserEvent())
	_, first := run(r.dev.Queue().After(gate))
	waiting, second := run(r.dev.Queue())
	if first != second {
		t.Error("two runs of one in-order queue have their own memory")
	}
	overtaking, third := run(r.q)
	if r.done(overtaking, nil); third == second {
		t.Error("a run has the memory of one that is waiting on another queue")
	}
	r.done(waiting, gate.Complete())
	last, fourth := run(r.q)
	if r.done(last, sort.Close()); fourth != third {
		t.Error("a run that has completed did not pass its memory on")
	}
	for _, b := range []*cl.Buffer[int32]{first, third} {
		if _, err := b.Fill(r.q, 0); !errors.Is(err, cl.ErrClosed) {
			t.Errorf("scratch memory is still open: %v", err)
		}
	}
}
