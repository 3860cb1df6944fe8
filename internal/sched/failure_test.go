package sched

import (
	"context"
	"testing"
)

func TestReportedFailuresDoNotPileUpBehindABlockedTask(t *testing.T) {
	p := NewPool(2)
	for _, inOrder := range []bool{false, true} {
		q, gate := newQueue(p), new(Task)
		q.SetInOrder(inOrder)
		gate.InitManual(newQueue(p), Idle{})
		blocked := func() *Task { return submit(q, 0, func() {}, gate) }
		blocked()
		for range 10 * maxEpisodes {
			task := blocked()
			if !inOrder {
				blocked()
			}
			task.Cancel(context.Canceled)
			if err := task.Wait(context.Background()); err != nil || task.Status() != Failed {
				t.Fatal(task.Status(), err)
			}
		}
		if n := len(q.episodes); n > maxEpisodes+1 {
			t.Errorf("with inOrder %v, the queue keeps %d failures", inOrder, n)
		}
		gate.Set(nil)
		if failure, err := q.Finish(context.Background()); failure != nil || err != nil {
			t.Errorf("with inOrder %v, Finish gives %v, %v", inOrder, failure, err)
		}
	}
}
