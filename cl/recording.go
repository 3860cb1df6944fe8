package cl

import "github.com/trefoil-cl/trefoil/internal/driver"

// Recording is a sequence of commands that is checked once and replayed as one.
// It keeps the kernels, memory and slices that they use, and suits any queue of its device.
type Recording struct {
	recording *handle
	queue     driver.Replayer // which the recording keeps alive
	device    *Device
}

// Record keeps the commands that f enqueues on the queue it is given, in place of running them.
//
// Launches, transfers, markers, barriers and the runs of package array's plans can
// be recorded. They give the zero Event, which on that queue is no dependency:
// a replay runs them in the order they were recorded. Arguments are captured now,
// but the slices of reads and writes are used afresh by each replay.
func (q *Queue) Record(f func(q *Queue) error) (*Recording, error) {
	if err := q.acquire(); err != nil {
		return nil, failure("Record", err)
	}
	defer q.queue.release()
	if q.records {
		return nil, failure("Record", errRecording)
	}
	return q.device.record("Record", q.queue.object.(driver.Replayer), f)
}

func (d *Device) record(op string, queue driver.Replayer, f func(q *Queue) error) (*Recording, error) {
	if f == nil {
		return nil, failure(op, invalid("the function is nil"))
	}
	recording, err := queue.Record()
	if err != nil {
		return nil, failure(op, err)
	}
	r := &Recording{newHandle(recording, recordingClass), queue, d}
	recorder := recording.Recorder()
	recorder.Retain()
	q := &Queue{queue: newHandle(recorder, queueClass), device: d, noEvents: true, records: true}
	defer q.Close()
	if err = f(q); err == nil {
		err = failure(op, recording.Finalize())
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

var errRecording = driver.Errorf(driver.INVALID_OPERATION, "a queue that records runs nothing, so it has no events, waits or cancellation")

// checkRecordable judges the view of a queue that records.
func (q *Queue) checkRecordable() error {
	recordable := q.noEvents && (q.cancel == nil || q.cancel.Done() == nil)
	for _, dependencies := range [][]dependency{q.first[:q.inFirst], q.others} {
		for _, d := range dependencies {
			if recordable = recordable && d.event == nil; d.list != nil {
				events, _ := d.list.appendTo(nil)
				recordable = recordable && len(events) == 0
			}
		}
	}
	if !recordable {
		return errRecording
	}
	return nil
}

// Len is the number of commands, or 0 once the recording is closed.
func (r *Recording) Len() int {
	n, _ := with(r.recording, "Recording.Len", func(recording driver.Recording) (int, error) { return recording.Len(), nil })
	return n
}

// Replace records the commands that f enqueues over as many from number first on,
// which is how to change a launch's arguments or range. Replays that have
// already been enqueued are not affected.
func (r *Recording) Replace(first int, f func(q *Queue) error) error {
	const op = "Recording.Replace"
	if err := r.recording.acquire(); err != nil {
		return failure(op, err)
	}
	defer r.recording.release()
	other, err := r.device.record(op, r.queue, f)
	if err != nil {
		return err
	}
	defer other.Close()
	return failure(op, r.recording.object.(driver.Recording).Replace(first, other.recording.object.(driver.Recording)))
}

// Close closes the recording. Its pending replays still run.
func (r *Recording) Close() error { return r.recording.close() }

// Replay enqueues one command that runs a recording's, up to the first that fails.
func (q *Queue) Replay(r *Recording) (Event, error) {
	c := q.begin("Replay")
	if r == nil {
		c.fail(recordingClass.isNil())
		return c.refuse()
	}
	recording, _ := c.hold(r.recording).(driver.Recording)
	if c.err != nil {
		return c.refuse()
	}
	return c.end(c.queue.(driver.Replayer).Replay(recording, c.order))
}
