package sched

import "slices"

// An episode is a failure in one queue. Until a wait reports it, it dooms each
// task submitted that is ordered after a failed one, so that nobody takes stale
// data for a result. Tasks submitted after the report are free of it.
type episode struct {
	failure *Failure
	from    uint64 // the first task that failed
	fence   uint64 // the first barrier that failed, or never
	through uint64 // the last task submitted before the report, or never
}

// maxEpisodes bounds a queue whose failures nobody asks about. Later ones join the last.
const maxEpisodes = 256

// record notes that t has failed.
func (q *Queue) record(t *Task) {
	i := slices.IndexFunc(q.episodes, func(e episode) bool {
		if e.through == never {
			return e.failure == t.failure || t.flags&AfterAll != 0
		}
		return t.seq <= e.through && (e.failure == t.failure || t.flags&AfterAll != 0 && t.seq > e.from)
	})
	if last := len(q.episodes) - 1; i < 0 && last >= maxEpisodes && q.episodes[last].through == never {
		i = last
	}
	if i < 0 {
		i = len(q.episodes)
		q.episodes = append(q.episodes, episode{t.failure, never, never, never})
	}
	e := &q.episodes[i]
	e.from = min(e.from, t.seq)
	if t.flags&Barrier != 0 {
		e.fence = min(e.fence, t.seq)
	}
	if e.failure.Manual && !t.failure.Manual {
		e.failure = t.failure
	}
}

// doom returns the failure that t, whose turn has come, inherits from its queue.
func (q *Queue) doom(t *Task) *Failure {
	for _, e := range q.episodes {
		after := e.fence
		if t.flags&AfterAll != 0 {
			after = e.from
		}
		if after < t.seq && t.seq <= e.through {
			return e.failure
		}
	}
	return nil
}

// report ends the open episodes that began by seq: all, or those of one failure.
// It returns the failure of one of them, and a Manual one only if all are.
func (q *Queue) report(seq uint64, only *Failure) (reported *Failure) {
	for i := range q.episodes {
		if e := &q.episodes[i]; e.through == never && e.from <= seq && (only == nil || e.failure == only) {
			e.through = q.seq
			if reported == nil || reported.Manual && !e.failure.Manual {
				reported = e.failure
			}
		}
	}
	q.forget()
	return reported
}

// forget drops the episodes that can doom nothing more.
func (q *Queue) forget() {
	if len(q.episodes) == 0 {
		return
	}
	oldest := q.seq + 1
	if q.pending.head != nil {
		oldest = q.pending.head.seq
	}
	crowded := len(q.episodes) > maxEpisodes
	q.episodes = slices.DeleteFunc(q.episodes, func(e episode) bool {
		return e.through < oldest || crowded && e.through != never && !q.threatens(&e)
	})
}

// threatens reports whether e may doom a pending task. If not, all that keeping it does
// is to spare a second report of its failure, which is not worth growing behind a blocked task.
func (q *Queue) threatens(e *episode) bool {
	return q.pending.tail.seq > e.from && (e.fence != never || q.afterAll > e.from)
}
